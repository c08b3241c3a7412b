"""Variables that say the same thing, and variables that never meet."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from equidag.data.covariance import Covariance
from equidag.data.encode import encode
from equidag.data.relations import EXACT, NEAR, related_columns

SAMPLE = 50_000  # rows that suggest the related groups, each of which is then judged on all rows
MOST_RELATED = 2000  # variables among which relations are sought


def related_variables(data: pd.DataFrame | Covariance) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Groups in which one variable is a linear function of the rest, and whether it is exactly so."""
    if isinstance(data, Covariance):
        if data.n > len(data.names):
            scale = np.sqrt(np.diag(data.matrix))
            correlation = data.matrix / scale / scale[:, None]
            for group in related_columns(correlation, NEAR):
                exact = bool(related_columns(correlation[np.ix_(group, group)], EXACT, 1))
                yield tuple(data.names[i] for i in group), exact
        return
    if data.shape[1] > MOST_RELATED:
        return
    sample = data.iloc[:: len(data) // SAMPLE + 1]
    # The variables with most gaps are left out, as far as is needed to keep enough complete rows.
    fullest = sample.count().sort_values(ascending=False, kind="stable").index
    complete = np.logical_and.accumulate(sample[fullest].notna().to_numpy(), axis=1).sum(axis=0)
    enough = set(fullest[complete > np.minimum(2 * np.arange(1, len(fullest) + 1) + 5, len(sample) - 1)])
    for names in dict.fromkeys(_groups(sample[[name for name in data if name in enough]], NEAR)):
        rows = data[list(names)]
        if exact_groups := _groups(rows, EXACT):
            yield exact_groups[0], True
        elif len(sample) > 2 * len(enough) and _groups(rows, NEAR):  # with fewer rows, chance comes close
            yield names, False


def never_together(table: pd.DataFrame) -> dict[str, list[str]]:
    """Each pair that shares no row, listed once, under the variable with fewer values."""
    counts = table.count()
    names = counts[counts + counts.min() <= len(table)].sort_values(kind="stable").index
    bits = [np.packbits(table[name].notna().to_numpy()) for name in names]
    apart = {
        name: [
            other
            for other, rows in zip(names[at + 1 :], bits[at + 1 :], strict=True)
            if not (rows & bits[at]).any()
        ]
        for at, name in enumerate(names[:200])
    }
    return {name: others for name, others in apart.items() if others}


def _groups(table: pd.DataFrame, tolerance: float) -> list[tuple[str, ...]]:
    table = table.dropna()
    if table.shape[1] < 2 or len(table) <= table.shape[1]:
        return []
    encoded = encode(table)
    varying = np.flatnonzero(np.ptp(encoded.values, axis=0))
    if not 1 < len(varying) < len(table):
        return []
    correlation = np.corrcoef(encoded.values[:, varying], rowvar=False)
    return [tuple(encoded.owners(varying[group])) for group in related_columns(correlation, tolerance)]
