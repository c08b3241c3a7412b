"""How often one test errs, with categories and with 20% of values missing at random."""

import numpy as np
import pandas as pd

import equidag as ed
from benchmarks.timing import print_table
from equidag.independence.measure import Missing
from equidag.independence.rule import Rule

DELTA, ROWS = 0.15, 1000


def sample(rng: np.random.Generator, r: float, levels: int, gaps: bool) -> pd.DataFrame:
    """x and y have partial correlation r given s. Whether x, y and s are missing depends on w."""
    s, w, noise, x = rng.normal(size=(4, ROWS))
    column: np.ndarray = x + 0.6 * s
    if levels:
        codes = rng.integers(levels, size=ROWS)
        x, column = (codes - (levels - 1) / 2) / np.sqrt((levels**2 - 1) / 12), codes.astype(str)
    table = pd.DataFrame({"x": column, "y": r * x + np.sqrt(1 - r**2) * noise + 0.6 * s, "s": s, "w": w + s})
    if gaps:
        chance = np.where(table.w > 0, 0.3, 0.1)
        table[["x", "y", "s"]] = table[["x", "y", "s"]].mask(rng.random((ROWS, 3)) < chance[:, None])
    return table


def error_rates(levels: int, missing: Missing | None, trials: int, seed: int = 0) -> tuple[float, float]:
    """The shares of true nulls that PC's test rejects, and of pairs at the margin that e-PC's test drops."""
    rng, shares = np.random.default_rng(seed), []
    for r, rule in ((0.0, Rule(0.05)), (DELTA, Rule(delta=DELTA))):
        tables = (sample(rng, r, levels, missing is not None) for _ in range(trials))
        measures = (ed.measure_of(table, missing=missing or "em") for table in tables)
        shares.append(
            np.mean([each.separates(rule, 0, 1, each.association(0, 1, (2,))) for each in measures])
        )
    return float(1 - shares[0]), float(shares[1])


def main() -> None:
    rows = []
    ways: dict[Missing | None, int] = {
        None: 2000,
        "em": 1000,
        "complete": 500,
        "testwise": 500,
        "pairwise": 500,
        "impute": 200,
    }
    for missing, trials in ways.items():
        for levels in (0, 4, 20) if missing in (None, "em") else (0, 4):
            rejected, dropped = error_rates(levels, missing, trials)
            rows.append(
                {
                    "gaps": missing or "none",
                    "x": f"{levels} levels" if levels else "continuous",
                    "trials": trials,
                    "null rejected": rejected,
                    "dropped at δ": dropped,
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main()
