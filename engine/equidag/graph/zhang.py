"""Zhang's (2008) rules for orienting a PAG.

Each rule only proposes steps. All steps of a round are read from the same marks, so the order of the nodes
never matters, and an edge that is wanted in two ways is disputed and left as it was. R9 and R10 follow
uncovered walks, not paths: their argument holds for walks too, and reachability finds those in polynomial
time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from equidag import progress
from equidag.graph.graph import ARROW, CIRCLE, TAIL, members
from equidag.graph.marks import Marks
from equidag.graph.reach import reach


class Step(NamedTuple):
    """The marks that a rule wants at the two ends of an edge. CIRCLE asks for nothing."""

    rule: str
    a: int
    b: int
    at_a: int
    at_b: int
    because: int = 0  # the other nodes that the rule rests on


Rule = Callable[[Marks], Iterable[Step]]
# Whether b lies in the sets that separate two non-adjacent nodes, or None if the data do not say.
Separates = Callable[[int, int, int], bool | None]


def no_new_collider(marks: Marks) -> Iterator[Step]:
    """R1: a *→ b ∘−* c, with a and c apart, gives b → c."""
    heads = marks.near[ARROW]
    for b, c in marks.circles():
        if heads[b] and (sources := heads[b] & marks.beyond(c, b)):
            yield Step("R1", b, c, TAIL, ARROW, sources)


def no_cycle(marks: Marks) -> Iterator[Step]:
    """R2: a → b *→ c or a *→ b → c, and a *−∘ c, gives a *→ c."""
    (tails, heads, _), (far_tails, far_heads, _) = marks.near, marks.far
    for c, a in marks.circles():
        if between := far_heads[a] & heads[c] & (tails[a] | far_tails[c]):
            yield Step("R2", a, c, CIRCLE, ARROW, between)


def two_routes(marks: Marks) -> Iterator[Step]:
    """R3: a *→ b ←* c and a *−∘ d ∘−* c, with a and c apart, and d *−∘ b, gives d *→ b."""
    _, heads, circles = marks.near
    for b, d in marks.circles():
        both = heads[b] & circles[d] & ~marks.disputed[d]
        if both & (both - 1) and (ends := sum(1 << a for a in members(both) if both & marks.beyond(a, d))):
            yield Step("R3", d, b, CIRCLE, ARROW, ends)


def discriminating_chain(marks: Marks, last: int, c: int) -> int:
    """The parents of c that are joined to one of them, `last`, by a chain ↔ … ↔ of such parents."""
    parents = marks.joined_at(c, ARROW, TAIL)
    if not marks.joined_at(last, ARROW, ARROW) & parents:
        return 1 << last
    return reach(1 << last, marks.joined(ARROW, ARROW), avoiding=~parents)


def discriminating_starts(marks: Marks, last: int, c: int) -> int:
    """The nodes apart from c that point into that chain."""
    starts = 0
    for node in members(discriminating_chain(marks, last, c)):
        starts |= marks.near[ARROW][node] & marks.beyond(c, node)
    return starts


def discriminating_path(separates: Separates) -> Rule:
    """R4: on a path d … a, b ∘−* c that discriminates b, b → c if b separates d and c; else a ↔ b ↔ c."""

    def rule(marks: Marks) -> Iterator[Step]:
        heads, (far_tails, far_heads, _) = marks.near[ARROW], marks.far
        for b, c in marks.circles():
            firsts = heads[c] & far_tails[c] & far_heads[b]
            for a in members(firsts) if firsts else ():
                for d in members(discriminating_starts(marks, a, c)):
                    if (inside := separates(d, c, b)) is None:
                        continue
                    if inside:
                        yield Step("R4", b, c, TAIL, ARROW, 1 << a | 1 << d)
                    elif marks.at(b, a) != TAIL:
                        yield Step("R4", b, c, ARROW, ARROW, 1 << a | 1 << d)
                        yield Step("R4", a, b, CIRCLE, ARROW, 1 << c | 1 << d)

    return rule


def _leading_to(marks: Marks, ends: int, sources: Sequence[int]) -> dict[int, int]:
    """For each node v, the nodes u such that an uncovered walk u, v, … along `sources` ends in `ends`."""
    entered = {end: sources[end] for end in members(ends)}
    pending = dict(entered)
    while pending:
        w, fresh = pending.popitem()
        for v in members(fresh):
            new = sources[v] & marks.beyond(w, v) & ~entered.get(v, 0)
            if new and not marks.disputed[v] >> w & 1:
                entered[v] = entered.get(v, 0) | new
                pending[v] = pending.get(v, 0) | new
    return entered


def circle_cycle(marks: Marks) -> Iterator[Step]:
    """R5: an edge a ∘−∘ b on an uncovered cycle of such edges is undirected."""
    circled = marks.joined(CIRCLE, CIRCLE)
    for a, b in marks.circles():
        if a < b and circled[a] >> b & 1:
            sources = [*circled]
            sources[b] &= marks.beyond(a, b)
            entered = _leading_to(marks, 1 << b, sources)
            if around := sum(1 << v for v in members(marks.beyond(b, a)) if entered.get(v, 0) >> a & 1):
                yield Step("R5", a, b, TAIL, TAIL, around)


def beside_undirected(marks: Marks) -> Iterator[Step]:
    """R6: a − b ∘−* c gives b −* c. R7: so does a −∘ b ∘−* c, with a and c apart."""
    for b, c in marks.circles():
        if undirected := marks.near[TAIL][b] & marks.far[TAIL][b]:
            yield Step("R6", b, c, TAIL, CIRCLE, undirected)
        elif sources := marks.near[CIRCLE][b] & marks.far[TAIL][b] & marks.beyond(c, b):
            yield Step("R7", b, c, TAIL, CIRCLE, sources)


def ancestor_of_parent(marks: Marks) -> Iterator[Step]:
    """R8: a → b → c or a −∘ b → c, and a ∘→ c, gives a → c."""
    parents = marks.parents
    for a, c in marks.circles():
        if marks.far[ARROW][a] >> c & 1 and (
            between := marks.near[TAIL][a] & ~marks.far[TAIL][a] & parents[c]
        ):
            yield Step("R8", a, c, TAIL, ARROW, between)


def ancestor_either_way(marks: Marks) -> Iterator[Step]:
    """R9 and R10: a ∘→ c gives a → c if two neighbours of a, apart from each other, both lead on to c.

    They do not collide at a, so a points to one of them, and an uncovered walk is directed from there on.
    In R9 one of the two is c itself.
    """
    sources, onward, walks = marks.possible_parents, marks.possible_children, {}
    for a, c in marks.circles():
        options = onward[a] & ~marks.disputed[a]
        if marks.far[ARROW][a] >> c & 1 and options & (options - 1):
            if c not in walks:
                walks[c] = _leading_to(marks, 1 << c | marks.joined_at(c, ARROW, TAIL), sources)
            firsts = sum(1 << v for v in members(options) if walks[c].get(v, 0) >> a & 1)
            if others := firsts & marks.beyond(c, a):
                yield Step("R9", a, c, TAIL, ARROW, others)
            elif others := sum(1 << v for v in members(firsts) if firsts & marks.beyond(v, a)):
                yield Step("R10", a, c, TAIL, ARROW, others)


def not_back_in_time(earlier: Sequence[int]) -> Rule:
    """Beyond Zhang's rules: a ∘−* b gives a ←* b if a → b would lead on to a node earlier than a."""

    def rule(marks: Marks) -> Iterator[Step]:
        parents, sources, walks = marks.parents, marks.possible_parents, {}
        for a, b in marks.circles():
            if (ends := earlier[a]) not in walks:
                walks[ends] = _leading_to(marks, reach(ends, parents), sources)
            if walks[ends].get(b, 0) >> a & 1:
                yield Step("time", a, b, ARROW, CIRCLE)

    return rule


def zhang_rules(separates: Separates, selection_bias: bool = False) -> list[list[Rule]]:
    """The rules in stages. A stage is tried only when the earlier ones have nothing left to do."""
    arrowheads = [no_new_collider, no_cycle, two_routes, discriminating_path(separates)]
    selection: list[list[Rule]] = [[circle_cycle, beside_undirected]] if selection_bias else []
    return [arrowheads, *selection, [ancestor_of_parent, ancestor_either_way]]


def take(marks: Marks, steps: Iterable[Step]) -> tuple[list[Step], list[Step]]:
    """Take all these steps at once. Returns those that changed a mark, and those that clashed."""
    wanted: dict[tuple[int, int], int] = {}
    clashes = set()
    steps = [one for one in steps if not marks.disputed[one.a] >> one.b & 1]
    for _, a, b, at_a, at_b, _ in steps:
        for here, there, mark in ((a, b, at_a), (b, a, at_b)):
            if mark != CIRCLE:
                present = marks.at(here, there)
                if mark != (wanted.setdefault((here, there), mark) if present == CIRCLE else present):
                    clashes |= {(a, b), (b, a)}
    for (here, there), mark in wanted.items():
        if (here, there) not in clashes:
            marks.put(here, there, mark)
    for here, there in clashes:
        marks.dispute(here, there)
    taken = [s for s in steps if (s.a, s.b) not in clashes and ((s.a, s.b) in wanted or (s.b, s.a) in wanted)]
    return taken, [s for s in steps if (s.a, s.b) in clashes]


def close(marks: Marks, stages: Sequence[Sequence[Rule]]) -> Iterator[tuple[list[Step], list[Step]]]:
    """Apply the rules until none fires, and yield what `take` returns for each round."""
    stage = 0
    while stage < len(stages):
        progress.report()
        steps = [one for rule in stages[stage] for one in rule(marks)]
        taken, clashed = take(marks, steps) if steps else ([], [])
        if taken or clashed:
            yield taken, clashed
        stage = 0 if taken or clashed else stage + 1
