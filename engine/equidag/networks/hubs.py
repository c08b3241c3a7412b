"""Reading a large graph a little at a time: degrees, hubs and one gene's surroundings."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from equidag.graph.graph import ARROW, Graph
from equidag.independence.correlation import PartialCorrelation
from equidag.search.discovery import Discovery, graph_of


def degrees(graph: Graph) -> np.ndarray:
    return np.bincount(graph.pairs.ravel(), minlength=len(graph.names))


def undirected(names: Sequence[str], pairs: np.ndarray) -> Graph:
    return Graph.from_arrays(names, pairs, np.zeros(pairs.shape, np.int8))


def hubs(found: Discovery | Graph) -> pd.DataFrame:
    """Every gene with the number of its edges of each kind, the best connected first."""
    graph = graph_of(found).without_baseline()
    size, heads, total = len(graph.names), graph.marks == ARROW, degrees(graph)
    inward = np.bincount(graph.pairs[heads], minlength=size)
    outward = np.bincount(graph.pairs[heads[:, ::-1]], minlength=size)
    table = pd.DataFrame(
        {
            "gene": graph.names,
            "neighbours": total,
            "arrows out": outward,
            "arrows in": inward,
            "undirected": total - inward - outward,
        }
    )
    return table.sort_values(["neighbours", "gene"], ascending=[False, True], ignore_index=True)


def surroundings(
    graphs: Sequence[Graph], gene: str, measure: PartialCorrelation, steps: int = 1, most: int = 50
) -> tuple[list[str], int]:
    """The gene and those within `steps` edges of it in any graph, and how many more there are than `most`.

    Nearer genes come first, and then those more strongly correlated with it.
    """
    centre, pairs = graphs[0].node(gene), np.concatenate([graph.pairs for graph in graphs])
    distance = np.full(len(graphs[0].names), steps + 1)
    distance[centre] = 0
    for step in range(steps):
        np.minimum.at(distance, pairs[distance[pairs[:, ::-1]] == step], step + 1)
    near = np.flatnonzero(distance <= steps)
    near = near[np.lexsort((-abs(_correlations(measure, centre, near)), distance[near]))]
    return [graphs[0].names[node] for node in near[:most]], max(len(near) - most, 0)


def _correlations(measure: PartialCorrelation, node: int, others: np.ndarray) -> np.ndarray:
    """NaN for categories with several dummies, which have no single correlation."""
    start = measure.moments.start
    single = np.diff(start) == 1
    values = measure.moments.correlation[start[node], start[others]]
    return np.where(single[node] & single[others], values, np.nan)


def neighbours(graph: Graph, gene: str, measure: PartialCorrelation) -> pd.DataFrame:
    """A gene's edges, the strongest first. A category with several dummies has no correlation."""
    node = graph.node(gene)
    edge, end = np.nonzero(graph.pairs == node)
    others = graph.pairs[edge, 1 - end]
    kinds = [graph.marks[edge, end] == ARROW, graph.marks[edge, 1 - end] == ARROW, graph.disputed[edge]]
    table = pd.DataFrame(
        {
            "neighbour": [graph.names[other] for other in others],
            "suggested as": np.select(kinds, ["cause", "effect", "disputed"], "either"),
            "correlation": _correlations(measure, node, others),
            "its neighbours": degrees(graph)[others],
        }
    )
    return table.sort_values("correlation", key=abs, ascending=False, ignore_index=True)


def shared_edges(a: np.ndarray, b: np.ndarray) -> int:
    """How many rows two arrays of distinct pairs have in common."""
    return len(np.intersect1d(a @ [1 << 32, 1], b @ [1 << 32, 1], assume_unique=True))


def comparison(graphs: Mapping[str, Graph], against: str) -> pd.DataFrame:
    """A row for each of several graphs on the same nodes."""
    return pd.DataFrame(
        {
            "method": name,
            "edges": len(graph.pairs),
            f"shared with {against}": shared_edges(graph.pairs, graphs[against].pairs),
            "most neighbours": degrees(graph).max(),
            "genes with no edge": (degrees(graph) == 0).sum(),
        }
        for name, graph in graphs.items()
    )
