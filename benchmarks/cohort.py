"""tpc's simulated child cohort, with 34 mixed variables. The argument is the folder of its CSV files."""

import sys
import time
from pathlib import Path

import pandas as pd

import equidag as ed
from benchmarks.timing import print_table


def main(folder: Path) -> None:
    truth = set(map(frozenset, pd.read_csv(folder / "true_cohort_edges.csv").to_numpy()))
    rows = []
    for file in ("dat_cohort.csv", "dat_cohort_mis.csv"):
        table = ed.read_table(folder / file)
        waves = [[name for name in table if name.endswith(f"_t{wave}")] for wave in range(3)]
        knowledge = ed.Knowledge([["country", "sex"], ["fto", "birth_weight"], *waves])
        ed.discover(table, max_depth=0)
        for name, threshold in {
            "PC, α = 0.01": {"alpha": 0.01},
            "PC, α = 0.05": {"alpha": 0.05},
            "e-PC, C = 2": {"c": 2.0},
        }.items():
            start = time.perf_counter()
            found = ed.discover(table, knowledge=knowledge, **threshold).graph.skeleton()
            right = len(found & truth)
            rows.append(
                {
                    "file": file,
                    "method": name,
                    "wall, s": time.perf_counter() - start,
                    "edges": len(found),
                    "recall": right / len(truth),
                    "precision": right / len(found),
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
