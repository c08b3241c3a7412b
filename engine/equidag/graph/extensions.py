"""The DAGs that a partly directed graph stands for, searched without listing them.

An extension keeps the arrows, has no cycle, and makes no collider at a firm triple. One exists exactly
if the nodes can be removed one by one, each having no child left and being the middle of no firm triple
that is left (Dor and Tarsi 1992). A removal never hinders another, so the greedy order decides.

A question such as "is there a DAG in which X reaches M and M reaches Y?" is a list of needs. Each need
bounds its answer by reachability and proposes arrows, and `find` branches on those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from equidag import progress
from equidag.errors import InputError
from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach, refuse_cycle, shortest_path, step

Arrow = tuple[int, int]
# Arrows that would help to meet the need: [] if it is met already, None if it cannot be.
Need = Callable[["Pdag"], list[Arrow] | None]

BRANCHES = 3_000  # for one question; dense graphs of 30 variables take a few dozen


class Unsettled(InputError):
    """A search ran out of branches."""

    def __init__(self) -> None:
        super().__init__(
            "The graph leaves too many directions open to settle this question. "
            "Put more variables in tiers, or use fewer variables."
        )


class Pdag:
    """Arrows and undirected edges as node sets. With no undirected edge it is a DAG."""

    def __init__(
        self, parents: list[int], children: list[int], neighbours: list[int], firm: list[dict[int, int]]
    ) -> None:
        self.parents, self.children, self.neighbours = parents, children, neighbours
        self.firm = firm  # firm[b][a]: the nodes c for which a → b ← c is ruled out

    @classmethod
    def of(cls, graph: Graph, relaxed: bool = False) -> Pdag:
        """With `relaxed`, any triple may be a collider."""
        parents, neighbours = graph.parents, graph.neighbours
        firm: list[dict[int, int]] = [{} for _ in parents]
        for middle, siblings in enumerate(() if relaxed else graph.siblings):
            inward = siblings | parents[middle]
            for a in members(siblings and inward):
                if apart := (inward if siblings >> a & 1 else siblings) & ~neighbours[a] & ~(1 << a):
                    firm[middle][a] = apart
        for a, middle, c in graph.free_triples.tolist():
            for one, other in ((a, c), (c, a)):
                if one in firm[middle]:
                    firm[middle][one] &= ~(1 << other)
        return cls(parents, graph.children, neighbours, firm)

    @cached_property
    def forward(self) -> list[int]:
        """Each node's possible children."""
        return [near & ~parents for near, parents in zip(self.neighbours, self.parents, strict=True)]

    @cached_property
    def backward(self) -> list[int]:
        return [near & ~children for near, children in zip(self.neighbours, self.children, strict=True)]

    def siblings(self, node: int) -> int:
        return self.neighbours[node] & ~self.parents[node] & ~self.children[node]

    def open_arrows(self, arrows: Iterable[Arrow]) -> list[Arrow]:
        """Those of these arrows that are not there yet."""
        return [(a, b) for a, b in arrows if not self.children[a] >> b & 1]

    @property
    def is_markov_class(self) -> bool:
        """Whether all extensions have the same unshielded colliders, and so the same independences."""
        for middle, inward in enumerate(self.backward):
            for a in members(self.siblings(middle)):
                if inward & ~self.neighbours[a] & ~(1 << a) & ~self.firm[middle].get(a, 0):
                    return False
        return True

    def oriented(self, arrows: Iterable[Arrow]) -> Pdag | None:
        """With these arrows and those that firm triples then force, or None on a direct clash."""
        parents, children, waiting = self.parents.copy(), self.children.copy(), list(arrows)
        for a, b in waiting:
            if parents[a] >> b & 1:
                return None
            if not parents[b] >> a & 1:
                parents[b] |= 1 << a
                children[a] |= 1 << b
                if forced := self.firm[b].get(a):
                    waiting += [(b, c) for c in members(forced)]
        return Pdag(parents, children, self.neighbours, self.firm)

    def propagated(self) -> Pdag | None:
        """With the arrows that the firm triples force already."""
        forced = [
            (middle, c)
            for middle, triples in enumerate(self.firm)
            for a, others in triples.items()
            if self.parents[middle] >> a & 1
            for c in members(others)
        ]
        return self.oriented(forced) if forced else self

    def with_parents(self, node: int, parents: int) -> Pdag | None:
        """With every edge of a node oriented, so that it has exactly these parents."""
        if parents & ~self.neighbours[node]:
            return None
        return self.oriented(
            (other, node) if parents >> other & 1 else (node, other)
            for other in members(self.neighbours[node])
        )

    def extension(self, nodes: int | None = None) -> Pdag | None:
        """One of the DAGs, or None. With `nodes`, a `component`, only its edges are oriented."""
        left = (1 << len(self.parents)) - 1 if nodes is None else nodes
        waiting = list(range(len(self.parents)) if nodes is None else members(nodes))
        parents, children = self.parents.copy(), self.children.copy()
        neighbours, firm = self.neighbours, self.firm
        while waiting:
            stuck = []
            for node in reversed(waiting):
                if children[node] & left or (
                    firm[node] and any(left >> a & 1 and left & c for a, c in firm[node].items())
                ):
                    stuck.append(node)
                    continue
                left ^= 1 << node
                parents[node] |= neighbours[node] & left
                children[node] |= neighbours[node] & ~parents[node]
            if len(stuck) == len(waiting):
                return None
            waiting = stuck
        return Pdag(parents, children, neighbours, firm)

    def component(self, node: int) -> int:
        """The nodes whose edges can constrain this one's: those that could lie on a cycle with it."""
        return reach(1 << node, self.forward) & reach(1 << node, self.backward)

    def orientations(self, edges: Sequence[Arrow], nodes: int | None = None) -> Iterator[Pdag]:
        """One DAG for each possible orientation of these edges. Each costs a polynomial time."""
        stack: list[tuple[Pdag | None, int]] = [(self, 0)]
        while stack:
            graph, done = stack.pop()
            if graph is None or (dag := graph.extension(nodes)) is None:
                continue
            yield dag
            # Every other orientation first departs from this DAG at one of the remaining edges.
            for at in range(done, len(edges)):
                a, b = edges[at]
                if graph.siblings(a) >> b & 1:
                    kept = (a, b) if dag.children[a] >> b & 1 else (b, a)
                    stack.append((graph.oriented([kept[::-1]]), at + 1))
                    graph = graph.oriented([kept])
                    assert graph is not None

    def dags(self) -> Iterator[Pdag]:
        nodes = range(len(self.parents))
        return self.orientations([(a, b) for a in nodes for b in members(self.siblings(a)) if a < b])

    def around(self, node: int) -> Iterator[int]:
        """The node's possible parent sets."""
        if not self.siblings(node):
            return iter([self.parents[node]])
        edges = [(node, other) for other in members(self.siblings(node))]
        return (dag.parents[node] for dag in self.orientations(edges, self.component(node)))

    def possible_ends(self, node: int) -> tuple[int, int]:
        """The nodes that are its parents in some extension, and those that are its children in some."""
        parents, children = self.parents[node], self.children[node]
        for other in members(self.siblings(node)):
            inward, outward = self.oriented([(other, node)]), self.oriented([(node, other)])
            parents |= bool(inward and inward.extension()) << other
            children |= bool(outward and outward.extension()) << other
        return parents, children

    def find(self, *needs: Need, branches: int = BRANCHES) -> Pdag | None:
        """A DAG that meets every need, or None if there is none."""
        stack: list[tuple[Pdag | None, Pdag | None]] = [(self, None)]  # with an extension that has failed
        for _ in range(branches):
            if not stack:
                return None
            graph, dag = stack.pop()
            if graph is None or (wishes := _wishes(graph, needs)) is None:
                continue
            if dag is None:
                if (dag := graph.extension()) is None:
                    continue
                if not wishes or _wishes(dag, needs) is not None:
                    return dag
            elif not wishes:
                return dag
            a, b = min(wishes, key=len)[0]  # the need with the least room fails first
            for tail, head in ((b, a), (a, b)):
                stack.append(
                    (graph.oriented([(tail, head)]), dag if dag.children[tail] >> head & 1 else None)
                )
            progress.report()
        raise Unsettled


def _wishes(graph: Pdag, needs: Sequence[Need]) -> list[list[Arrow]] | None:
    wishes = []
    for need in needs:
        if (arrows := need(graph)) is None:
            return None
        if arrows:
            wishes.append(arrows)
    return wishes


def leads(start: int, end: int, wanted: bool = True, avoiding: int = 0) -> Need:
    """The need that a directed path runs from `start` to `end`, or that none does."""

    def need(graph: Pdag) -> list[Arrow] | None:
        if reach(1 << start, graph.children, avoiding) >> end & 1:
            return [] if wanted else None
        # A path through an ancestor of its start, or a descendant of its end, would close a cycle.
        closed = reach(1 << start, graph.parents) | reach(step(1 << end, graph.children), graph.children)
        path = shortest_path(start, 1 << end, graph.forward, avoiding | closed)
        if not path:
            return None if wanted else []
        arrows = graph.open_arrows(pairwise(path))
        return arrows if wanted else [(b, a) for a, b in arrows]

    return need


def extendable(graph: Graph) -> Pdag:
    """The graph ready for searching. A cycle is refused; non-colliders that no DAG keeps are relaxed."""
    firm = Pdag.of(graph).propagated()
    if firm is not None and firm.extension() is not None:
        return firm
    refuse_cycle(graph)
    return Pdag.of(graph, relaxed=True)
