"""The edge marks of a PAG while they are being decided.

A tail at a on an edge with b says that a is an ancestor of b, an arrowhead that it is not, and a circle that
either may hold. Circles only ever become tails or arrowheads.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

from equidag.graph.graph import ARROW, CIRCLE, TAIL, Graph, members
from equidag.graph.reach import reach


class Marks:
    """`near[mark][a]` holds the neighbours of a whose edge has that mark at a; `far`, at their own end."""

    def __init__(self, adjacent: Sequence[int], free_triples: Iterable[Sequence[int]] = ()) -> None:
        self.adjacent = list(adjacent)
        self.nodes = [node for node, neighbours in enumerate(adjacent) if neighbours]
        self.near = [[0] * len(adjacent), [0] * len(adjacent), list(adjacent)]
        self.far = [list(sets) for sets in self.near]
        self.disputed = [0] * len(adjacent)  # edges that no rule may orient further
        self._circles: list[tuple[int, int]] | None = None
        self.free: dict[tuple[int, int], int] = {}
        for a, b, c in free_triples:
            self.set_free(a, b, c)

    @classmethod
    def of(cls, graph: Graph) -> Marks:
        marks = cls(graph.neighbours, graph.free_triples.tolist())
        marks.near = [graph.joined([mark], range(3)) for mark in range(3)]
        marks.far = [graph.joined(range(3), [mark]) for mark in range(3)]
        for a, b in graph.pairs[graph.disputed].tolist():
            marks.dispute(a, b)
        return marks

    def copy(self) -> Marks:
        other = copy(self)
        other.near, other.far = [sets[:] for sets in self.near], [sets[:] for sets in self.far]
        other.disputed = self.disputed[:]
        return other

    def without(self, nodes: int) -> Marks:
        """These marks with every edge at some nodes removed."""
        other = self.copy()
        other.adjacent, other._circles = self.adjacent[:], None
        for sets in (other.adjacent, *other.near, *other.far):
            sets[:] = [0 if nodes >> a & 1 else neighbours & ~nodes for a, neighbours in enumerate(sets)]
        return other

    def at(self, a: int, b: int) -> int:
        """The mark at a on its edge with b."""
        if self.near[CIRCLE][a] >> b & 1:
            return CIRCLE
        return ARROW if self.near[ARROW][a] >> b & 1 else TAIL

    def circles(self) -> list[tuple[int, int]]:
        """Each (a, b) with a circle at a that a rule may still orient."""
        if self._circles is None:
            circles, disputed = self.near[CIRCLE], self.disputed
            self._circles = [
                (a, b) for a in self.nodes if circles[a] for b in members(circles[a] & ~disputed[a])
            ]
        return self._circles

    def put(self, a: int, b: int, mark: int) -> None:
        """Replace the circle at a on its edge with b."""
        self._circles = None
        self.near[CIRCLE][a] &= ~(1 << b)
        self.far[CIRCLE][b] &= ~(1 << a)
        self.near[mark][a] |= 1 << b
        self.far[mark][b] |= 1 << a

    def dispute(self, a: int, b: int) -> None:
        self._circles = None
        self.disputed[a] |= 1 << b
        self.disputed[b] |= 1 << a

    def set_free(self, a: int, b: int, c: int) -> None:
        """Say that nothing is known of whether b is a collider between a and c. Copies share this."""
        self.free[a, b] = self.free.get((a, b), 0) | 1 << c
        self.free[c, b] = self.free.get((c, b), 0) | 1 << a

    def joined_at(self, a: int, near: int, far: int) -> int:
        return self.near[near][a] & self.far[far][a]

    def joined(self, near: int, far: int) -> list[int]:
        return [here & there for here, there in zip(self.near[near], self.far[far], strict=True)]

    @property
    def parents(self) -> list[int]:
        return self.joined(ARROW, TAIL)

    @property
    def children(self) -> list[int]:
        return self.joined(TAIL, ARROW)

    @property
    def possible_parents(self) -> list[int]:
        sides = zip(self.adjacent, self.near[TAIL], self.far[ARROW], strict=True)
        return [adjacent & ~tails & ~heads for adjacent, tails, heads in sides]

    @property
    def possible_children(self) -> list[int]:
        sides = zip(self.adjacent, self.near[ARROW], self.far[TAIL], strict=True)
        return [adjacent & ~heads & ~tails for adjacent, heads, tails in sides]

    def beyond(self, a: int, b: int) -> int:
        """The nodes c for which a, b, c is unshielded and the data say whether b is a collider."""
        firm = self.adjacent[b] & ~self.adjacent[a] & ~(1 << a)
        return firm & ~self.free.get((a, b), 0) if self.free else firm

    def free_triples(self) -> list[tuple[int, int, int]]:
        """The unshielded triples that may or may not be colliders, those on a disputed circle included."""
        found = {(a, b, c) for (a, b), ends in self.free.items() for c in members(ends) if a < c}
        for b in self.nodes:
            for a in members(self.disputed[b] & self.near[CIRCLE][b]):
                found |= {(min(a, c), b, max(a, c)) for c in members(self.beyond(a, b))}
        return sorted(found)

    def impossible_tails(self, earlier: Sequence[int] | None = None) -> list[tuple[int, int]]:
        """The arrows on a directed path from a node to one that it is no ancestor of.

        That is said by an arrowhead (a directed or almost directed cycle), or by `earlier` for each node.
        """
        parents, children = self.parents, self.children
        found = set()
        for a in self.nodes:
            barred = self.near[ARROW][a] | (earlier[a] if earlier else 0)
            if children[a] and barred and (below := reach(1 << a, children)) & barred:
                between = below & reach(below & barred, parents)
                found |= {(u, v) for u in members(between) for v in members(children[u] & between)}
        return sorted(found)
