"""How often a simulation's true DAG is contradicted, at a stated rate of 5%, and a wrong one is caught."""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from equidag.drawn.check import CONTRADICTED, check_dag
from equidag.graph.graph import Graph
from equidag.simulate.generators import LinearModel, dense

Sampler = Callable[[LinearModel, int, np.random.Generator], pd.DataFrame]

DATA: dict[str, Sampler] = {
    "normal": lambda model, n, rng: model.sample(n, rng),
    "exponential noise": lambda model, n, rng: model.sample(n, rng, "exponential"),
    "10% of cells missing": lambda model, n, rng: model.sample(n, rng).mask(rng.random((n, 10)) < 0.1),
    "two latent nodes": lambda model, n, rng: model.sample(n, rng).drop(columns=["X1", "X4"]),
}


def rates(kind: str, n: int, trials: int, rng: np.random.Generator) -> dict[str, object]:
    contradicted = np.zeros(2)
    for _ in range(trials):
        model = dense(10, 3, rng)
        table, arrows = DATA[kind](model, n, rng), model.dag.edges()
        latent = set(model.names) - set(table.columns)
        left_out = rng.integers(len(arrows))
        graphs = model.dag, Graph(model.names, arrows[:left_out] + arrows[left_out + 1 :])
        contradicted += [check_dag(graph, table, latent=latent).count(CONTRADICTED) > 0 for graph in graphs]
    true, wrong = contradicted / trials
    return {
        "data": kind,
        "n": n,
        "true DAG": true,
        "SE": (true * (1 - true) / trials) ** 0.5,
        "one arrow left out": wrong,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2027)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    print_table([rates(kind, n, given.trials, rng) for kind in DATA for n in (200, 2000)])


if __name__ == "__main__":
    main()
