"""How near a graph, or a range of estimates, comes to the truth. A share of nothing is NaN."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equidag.graph.graph import ARROW, Graph
from equidag.graph.orientation import cpdag


class GraphScores(NamedTuple):
    edges: int
    precision: float  # of the edges found, the share that are true
    recall: float  # of the true edges, the share that are found: the true positive rate
    false_positive_rate: float  # of the pairs with no true edge, the share that are joined
    hamming: int  # edges missing, plus edges extra
    arrowhead_precision: float  # of the arrowheads found, the share that the true DAG has
    arrowhead_recall: float  # of the arrowheads that perfect tests would give, the share that are found
    structural_hamming: int  # `hamming`, plus edges marked otherwise than perfect tests would


class RangeScores(NamedTuple):
    """Their means over trials are Int-MSE and width. A wide range buys a small error, so report both."""

    interval_error: float  # the squared distance from the target to the range, 0 inside it
    width: float


def score_graph(found: Graph, dag: Graph, knowable: Graph | None = None) -> GraphScores:
    """`knowable` is what perfect tests would give with the same knowledge; by default, the DAG's CPDAG."""
    edges, heads = _keys(found, dag)
    true_edges, true_heads = _keys(dag, dag)
    knowable_heads = _keys(knowable or cpdag(dag), dag)[1]
    size, shared = len(dag.names), edges & true_edges
    marked_otherwise = {min(ends, ends[::-1]) for ends in heads ^ knowable_heads} & shared
    return GraphScores(
        len(edges),
        _share(len(shared), len(edges)),
        _share(len(shared), len(true_edges)),
        _share(len(edges - true_edges), size * (size - 1) // 2 - len(true_edges)),
        len(edges ^ true_edges),
        _share(len(heads & true_heads), len(heads)),
        _share(len(heads & knowable_heads), len(knowable_heads)),
        len(edges ^ true_edges) + len(marked_otherwise),
    )


def score_range(estimates: Sequence[float] | np.ndarray, target: float) -> RangeScores:
    """As in Malinsky and Spirtes (2017)."""
    if not len(estimates):
        return RangeScores(np.nan, np.nan)
    low, high = float(np.min(estimates)), float(np.max(estimates))
    return RangeScores(max(low - target, target - high, 0.0) ** 2, high - low)


def _keys(graph: Graph, like: Graph) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """The edges, and each (from, to) that ends in an arrowhead, in the other graph's numbering."""
    pairs = (
        graph.pairs if graph.names == like.names else np.array(list(map(like.node, graph.names)))[graph.pairs]
    )
    heads = np.concatenate([pairs[graph.marks[:, 1] == ARROW], pairs[graph.marks[:, 0] == ARROW, ::-1]])
    return set(map(tuple, np.sort(pairs).tolist())), set(map(tuple, heads.tolist()))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan
