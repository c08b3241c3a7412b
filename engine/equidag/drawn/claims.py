"""The independence that each missing edge of a graph claims."""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

from equidag.errors import InputError
from equidag.graph.extensions import Pdag
from equidag.graph.graph import Graph
from equidag.graph.reach import connected, reach, refuse_cycle, step

Pair = tuple[str, str]
Claim = tuple[str, str, tuple[str, ...]]  # two nodes, and measured ones that d-separate them


class Claims(NamedTuple):
    testable: list[Claim]
    no_claim: list[Pair]  # no measured set separates them
    undecided: list[Pair]  # which set does may depend on the directions of undirected edges


def implied_independences(graph: Graph, latent: Collection[str] = ()) -> Claims:
    """Sorts the measured pairs that have no edge."""
    if graph.is_pag:
        raise InputError("Only a DAG can be checked. Draw each hidden common cause as an unmeasured node.")
    refuse_cycle(graph)
    names, hidden, dag = graph.names, graph.node_set(latent), _representative(graph)
    forward = Pdag.of(graph, relaxed=True).forward
    claims = Claims([], [], [])
    for a, b in combinations((node for node in range(len(names)) if not hidden >> node & 1), 2):
        if graph.neighbours[a] >> b & 1:
            continue
        given = _in_dag(dag, a, b, hidden) if dag else _in_any_orientation(graph, forward, a, b, hidden)
        if given is not None:
            claims.testable.append((names[a], names[b], graph.named(given)))
        else:
            (claims.no_claim if dag else claims.undecided).append((names[a], names[b]))
    return claims


def _representative(graph: Graph) -> Graph | None:
    """A DAG that makes no new collider, if the graph stands for just those. They all claim the same."""
    if len(graph.free_triples) or (dag := Pdag.of(graph).extension()) is None:
        return None
    families = zip(graph.names, map(graph.named, dag.parents), strict=True)
    return Graph(graph.names, [(parent, "-->", name) for name, parents in families for parent in parents])


def _in_dag(dag: Graph, a: int, b: int, hidden: int) -> int | None:
    """The parents of the two (Shipley 2000), with a latent parent replaced by its own.

    If that leaves a path open, all their measured ancestors are tried, which separate if any set does.
    """
    pair = 1 << a | 1 << b
    nearest = step(reach(pair, dag.parents, ~hidden), dag.parents)
    candidates = (nodes & ~hidden & ~pair for nodes in (nearest, reach(pair, dag.parents)))
    return next((nodes for nodes in candidates if not connected(dag, 1 << a, nodes) >> b & 1), None)


def _in_any_orientation(graph: Graph, forward: list[int], a: int, b: int, hidden: int) -> int | None:
    """A node's parents, known if all its edges are directed, separate it from all but its descendants."""
    known = [node for node in (a, b) if not graph.siblings[node] and not graph.parents[node] & hidden]
    if len(known) == 2:
        return graph.parents[a] | graph.parents[b]
    if known and not reach(1 << known[0], forward) >> (a + b - known[0]) & 1:
        return graph.parents[known[0]]
    return None
