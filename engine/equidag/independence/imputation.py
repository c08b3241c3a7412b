"""Multiple imputation from a joint normal model, fitted by EM to a new bootstrap sample each time."""

from functools import partial

import numpy as np
import pandas as pd

from equidag.data.encode import Encoded, encode
from equidag.independence.missing_em import RIDGE, em_moments, fill_gaps
from equidag.independence.moments import scatter
from equidag.parallel import thread_map

IMPUTATIONS = 20
_NO_NOISE = np.empty((0, 0))


def imputations(table: pd.DataFrame, count: int = IMPUTATIONS, seed: int = 0) -> list[pd.DataFrame]:
    """Copies of the table with every gap filled by a random draw that has the column's type."""
    gappy = table.columns[table.isna().any()]
    if gappy.empty:
        return [table] * count
    # Draws follow the sorted names and the order in which levels appear, so coding and order are immaterial.
    ordered = table[sorted(table.columns, key=str)]
    impute = partial(_impute, ordered, encode(ordered))
    filled = thread_map(impute, np.random.SeedSequence(seed).spawn(count), "Imputing missing values")
    return [one[table.columns] for one in filled]


def _impute(table: pd.DataFrame, encoded: Encoded, seed: np.random.SeedSequence) -> pd.DataFrame:
    rng, values = np.random.default_rng(seed), encoded.values
    resample = values[rng.integers(len(values), size=len(values))]
    if (incomplete := np.isnan(resample).any(axis=1)).any():
        mean, covariance = em_moments(resample, incomplete)
    else:
        mean, products = scatter(resample)
        covariance = products / len(resample)
    variance = np.diagonal(covariance)
    precision = np.linalg.inv(covariance + RIDGE * np.diag(np.where(variance > 0, variance, 1)))
    drawn = np.array(values, order="C")
    fill_gaps(drawn, mean, precision, rng.standard_normal(values.shape))

    filled = table.copy()
    for node, (name, column) in enumerate(table.items()):
        gaps, block = column.isna().to_numpy(), slice(*encoded.start[node : node + 2])
        if not gaps.any():
            continue
        seen, first = np.unique(values[~gaps, block], axis=0, return_index=True)
        levels = column[~gaps].iloc[first].to_numpy()
        if len(seen) == seen.shape[1] + 1:
            # A binary or unordered variable: its conditional mean gives each level's chance.
            rows = drawn[gaps]
            rows[:, block] = np.nan
            fill_gaps(rows, mean, precision, _NO_NOISE)
            chances = np.linalg.solve(
                np.vstack([seen.T, np.ones(len(seen))]), np.vstack([rows[:, block].T, np.ones(len(rows))])
            )
            cumulative = chances.clip(0).cumsum(axis=0)
            picked = (cumulative < rng.random(len(rows)) * cumulative[-1]).sum(axis=0)
        elif (seen == seen.round()).all():  # counts and ordered levels: the nearest value that occurs
            picked = np.searchsorted((seen[1:, 0] + seen[:-1, 0]) / 2, drawn[gaps, block.start])
        else:
            filled.loc[gaps, name] = drawn[gaps, block.start].astype(levels.dtype)
            continue
        drawn[gaps, block] = seen[picked]
        filled.loc[gaps, name] = levels[picked]
    return filled
