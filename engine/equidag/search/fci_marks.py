"""From FCI's skeleton to a PAG, with the reason for each mark.

Knowledge is placed first and never withdrawn. It gives an arrowhead where a variable cannot be the cause,
and a tail only for a required arrow, since time order does not rule out a hidden common cause. An edge that
the rules want in two ways, or whose arrow would close a cycle, is disputed and keeps its circles.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from equidag.graph import zhang
from equidag.graph.graph import ARROW, CIRCLE, TAIL, Graph, members
from equidag.graph.marks import Marks
from equidag.graph.orientation_kernel import AMBIGUOUS, COLLIDER
from equidag.graph.reach import reach
from equidag.search.constraints import NO_TIER, Constraints
from equidag.search.skeleton import Skeleton

Cause = tuple[str, int]  # a key of _BECAUSE, and the other nodes that it rests on

_CLAIMS = {ARROW: "{a} does not cause {b}", TAIL: "{a} is a cause of {b}"}
# {a} is the node at the mark, {b} the other end, and {c} the other nodes.
_BECAUSE = {
    "collider": "{b} and {c} look independent when {a} is not adjusted for, which makes {a} a collider",
    "R1": "the other way would make a collider with {c}, which the data speak against (Zhang's rule 1)",
    "R2": "otherwise the path through {c} would close a cycle (Zhang's rule 2)",
    "R3": "otherwise there would be a cycle, or a new collider between {c} (Zhang's rule 3)",
    "R4": "a path through {c} shows whether the two meet in a collider (Zhang's rule 4)",
    "R5": "they lie on a cycle through {c} that only selection explains (Zhang's rule 5)",
    "R6": "of its undirected edge to {c} (Zhang's rule 6)",
    "R7": "the other way would make a collider with {c} (Zhang's rule 7)",
    "R8": "it affects {b} through {c} (Zhang's rule 8)",
    "R9": "otherwise the path through {c} would close a cycle (Zhang's rule 9)",
    "R10": "it must affect one of {c}, and each leads on to {b} (Zhang's rule 10)",
    "time": "through {b} it would then affect a variable that you placed earlier",
}
_DISPUTES = {
    "clash": "The edge is disputed: some tests mark it one way and some another.",
    "cycle": "The edge is disputed: the arrow that the tests suggest would close a cycle or run backwards.",
}


@dataclass(frozen=True, eq=False)
class PagReasons:
    """Why each mark is as it is. Marks without a cause come from knowledge."""

    graph: Graph
    causes: dict[tuple[int, int], Cause]  # for the mark at the first node, on its edge with the second
    cyclic: frozenset[tuple[int, int]]  # the disputed edges whose arrow lay on a cycle

    def explain(self, edge: int, label: Callable[[str], str] = str) -> str | None:
        if self.graph.assumed[edge]:
            return None
        i, j = self.graph.pairs[edge].tolist()
        ends = zip(((i, j), (j, i)), self.graph.marks[edge].tolist(), strict=True)
        sentences = [
            self._sentence(a, b, mark, label) for (a, b), mark in sorted(ends, key=lambda e: e[1] != ARROW)
        ]
        if (self.graph.marks[edge] == CIRCLE).all():
            sentences = ["Nothing settles whether one causes the other, or they share an unmeasured cause."]
        if self.graph.disputed[edge]:
            sentences.append(_DISPUTES["cycle" if (i, j) in self.cyclic else "clash"])
        return " ".join(sentences)

    def _sentence(self, a: int, b: int, mark: int, label: Callable[[str], str]) -> str:
        named = {"a": label(self.graph.names[a]), "b": label(self.graph.names[b])}
        if mark == CIRCLE:
            return "Nothing settles whether {a} causes {b}, or they only share an unmeasured cause.".format(
                **named
            )
        claim = _CLAIMS[mark].format(**named)
        if (a, b) not in self.causes:
            return f"By your knowledge, {claim}."
        rule, others = self.causes[a, b]
        shown = sorted(map(label, self.graph.named(others)))
        joined = (" and " if rule in ("R3", "R4", "R10") else " or ").join(
            shown[: 1 if rule == "collider" else 3]
        )
        return f"The data suggest that {claim}, because {_BECAUSE[rule].format(c=joined, **named)}."


def orient_pag(
    names: Sequence[str],
    skeleton: Skeleton,
    constraints: Constraints,
    edges: np.ndarray,
    triples: np.ndarray,
    verdicts: np.ndarray,
    selection_bias: bool,
) -> PagReasons:
    pairs, adjacent = edges.tolist(), [0] * len(names)
    for a, b in pairs:
        adjacent[a] |= 1 << b
        adjacent[b] |= 1 << a
    start = Marks(adjacent, triples[verdicts == AMBIGUOUS].tolist())
    assumed, earlier = None, None
    if not constraints.is_empty:
        assumed, earlier = constraints.is_required(*edges.T), _earlier(constraints)
        _place_knowledge(start, constraints, edges, assumed)
    collider_causes = _place_colliders(start, triples[verdicts == COLLIDER].tolist())

    @cache
    def separates(a: int, c: int, middle: int) -> bool | None:
        ends = np.array([[a], [middle], [c]])
        if constraints.has_arrows and not skeleton.is_separated(ends[0], ends[2])[0]:
            return None
        return bool(skeleton.holds(*ends)[0])

    rules, cyclic = zhang.zhang_rules(separates, selection_bias), set()
    if earlier and any(earlier) and NO_TIER in constraints.tier:  # only a variable in no tier can lead back
        rules.insert(1, [zhang.not_back_in_time(earlier)])
    while True:
        marks, causes = start.copy(), dict(collider_causes)
        for taken, _ in zhang.close(marks, rules):
            for rule, a, b, at_a, at_b, because in taken:
                for ends, mark in (((a, b), at_a), ((b, a), at_b)):
                    if mark != CIRCLE and start.near[CIRCLE][ends[0]] >> ends[1] & 1:
                        causes.setdefault(ends, (rule, because))
        if not (withdrawn := [ends for ends in marks.impossible_tails(earlier) if ends in causes]):
            break
        for a, b in withdrawn:  # what followed from these arrows goes too, so the rules start afresh
            start.dispute(a, b)
            cyclic.add((min(a, b), max(a, b)))

    free = {*marks.free_triples(), *_false_witnesses(marks, separates)}
    graph = Graph.from_arrays(
        names,
        edges,
        np.array([(marks.at(a, b), marks.at(b, a)) for a, b in pairs], np.int8).reshape(-1, 2),
        assumed=assumed,
        disputed=np.array([marks.disputed[a] >> b & 1 for a, b in pairs], bool),
        free_triples=np.array(sorted(free), np.int64).reshape(-1, 3),
        is_pag=True,
    )
    return PagReasons(graph, causes, frozenset(cyclic))


def _earlier(constraints: Constraints) -> list[int]:
    later = constraints.is_later(*np.indices((constraints.size,) * 2))
    return [int.from_bytes(row, "little") for row in np.packbits(later, axis=1, bitorder="little")]


def _place_knowledge(marks: Marks, constraints: Constraints, edges: np.ndarray, assumed: np.ndarray) -> None:
    both_ways = np.concatenate([edges, edges[:, ::-1]])
    allowed = constraints.allows(*both_ways.T)
    required = [0] * constraints.size
    for a, b in both_ways[allowed & np.tile(assumed, 2)].tolist():
        required[a] |= 1 << b
    for a in marks.nodes:  # a tail speaks of ancestors, so a chain of required arrows gives one too
        for b in members(reach(required[a], required) & marks.adjacent[a]):
            marks.put(a, b, TAIL)
            marks.put(b, a, ARROW)
    for a, b in both_ways[~allowed].tolist():
        if marks.at(a, b) == CIRCLE:
            marks.put(a, b, ARROW)


def _place_colliders(marks: Marks, colliders: list[list[int]]) -> dict[tuple[int, int], Cause]:
    """A collider that a required arrow overrules is placed on neither edge, and its triple is left free."""
    causes: dict[tuple[int, int], Cause] = {}
    for a, b, c in colliders:
        if marks.near[TAIL][b] & (1 << a | 1 << c):
            marks.set_free(a, b, c)
            continue
        for end, other in ((a, c), (c, a)):
            if marks.near[CIRCLE][b] >> end & 1:
                marks.put(b, end, ARROW)
                causes[b, end] = "collider", 1 << other
            elif (b, end) in causes:
                causes[b, end] = "collider", causes[b, end][1] | 1 << other
    return causes


def _false_witnesses(marks: Marks, separates: zhang.Separates) -> Iterator[tuple[int, int, int]]:
    """Triples d, w, b that would make a → b look unconfounded, though a does not separate d from b."""
    for b, parents in enumerate(marks.parents):
        for a in members(parents) if parents & (parents - 1) else ():
            for w in members(zhang.discriminating_chain(marks, a, b) & ~(1 << a)):
                for d in members(marks.near[ARROW][w] & marks.beyond(b, w)):
                    if not separates(d, b, a):
                        yield min(d, b), w, max(d, b)
