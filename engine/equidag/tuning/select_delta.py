"""The e-PC paper's choice of δ: the first value past which skeletons stop being nested."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from equidag.errors import InputError
from equidag.search.discover import NO_KNOWLEDGE, measure_for
from equidag.search.pc import pc_skeleton
from equidag.tuning.resample import Resampler, map_runs

GRID = tuple(np.linspace(1.5, 2.5, 10).tolist())
FRACTION, NESTED = 0.9, 0.9


@dataclass(frozen=True, eq=False)
class DeltaChoice:
    c: float
    delta: float | None  # None where each pair has its own margin, C standard errors
    curve: pd.DataFrame  # a row per grid point: c, delta, nested (NaN for the last), edges
    subsamples: int
    threshold: float = NESTED


def select_delta(
    table: pd.DataFrame, seed: int = 0, cs: Sequence[float] = GRID, subsamples: int = 100, **options: Any
) -> DeltaChoice:
    """The first C at which the next skeleton lies inside this one in at most 90% of subsamples, or the last.

    `options` are those of `discover`. A subsample holds C fixed, and not δ.
    """
    cs = sorted(cs)
    if len(cs) < 2:
        raise InputError("Give at least two values of C to choose from.")
    options |= {"seed": seed}
    measure = measure_for(table, options)
    resampler = Resampler(table, measure, options)
    nested, edges = np.mean(
        map_runs(partial(_nesting, resampler, cs, seed), subsamples, "Choosing δ"), axis=0
    )
    deltas = [measure.equivalence_rule(c, options.get("alpha", 0.05)).delta for c in cs]
    chosen = next((i for i, share in enumerate(nested) if share <= NESTED), len(cs) - 1)
    curve = pd.DataFrame({"c": cs, "delta": np.array(deltas, float), "nested": nested, "edges": edges})
    return DeltaChoice(cs[chosen], deltas[chosen], curve, subsamples)


def _nesting(resampler: Resampler, cs: Sequence[float], seed: int, runs: range) -> list[np.ndarray]:
    """For each subsample and C: whether the next skeleton lies inside this one, and this one's size."""
    options, size, results = resampler.options, len(resampler.table), []
    for run in runs:
        measure = resampler.measure(
            np.random.default_rng([seed, run]).permutation(size)[: int(FRACTION * size)]
        )
        skeletons = []
        for c in cs:
            rule = measure.equivalence_rule(c, options.get("alpha", 0.05))
            found = pc_skeleton(
                measure, rule, options.get("knowledge") or NO_KNOWLEDGE, options.get("max_depth")
            )
            skeletons.append(set((found.edges @ [found.size, 1]).tolist()))
        nested = [after <= this for this, after in pairwise(skeletons)]
        results.append(np.array([[*nested, np.nan], [*map(len, skeletons)]]))
    return results
