"""What the user's knowledge implies by itself, before any data are seen."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach
from equidag.knowledge import Knowledge


def knowledge_graph(knowledge: Knowledge, names: Sequence[str], exposure: str) -> Graph:
    """The graph that keeps every edge that the knowledge allows, and takes no direction from data.

    Forbidding a → b does not put b first, so such an edge is left out unless it touches the exposure.
    """
    required, edges = set(knowledge.required), []
    free = [name for name in names if name not in knowledge.baseline]
    for a, b in combinations(free, 2):
        ways = [(cause, effect) for cause, effect in ((a, b), (b, a)) if knowledge.allows(cause, effect)]
        if len(ways) == 2:
            edges.append((a, "---", b))
        elif ways and (ways[0] in required or knowledge.is_earlier(*ways[0])):
            edges.append((ways[0][0], "-->", ways[0][1]))
    ordered = Graph(free, edges)
    x = ordered.node(exposure)
    before, after = reach(1 << x, ordered.parents), reach(1 << x, ordered.children)
    for node in members((1 << len(free)) - 1 & ~ordered.neighbours[x] & ~(1 << x)):
        if knowledge.allows(free[node], exposure) and not after >> node & 1:
            edges.append((free[node], "-->", exposure))
        elif knowledge.allows(exposure, free[node]) and not before >> node & 1:
            edges.append((exposure, "-->", free[node]))
    graph = Graph(free, edges)
    if _has_cycle_through(graph, x):
        graph = Graph(free, [*ordered.edges(), *(edge for edge in edges if edge[1:] == ("-->", exposure))])
    near = graph.neighbours
    triples = [
        (a, middle, c)
        for middle in range(len(free))
        for a in members(near[middle])
        for c in members(near[middle] & ~near[a] & -(2 << a))
    ]
    free_triples = np.array(triples, np.int64).reshape(-1, 3)
    graph = Graph.from_arrays(free, graph.pairs, graph.marks, free_triples=free_triples)
    return graph.with_baseline([name for name in names if name in knowledge.baseline])


def _has_cycle_through(graph: Graph, node: int) -> bool:
    return bool(reach(1 << node, graph.children) & graph.parents[node])


def _ordered_by(knowledge: Knowledge, names: Iterable[str], exposure: str, later: bool) -> tuple[str, ...]:
    known = Graph(
        list(dict.fromkeys([exposure, *knowledge.names])), [(a, "-->", b) for a, b in knowledge.required]
    )
    steps = list(known.children if later else known.parents)
    for node, a in enumerate(known.names):
        steps[node] |= known.node_set(
            b for b in known.names if (knowledge.is_earlier(a, b) if later else knowledge.is_earlier(b, a))
        )
    reached = set(known.named(reach(1, steps) & ~1))
    return tuple(name for name in names if name in reached)


def known_later(knowledge: Knowledge, names: Iterable[str], exposure: str) -> tuple[str, ...]:
    """The variables that tiers and required arrows put after the exposure."""
    return _ordered_by(knowledge, names, exposure, True)


def known_earlier(knowledge: Knowledge, names: Iterable[str], exposure: str) -> tuple[str, ...]:
    return _ordered_by(knowledge, names, exposure, False)
