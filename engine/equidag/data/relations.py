"""Columns that determine one another."""

import numpy as np
from scipy.linalg import lapack

# The share of a column's variance that the others leave unexplained.
EXACT, NEAR = 1e-10, 1e-3


def related_columns(correlation: np.ndarray, tolerance: float = EXACT, most: int = 10) -> list[list[int]]:
    """Up to `most` groups of columns, in each of which one is a linear function of the rest."""
    kept, groups = np.arange(len(correlation)), list[list[int]]()
    while len(groups) < most:
        factor, failed = lapack.dpotrf(correlation, lower=True)
        pivots = np.diagonal(factor)[: failed - 1 if failed else None] ** 2
        small = np.flatnonzero(pivots < tolerance)
        if not failed and not len(small):
            break
        last = small[0] if len(small) else failed - 1
        weights = np.linalg.solve(correlation[:last, :last], correlation[:last, last])
        groups.append([*kept[:last][weights**2 > 10 * tolerance].tolist(), int(kept[last])])
        kept, correlation = np.delete(kept, last), np.delete(np.delete(correlation, last, 0), last, 1)
    return groups
