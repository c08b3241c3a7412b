"""PC and the sweep against andrey-core, in CPU time and in the same run."""

import statistics
import timeit
from functools import partial
from itertools import product

import andrey
import numpy as np
import pandas as pd

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.simulate.generators import dense, erdos_renyi

SEED = 20
WORKLOADS = {  # the model, rows and α
    "dense": (dense(30, 7, SEED), 5000, 0.05),
    "medium": (erdos_renyi(100, 4 / 99, SEED), 1000, 0.01),
    "wide": (erdos_renyi(1000, 2 / 999, SEED), 300, 0.01),
}


def peer(table: pd.DataFrame, alpha: float) -> partial:
    return partial(andrey.pc, table.to_numpy(), alpha=alpha, indep_test="fisherz")


def peer_skeleton(table: pd.DataFrame, alpha: float) -> set[frozenset[str]]:
    marks = peer(table, alpha)().structure.to_numpy()
    return {frozenset(table.columns[pair]) for pair in np.argwhere(marks)}


def main() -> None:
    rows: list[dict[str, object]] = []
    for name, (model, n, alpha) in WORKLOADS.items():
        table = model.sample(n, SEED)
        theirs = cpu_seconds(peer(table, alpha), 2)
        row = {"workload": f"{name} ({table.shape[1]:,} × {n:,})", "andrey-core, ms": 1000 * theirs}
        for rule in ("single", "majority"):
            ours = cpu_seconds(partial(ed.discover, table, alpha=alpha, colliders=rule))
            row[f"{rule} colliders"] = f"{1000 * ours:.2f} ms, {theirs / ours:.0f}×"
        rows.append(
            row
            | {
                "same skeleton": ed.discover(table, alpha=alpha).graph.skeleton()
                == peer_skeleton(table, alpha)
            }
        )
    print_table(rows)

    grids = {
        "α from 0.01 to 0.99": {"alphas": np.linspace(0.01, 0.99, 100)},
        "C from 1.66 to 4": {"cs": np.linspace(1.66, 4, 100)},
    }
    rows = []
    for (size, degree, n), (name, grid) in product([(20, 7, 1000), (20, 14, 5000)], grids.items()):
        table = dense(size, degree, SEED).sample(n, SEED)
        theirs = 100 * cpu_seconds(peer(table, 0.5), 2)
        work = partial(ed.sweep, table, **grid)
        cpu, wall = cpu_seconds(work), statistics.median(timeit.repeat(work, number=1, repeat=15))
        rows.append(
            {
                "100 steps": f"{size} × {n:,}, degree {degree}, {name}",
                "100 peer runs, s": theirs,
                "sweep, wall": f"{wall:.3f} s, {theirs / wall:.0f}×",
                "sweep, CPU": f"{cpu:.3f} s, {theirs / cpu:.0f}×",
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
