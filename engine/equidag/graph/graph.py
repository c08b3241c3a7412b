"""One graph for DAGs, CPDAGs and PAGs: a list of edges with a mark at each end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from equidag.errors import InputError, quoted

TAIL, ARROW, CIRCLE = 0, 1, 2
_LEFT, _RIGHT = "-<o", "->o"  # how each mark is written at either end

Edge = tuple[str, str, str]
NO_TRIPLES = np.empty((0, 3), np.int64)


def members(nodes: int) -> Iterator[int]:
    """The nodes of a set. Sets of nodes are Python integers, with bit i for node i."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


class Graph:
    """Named nodes and marked edges. Never changed once built, so derived views are cached.

    A partly directed graph stands for every acyclic orientation that keeps its arrows and makes no new
    unshielded collider, except at its `free_triples`.
    """

    names: tuple[str, ...]
    pairs: np.ndarray  # (edges, 2) nodes, the smaller first, rows sorted
    marks: np.ndarray  # (edges, 2) the mark at each of those two ends
    assumed: np.ndarray  # per edge: required by the user, never tested
    disputed: np.ndarray  # per edge: left undirected because the data point both ways
    free_triples: np.ndarray  # rows (a, b, c), unshielded, where b may or may not be a collider
    baseline: tuple[str, ...]  # nodes that are parents of all others
    is_pag: bool  # hidden common causes are allowed for, even if no edge shows a circle

    def __init__(self, names: Sequence[str], edges: Iterable[Edge] = (), *, is_pag: bool = False) -> None:
        self.names = tuple(names)
        if len(self.index) < len(self.names):
            repeated = {name for i, name in enumerate(self.names) if self.index[name] != i}
            raise InputError(f"{quoted(sorted(repeated))} names more than one node. Rename one of them.")
        ends: dict[tuple[int, int], tuple[int, int]] = {}
        for a, symbol, b in edges:
            if len(symbol) != 3 or symbol[0] not in _LEFT or symbol[1] != "-" or symbol[2] not in _RIGHT:
                raise InputError(f"“{symbol}” is not a kind of edge. Use -->, ---, <->, o-> or o-o.")
            i, j = self.node(a), self.node(b)
            if i == j:
                raise InputError(f"“{a}” has an edge to itself. Remove that edge.")
            marks = _LEFT.index(symbol[0]), _RIGHT.index(symbol[2])
            if i > j:
                i, j, marks = j, i, (marks[1], marks[0])
            if ends.setdefault((i, j), marks) != marks:
                raise InputError(
                    f"“{a}” and “{b}” are joined by two different edges, as in a cycle "
                    f"{a} → {b} → {a}. Keep one of them."
                )
        order = sorted(ends)
        self.pairs = np.array(order, np.int64).reshape(-1, 2)
        self.marks = np.array([ends[pair] for pair in order], np.int8).reshape(-1, 2)
        self.assumed = self.disputed = np.zeros(len(order), bool)
        self.free_triples, self.baseline = NO_TRIPLES, ()
        self.is_pag = is_pag or any(CIRCLE in marks or marks == (ARROW, ARROW) for marks in ends.values())

    @classmethod
    def from_arrays(
        cls,
        names: Sequence[str],
        pairs: np.ndarray,
        marks: np.ndarray,
        *,
        assumed: np.ndarray | None = None,
        disputed: np.ndarray | None = None,
        free_triples: np.ndarray = NO_TRIPLES,
        baseline: Sequence[str] = (),
        is_pag: bool = False,
    ) -> Graph:
        """A graph from arrays that already keep the invariants above."""
        graph = cls.__new__(cls)
        graph.names, graph.pairs, graph.marks = tuple(names), pairs, marks
        graph.assumed = np.zeros(len(pairs), bool) if assumed is None else assumed
        graph.disputed = np.zeros(len(pairs), bool) if disputed is None else disputed
        graph.free_triples, graph.baseline, graph.is_pag = free_triples, tuple(baseline), is_pag
        return graph

    def with_baseline(self, baseline: Sequence[str]) -> Graph:
        """This graph with further nodes, after the others, that are parents of all of them."""
        if not baseline:
            return self
        size = len(self.names)
        added = np.indices((size, len(baseline))).reshape(2, -1).T + np.array([0, size])
        pairs = np.concatenate([self.pairs, added])
        order = np.argsort(pairs[:, 0], kind="stable")
        arrows = np.tile(np.array([ARROW, TAIL], np.int8), (len(added), 1))
        return Graph.from_arrays(
            (*self.names, *baseline),
            pairs[order],
            np.concatenate([self.marks, arrows])[order],
            assumed=np.concatenate([self.assumed, np.ones(len(added), bool)])[order],
            disputed=np.concatenate([self.disputed, np.zeros(len(added), bool)])[order],
            free_triples=self.free_triples,
            baseline=baseline,
            is_pag=self.is_pag,
        )

    def subgraph(self, names: Iterable[str]) -> Graph:
        """These nodes, in this graph's order, and the edges among them."""
        kept = np.zeros(len(self.names), bool)
        kept[[self.node(name) for name in names]] = True
        renumbered, inside = np.cumsum(kept) - 1, kept[self.pairs].all(axis=1)
        return Graph.from_arrays(
            [self.names[i] for i in np.flatnonzero(kept)],
            renumbered[self.pairs[inside]],
            self.marks[inside],
            assumed=self.assumed[inside],
            disputed=self.disputed[inside],
            free_triples=renumbered[self.free_triples[kept[self.free_triples].all(axis=1)]],
            baseline=[name for name in self.baseline if kept[self.index[name]]],
            is_pag=self.is_pag,
        )

    def without_baseline(self) -> Graph:
        return self.subgraph(set(self.names) - set(self.baseline)) if self.baseline else self

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def node(self, name: str) -> int:
        if not isinstance(name, str):
            raise InputError(f"{name!r} is not a name. Give one variable's name, as text.")
        if name not in self.index:
            raise InputError(f"“{name}” is not in the graph. Choose one of {quoted(self.names)}.")
        return self.index[name]

    def node_set(self, names: Iterable[str]) -> int:
        return sum({1 << self.node(name) for name in names})

    def named(self, nodes: int) -> tuple[str, ...]:
        return tuple(self.names[i] for i in members(nodes))

    def edges(self) -> list[Edge]:
        """Each edge in the order of `pairs`, written with its arrowhead on the right."""
        written = []
        for (i, j), (at_i, at_j) in zip(self.pairs.tolist(), self.marks.tolist(), strict=True):
            if (at_i == ARROW, at_i) > (at_j == ARROW, at_j):
                i, j, at_i, at_j = j, i, at_j, at_i
            written.append((self.names[i], f"{_LEFT[at_i]}-{_RIGHT[at_j]}", self.names[j]))
        return written

    def skeleton(self) -> set[frozenset[str]]:
        return {frozenset((self.names[i], self.names[j])) for i, j in self.pairs.tolist()}

    @cached_property
    def _by_marks(self) -> list[list[int]]:
        sets = [[0] * len(self.names) for _ in range(9)]
        for (i, j), (at_i, at_j) in zip(self.pairs.tolist(), self.marks.tolist(), strict=True):
            sets[3 * at_i + at_j][i] |= 1 << j
            sets[3 * at_j + at_i][j] |= 1 << i
        return sets

    def joined(self, near: Iterable[int], far: Iterable[int]) -> list[int]:
        """For each node, its neighbours over edges with one of these marks at its own and the far end."""
        far = tuple(far)
        kinds = [self._by_marks[3 * here + there] for here in near for there in far]
        return [sum(sets) for sets in zip(*kinds, strict=True)]

    @property
    def parents(self) -> list[int]:
        return self._by_marks[3 * ARROW + TAIL]

    @property
    def children(self) -> list[int]:
        return self._by_marks[3 * TAIL + ARROW]

    @property
    def siblings(self) -> list[int]:
        """Neighbours over undirected edges."""
        return self._by_marks[3 * TAIL + TAIL]

    @cached_property
    def neighbours(self) -> list[int]:
        return self.joined(range(3), range(3))

    def __eq__(self, other: object) -> bool:
        """The same nodes and edges, in any order."""
        return isinstance(other, Graph) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @cached_property
    def _content(self) -> tuple[frozenset[str], frozenset[Edge]]:
        symmetric = ("---", "<->", "o-o")
        edges = ((min(a, b), s, max(a, b)) if s in symmetric else (a, s, b) for a, s, b in self.edges())
        return frozenset(self.names), frozenset(edges)

    def __repr__(self) -> str:
        return f"Graph({len(self.names)} nodes, {len(self.pairs)} edges)"
