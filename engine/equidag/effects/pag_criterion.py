"""The generalised adjustment criterion (Perković et al. 2018) in a PAG.

A set is valid if every possibly causal path starts with a visible edge, the set holds no possible
descendant of a node on such a path, and it blocks all other paths. Blocking is read as separation among the
possible ancestors, with the ends of each collider path joined. On a proper PAG that is the criterion
itself. It is also defined on the improper ones that samples give, where a triple in doubt counts as open
both ways.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property

from equidag.graph.graph import ARROW, CIRCLE, TAIL, members
from equidag.graph.marks import Marks
from equidag.graph.reach import reach
from equidag.graph.zhang import discriminating_starts

Onward = Callable[[int, int], int]  # where a walk may go from the second node, having come from the first


def is_visible(marks: Marks, a: int, b: int) -> bool:
    """Whether a → b is free of hidden confounding, as a node that points into a but is apart from b shows."""
    directed = marks.joined_at(a, TAIL, ARROW) >> b & 1
    return bool(directed and discriminating_starts(marks, a, b))


class Criterion:
    """The criterion for the effect of x on y. Sets of nodes are integers."""

    def __init__(self, marks: Marks, x: int, y: int) -> None:
        self.marks, self.x, self.y = marks, x, y
        self.up, self.down = marks.possible_parents, marks.possible_children
        before = (reach(1 << x, marks.parents) | marks.near[ARROW][x]) & ~(1 << x)
        self.descendants = reach(1 << x, self.down, avoiding=before)
        self.causal = 0  # the nodes after x on possibly causal paths
        if self.descendants >> y & 1:
            self.causal = reach(1 << y, self.up, avoiding=~self.descendants | 1 << x)
        self.first = self.down[x] & self.causal
        self.forbidden = reach(self.causal, self.down, avoiding=before) | 1 << x | 1 << y
        self.ancestors = reach(1 << x | 1 << y, self.up)

    @cached_property
    def selected(self) -> int:
        """The nodes with a tail opposite no arrowhead, which only selection bias explains."""
        marks = self.marks
        return sum(1 << a for a in marks.nodes if marks.near[TAIL][a] & ~marks.far[ARROW][a])

    @cached_property
    def invisible(self) -> int:
        """The first steps of possibly causal paths that are not visible edges."""
        return sum(1 << v for v in members(self.first) if not is_visible(self.marks, self.x, v))

    @cached_property
    def canonical(self) -> int:
        """The set that is valid if any is."""
        return self.ancestors & ~self.forbidden

    @cached_property
    def identified(self) -> bool:
        return self.is_valid(self.canonical)

    def is_valid(self, given: int) -> bool:
        return not (self.selected or self.invisible or given & self.forbidden or self.unblocked(given))

    def open_path(self, given: int) -> list[int]:
        """A non-causal path that the set leaves open, or [] if it blocks them all."""
        if not (found := self.unblocked(given)):
            return []
        marks, opened = self.marks, reach(given, self.up)

        def onward(a: int, b: int) -> int:
            passing = marks.adjacent[b] if marks.at(b, a) == TAIL else marks.near[TAIL][b]
            passing |= marks.adjacent[b] & ~marks.adjacent[a] & ~self._heads_with(a, b)
            return (0 if given >> b & 1 else passing) | (self.colliding(a, b) if opened >> b & 1 else 0)

        return self._path(onward, -1) or found

    def linked(self, node: int, within: int) -> int:
        """The nodes joined to this one by an edge or a collider path, once the causal first steps are cut."""
        return sum({1 << walk[-1] for walk in self._walks(node, self.colliding, within)})

    def nearest_outcome(self) -> int:
        """The part of the canonical set that first meets the outcome. In a DAG it is the optimal set."""

        def onward(a: int, b: int) -> int:
            return self.marks.adjacent[b] if self.forbidden >> b & 1 else self.colliding(a, b)

        walks = self._walks(self.y, onward, self.ancestors & ~(1 << self.x))
        return sum({1 << walk[-1] for walk in walks}) & self.canonical

    def colliding(self, a: int, b: int) -> int:
        """The nodes c for which b is, or for all that the data say may be, a collider between a and c."""
        marks = self.marks
        if marks.at(b, a) == TAIL:
            return 0
        # Cutting a first step unshields a triple of which the search had no say.
        cut = self.first if a == self.x else (self.first >> a & 1) << self.x
        doubtful = marks.free.get((a, b), 0) | cut
        return self._heads_with(a, b) | doubtful & (marks.near[ARROW][b] | marks.near[CIRCLE][b])

    def _heads_with(self, a: int, b: int) -> int:
        heads = self.marks.near[ARROW][b]
        return heads if heads >> a & 1 else 0

    def unblocked(self, given: int) -> list[int]:
        """A walk among the ancestors on which only colliders are given, or []."""

        def onward(a: int, b: int) -> int:
            return self.colliding(a, b) if given >> b & 1 else self.marks.adjacent[b]

        return self._path(onward, reach(self.ancestors | given, self.up))

    def _path(self, onward: Onward, within: int) -> list[int]:
        return next((walk for walk in self._walks(self.x, onward, within) if walk[-1] == self.y), [])

    def _walks(self, start: int, onward: Onward, within: int) -> Iterator[list[int]]:
        """Shortest first, one walk for each edge that can end one."""
        unused = [neighbours & within & ~(1 << start) for neighbours in self.marks.adjacent]
        unused[self.x] &= ~self.first
        for node in members(self.first):
            unused[node] &= ~(1 << self.x)
        queue = deque([start, node] for node in members(unused[start]))
        while queue:
            walk = queue.popleft()
            yield walk
            a, b = walk[-2:]
            following = onward(a, b) & unused[b] & ~(1 << a)
            unused[b] &= ~following
            queue.extend([*walk, c] for c in members(following))
