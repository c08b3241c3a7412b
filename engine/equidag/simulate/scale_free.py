"""The PenPC paper's designs: random and scale-free graphs, with every weight and noise variance 1."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from equidag.errors import refuse_other
from equidag.simulate.generators import LinearModel, Seed, erdos_renyi, node_names

Hubs = Literal["parents", "children"]


def unit_erdos_renyi(size: int, probability: float, seed: Seed = None) -> LinearModel:
    """Each pair is joined with the same probability. The paper uses 2/size to 10/size."""
    model = erdos_renyi(size, probability, seed)
    return replace(model, weights=np.ones(len(model.pairs)))


def barabasi_albert(size: int, edges: int = 1, hubs: Hubs = "parents", seed: Seed = None) -> LinearModel:
    """Each new node proposes `edges` edges to older ones, in proportion to their degree. Repeats merge.

    Old nodes become the hubs. The paper leaves the direction open: as parents they are regulators of many
    genes, and as children they are common effects.
    """
    refuse_other("hubs", hubs, get_args(Hubs))
    rng = np.random.default_rng(seed)
    ends = [0, 1][: 2 * (size > 1)]  # a node appears once for each of its edges
    for new in range(2, size):
        for old in sorted({ends[at] for at in rng.integers(len(ends), size=edges)}):
            ends += [old, new]
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    if hubs == "children":
        pairs = size - 1 - pairs[:, ::-1]
    return LinearModel(node_names(size), np.unique(pairs, axis=0), np.ones(len(pairs)))
