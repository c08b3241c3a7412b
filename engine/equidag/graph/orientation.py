"""From a skeleton, known arrows and verdicts on its triples to a graph that is always usable.

Colliders are oriented together, and then Meek's rules take turns, as in pcalg and tpc. Where that gives a
valid graph, this is it. Otherwise each arrow from the data that is wanted both ways or lies on a directed
cycle is withdrawn, its edge is marked disputed, and no rule orients from it. Non-colliders that no acyclic
orientation can keep are set free.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from equidag.graph import orientation_kernel as kernel
from equidag.graph.graph import ARROW, TAIL, Graph
from equidag.graph.orientation_kernel import (
    BACKWARD,
    COLLIDER,
    DISPUTED,
    FORWARD,
    NON_COLLIDER,
    UNDIRECTED,
    Triples,
)

_MARKS = np.array([[TAIL, TAIL], [TAIL, ARROW], [ARROW, TAIL], [TAIL, TAIL]], np.int8)  # by direction

# {a} → {b} is the edge itself; {c} and {d} are the witnesses that the kernel records.
_SENTENCES = {
    kernel.NO_REASON: "Nothing in the data or your knowledge settles which way this edge points.",
    kernel.BY_COLLIDER: "The data suggest the collider {a} → {b} ← {c}: {a} and {c} look independent when "
    "{b} is not adjusted for.",
    kernel.BY_R1: "It follows from {c} → {a}: the other direction would make {a} a collider between {c} and "
    "{b}, which the data or your knowledge speak against (Meek's rule 1).",
    kernel.BY_R2: "It follows from {a} → {c} → {b}: the other direction would close a cycle (Meek's rule 2).",
    kernel.BY_R3: "It follows from {c} → {b} ← {d}: the other direction would force a cycle or a new "
    "collider at {a} (Meek's rule 3).",
    kernel.BY_R4: "It follows from {d} → {c} → {b}: the other direction would force a cycle or a new "
    "collider at {a} (Meek's rule 4).",
    kernel.BOTH_WAYS: "Its direction is disputed: some tests point it one way and some the other.",
    kernel.ON_CYCLE: "Its direction is disputed: the arrow that the tests suggest would close a cycle.",
}


@dataclass(frozen=True, eq=False)
class MeekReasons:
    """Why each edge points as it does."""

    graph: Graph
    causes: np.ndarray  # per edge: a code of the kernel's, and two witnesses

    def explain(self, edge: int, label: Callable[[str], str] = str) -> str | None:
        code, c, d = self.causes[edge].tolist()
        if code == kernel.BY_KNOWLEDGE:
            return None
        a, b = self.graph.pairs[edge, :: -1 if self.graph.marks[edge, 0] == ARROW else 1].tolist()
        named = {key: label(self.graph.names[node]) for key, node in zip("abcd", (a, b, c, d), strict=True)}
        return _SENTENCES[code].format(**named)


def unshielded_triples(size: int, pairs: np.ndarray) -> Triples:
    return Triples(*kernel.unshielded_triples(size, pairs))


def orient(
    names: Sequence[str],
    pairs: np.ndarray,
    known: np.ndarray,
    triples: Triples,
    verdicts: np.ndarray,
    assumed: np.ndarray | None = None,
) -> MeekReasons:
    """`known` holds each pair's direction by knowledge, and must be acyclic."""
    direction, causes, free = kernel.orient(len(names), pairs, known, triples, verdicts)
    graph = Graph.from_arrays(
        names,
        pairs,
        _MARKS[direction],
        assumed=assumed,
        disputed=direction == DISPUTED,
        free_triples=triples.nodes[free],
    )
    return MeekReasons(graph, causes)


def directions(graph: Graph) -> np.ndarray:
    heads = graph.marks == ARROW
    return np.select([heads[:, 1], heads[:, 0]], [FORWARD, BACKWARD], UNDIRECTED).astype(np.int8)


def _colliders(graph: Graph, triples: Triples) -> np.ndarray:
    end = (graph.pairs[triples.edges, 1] == triples.nodes[:, 1:2]).astype(np.int64)
    return (graph.marks[triples.edges, end] == ARROW).all(axis=1)


def cpdag(dag: Graph, known: np.ndarray | None = None) -> Graph:
    """What perfect tests reveal of a DAG, given the direction of the `known` edges (a mask)."""
    triples = unshielded_triples(len(dag.names), dag.pairs)
    verdicts = np.where(_colliders(dag, triples), COLLIDER, NON_COLLIDER).astype(np.int8)
    given = np.zeros(len(dag.pairs), np.int8) if known is None else directions(dag) * known
    return orient(dag.names, dag.pairs, given, triples, verdicts).graph
