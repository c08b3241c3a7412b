"""FCI's speed against the Python peers on 30 observed variables: python -m benchmarks.fci [--causal-learn].

causal-learn is much slower than andrey-core, so it runs only on request.
"""

import contextlib
import io
import sys
from collections.abc import Callable
from functools import partial

import andrey
import numpy as np
import pandas as pd

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.simulate.generators import erdos_renyi

ALPHA, OBSERVED, HIDDEN, SEEDS = 0.01, 30, 5, range(4)
WORKLOADS = [(2, 1_000), (3, 1_000), (3, 5_000), (4, 1_000)]  # expected degree, n


def workload(degree: int, n: int, seed: int) -> pd.DataFrame:
    size = OBSERVED + HIDDEN
    table = erdos_renyi(size, degree / (size - 1), seed).sample(n, seed)
    return table.drop(
        columns=np.random.default_rng(seed).choice(table.columns[: size // 2], HIDDEN, replace=False)
    )


def causal_learn(values: np.ndarray) -> None:
    from causallearn.search.ConstraintBased.FCI import fci

    with contextlib.redirect_stdout(io.StringIO()):
        fci(values, alpha=ALPHA, show_progress=False)


if __name__ == "__main__":
    peers: dict[str, Callable] = {"andrey-core": partial(andrey.fci, alpha=ALPHA, indep_test="fisherz")}
    if "--causal-learn" in sys.argv:
        peers["causal-learn"] = causal_learn
    rows = []
    for degree, n in WORKLOADS:
        tables = [workload(degree, n, seed) for seed in SEEDS]
        ours = np.array([cpu_seconds(partial(ed.discover, table, "fci", ALPHA), 0.2) for table in tables])
        capped = sum(bool(ed.discover(table, "fci", ALPHA).limits) for table in tables)
        row = {"degree": degree, "n": n, "Equidag, mean ms": 1e3 * ours.mean(), "runs at the budget": capped}
        for name, peer in peers.items():
            theirs = np.array([cpu_seconds(partial(peer, table.to_numpy()), 0.2) for table in tables])
            row[f"{name}: ratio of means"] = f"{theirs.mean() / ours.mean():.0f}×"
            row |= {
                f"{name}, mean ms": 1e3 * theirs.mean(),
                f"{name}: ratio, each graph": ", ".join(f"{r:.0f}×" for r in theirs / ours),
            }
        rows.append(row)
    print_table(rows)
