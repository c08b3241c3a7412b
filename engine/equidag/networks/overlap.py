"""How many edges of a network are in a reference, such as known protein interactions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from equidag.data.columns import value_text
from equidag.errors import InputError, quoted
from equidag.graph.graph import Graph
from equidag.networks.hubs import shared_edges

ALPHAS = (0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05)  # the PenPC paper's


@dataclass(frozen=True, eq=False)
class Reference:
    pairs: np.ndarray  # distinct, among the network's nodes, the smaller first
    listed: int  # rows in the edge list
    density: float  # the share of all pairs of nodes that it holds


def reference_of(edges: pd.DataFrame, names: Sequence[str]) -> Reference:
    """From the two columns that name most nodes. Direction and case are ignored; a header is optional."""
    node = {name.casefold(): i for i, name in enumerate(names)} | {name: i for i, name in enumerate(names)}

    def nodes(heading: object) -> np.ndarray:
        at, values = pd.factorize(pd.concat([pd.Series([heading]), edges[heading].astype(object)]))
        texts = map(value_text, values)
        return np.array([*(node.get(text, node.get(text.casefold(), -1)) for text in texts), -1])[at]

    columns = sorted(map(nodes, edges.columns), key=lambda column: -len(np.unique(column[column >= 0])))
    pairs = np.sort(np.column_stack(columns[:2]), axis=1) if len(columns) > 1 else np.zeros((0, 2), int)
    pairs = np.unique(pairs[(pairs[:, 0] >= 0) & (pairs[:, 0] != pairs[:, 1])], axis=0)
    if not len(pairs):
        raise InputError(
            f"No row of the reference joins two of the genes, which have names such as {quoted(names[:2])}. "
            "Give it two columns with the same kind of name."
        )
    return Reference(pairs, len(edges), 2 * len(pairs) / (len(names) * (len(names) - 1)))


def overlap(
    sweeps: Mapping[str, Sequence[Graph]], reference: Reference, alphas: Sequence[float] = ALPHAS
) -> pd.DataFrame:
    """A row for each method and α. Chance is what as many edges between random pairs would share."""
    return pd.DataFrame(
        {
            "method": method,
            "α": alpha,
            "edges": len(graph.pairs),
            "in the reference": shared_edges(graph.pairs, reference.pairs),
            "by chance": len(graph.pairs) * reference.density,
        }
        for method, graphs in sweeps.items()
        for alpha, graph in zip(alphas, graphs, strict=True)
    )
