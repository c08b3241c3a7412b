"""LV-IDA (Malinsky and Spirtes 2017): the adjustment set of each MAG that a PAG stands for.

In one MAG the set is D-SEP, the exposure's Markov blanket among the ancestors of exposure and outcome. It
is valid if it holds no descendant of the exposure and the causal paths start with visible edges. So the
MAGs need not be listed. The search decides only the circles at the exposure, and whether each node that the
blanket meets is such an ancestor. It follows each choice with Zhang's rules, and gives up a branch that
contradicts itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from equidag.effects.pag_criterion import Criterion
from equidag.graph import zhang
from equidag.graph.graph import ARROW, CIRCLE, TAIL, members
from equidag.graph.marks import Marks
from equidag.graph.reach import reach, shortest_path, step

MOST_SETS = 256
MOST_WORK = 100_000  # branches tried, times the graph's edges

Mark = tuple[int, int, int]  # a, b, and the mark at a on their edge

# A discriminated collider is the same in all equivalent MAGs, so any that exists is oriented already.
_RULES: list[list[zhang.Rule]] = [
    [zhang.no_new_collider, zhang.no_cycle],
    [zhang.two_routes, zhang.discriminating_path(lambda *_: True), zhang.ancestor_of_parent],
]


class Listing(NamedTuple):
    sets: list[int]
    cut: bool  # the budget ran out
    relaxed: bool  # no MAG fits the marks, so only cycles were ruled out


class _Branch(NamedTuple):
    marks: Marks
    inside: int  # chosen to be ancestors of the exposure or the outcome
    outside: int  # chosen not to be


def possible_sets(marks: Marks, x: int, y: int) -> Listing:
    for relaxed in (False, True):
        search = _Search(marks, x, y, relaxed)
        cut = search.run()
        if cut or search.ends:
            break
    return Listing(sorted(search.sets, key=lambda nodes: (nodes.bit_count(), nodes)), cut, relaxed)


class _Search:
    def __init__(self, marks: Marks, x: int, y: int, relaxed: bool) -> None:
        self.start, self.x, self.y, self.relaxed = marks, x, y, relaxed
        self.pair = 1 << x | 1 << y
        # Other nodes touch the outcome only through the exposure, so adjusting for them changes no effect.
        self.relevant = reach(1 << y, marks.adjacent, avoiding=1 << x)
        self.sets: set[int] = set()
        self.ends = 0

    def run(self) -> bool:
        """Search depth first. Returns whether the budget ran out."""
        edges = sum(neighbours.bit_count() for neighbours in self.start.adjacent) // 2
        pending = list(self._settled(_Branch(self.start, self.pair, 0), []))
        for _ in range(max(100, MOST_WORK // max(edges, 1))):
            if not pending or len(self.sets) == MOST_SETS:
                break
            pending.extend(self._split(pending.pop()))
        return bool(pending)

    def _split(self, branch: _Branch) -> Iterator[_Branch]:
        """The branches that settle the next open question. With none open, the branch's set is recorded."""
        marks, inside, outside = branch
        x, y = self.x, self.y
        children = marks.joined_at(x, TAIL, ARROW)
        needs = [self._to_be_visible(marks, child) for child in members(children & inside)]
        if None in needs or marks.near[ARROW][x] >> y & 1:
            self.ends += 1
            return
        if undecided := children & self.relevant & ~inside & ~outside:
            yield from self._in_or_out(branch, undecided)
            return
        if circles := marks.near[CIRCLE][x] & self.relevant:
            # What settles most comes first: the edge to the outcome, then arrowheads that make edges visible.
            wanted = sum({1 << need[0][1] for need in needs if need})
            other = next(members(circles & 1 << y or circles & wanted or circles))
            yield from self._either(branch, (x, other, TAIL if other == y else ARROW))
            return
        criterion = Criterion(marks, x, y)
        met = criterion.linked(x, (inside | step(inside, marks.adjacent)) & ~children) & self.relevant
        if undecided := met & ~inside & ~outside:
            yield from self._in_or_out(branch, undecided)
            return
        blanket = criterion.linked(x, inside & ~children) & self.relevant
        if blanket in self.sets or blanket & (reach(1 << x, marks.children) | 1 << y):
            self.ends += 1
            return
        # Only now is it worth checking that what was hoped for can all hold together.
        hoped = [mark for need in needs for mark in need or ()] + self._to_be_ancestors(branch)
        if circle := next((mark for mark in hoped if marks.at(*mark[:2]) == CIRCLE), None):
            yield from self._either(branch, circle)
        else:
            self.ends += 1
            self.sets.add(blanket)

    def _to_be_visible(self, marks: Marks, child: int) -> list[Mark] | None:
        """Marks that would make the arrow from the exposure visible, or None if none can."""
        heads = [adjacent & ~tails for adjacent, tails in zip(marks.adjacent, marks.near[TAIL], strict=True)]
        apart = ~marks.adjacent[child] & ~(1 << child)
        chain = marks.possible_parents[child]
        onward = [nodes & (apart | chain & ~marks.far[TAIL][a]) for a, nodes in enumerate(heads)]
        if not (path := shortest_path(self.x, apart, onward, avoiding=1 << self.x)):
            return None
        into = [(a, b, ARROW) for a, b in pairwise(path)]
        return into + [mark for a, b in pairwise(path[:-1]) for mark in ((b, a, ARROW), (b, child, TAIL))]

    def _to_be_ancestors(self, branch: _Branch) -> list[Mark]:
        """Tails that would make one more of the chosen nodes an ancestor."""
        certain = reach(self.pair, branch.marks.parents)
        for node in members(branch.inside & ~certain):
            path = shortest_path(node, certain, branch.marks.possible_children, avoiding=branch.outside)
            return [(a, b, TAIL) for a, b in pairwise(path)]
        return []

    def _in_or_out(self, branch: _Branch, nodes: int) -> Iterator[_Branch]:
        first = nodes & -nodes
        yield from self._settled(branch._replace(outside=branch.outside | first), [])
        yield from self._settled(branch._replace(inside=branch.inside | first), [])

    def _either(self, branch: _Branch, mark: Mark) -> Iterator[_Branch]:
        a, b, hoped = mark
        for choice in (TAIL + ARROW - hoped, hoped):  # the last is tried first
            yield from self._settled(branch, [(a, b, choice), *([(b, a, ARROW)] if choice == TAIL else [])])

    def _settled(self, branch: _Branch, placed: Iterable[Mark]) -> Iterator[_Branch]:
        """The branch with these marks and all that follows from them, unless that is a contradiction."""
        marks, inside, outside = branch.marks.copy(), branch.inside, branch.outside
        while True:
            for a, b, mark in placed:
                if marks.at(a, b) == CIRCLE:
                    marks.put(a, b, mark)
            if any(clashed for _, clashed in zhang.close(marks, [] if self.relaxed else _RULES)):
                return
            inside, outside = reach(inside, marks.parents), reach(outside, marks.children)
            placed = [
                (a, b, ARROW) for a in members(outside) for b in members(marks.near[CIRCLE][a] & inside)
            ]
            if not placed:
                break
        possible = reach(self.pair, marks.possible_parents, avoiding=outside)
        if inside & (outside | ~possible) or marks.impossible_tails():
            return
        if self.relaxed or not self._has_new_collider(marks):
            yield _Branch(marks, inside, outside | ~possible & ((1 << len(marks.adjacent)) - 1))

    def _has_new_collider(self, marks: Marks) -> bool:
        heads, old = marks.near[ARROW], self.start.near[ARROW]
        return any(heads[b] & marks.beyond(a, b) for b in marks.nodes for a in members(heads[b] & ~old[b]))
