"""All that partial correlation needs to know about the rows, so that searches never touch them again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from equidag import progress
from equidag.data.encode import columns_of
from equidag.data.relations import EXACT
from equidag.independence.presence import NO_GAPS, Presence

CHUNK_CELLS = 1 << 19  # rows are read in pieces of this size, so that no copy of a large table is made


@dataclass(frozen=True, eq=False)
class Moments:
    """Correlations given the baseline, and which rows each test can count on."""

    correlation: np.ndarray  # over columns; NaN where it is not known
    start: np.ndarray  # node i owns the columns start[i]:start[i + 1]
    n: int  # the rows behind a typical pair
    complete: int  # rows that count for every test
    adjusted: int = 0  # baseline columns that were regressed out
    others: Presence = NO_GAPS  # the other rows, where they have a node and the whole baseline

    def rows_with(self, nodes: list[int]) -> int:
        return self.complete + self.others.rows_with(nodes)


def chunks(values: np.ndarray, rows: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """All rows, or those at the positions `rows`, a few at a time."""
    size = max(CHUNK_CELLS // values.shape[1], values.shape[1])
    for first in range(0, len(values if rows is None else rows), size):
        progress.report()
        yield values[first : first + size] if rows is None else values[rows[first : first + size]]


def scatter(values: np.ndarray, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The means, and the sums of products about them. A constant column gives exactly 0."""
    count, origin = len(values if rows is None else rows), values[slice(1) if rows is None else rows[:1]][0]
    total, products = np.zeros(len(origin)), None
    with np.errstate(invalid="ignore", over="ignore"):
        for chunk in chunks(values, rows):
            shifted = chunk - origin
            total += np.ones(len(shifted)) @ shifted
            if products is None:
                products = shifted.T @ shifted
            else:
                products += shifted.T @ shifted
    assert products is not None
    _centre(products, total / np.sqrt(count))
    return origin + total / count, products


@njit(cache=True, nogil=True)
def _centre(products: np.ndarray, total: np.ndarray) -> None:
    # In place, as below: with thousands of genes a temporary matrix would double the memory.
    for i in range(len(total)):
        for j in range(len(total)):
            products[i, j] -= total[i] * total[j]


@njit(cache=True, nogil=True, error_model="numpy")
def to_correlation(covariance: np.ndarray) -> np.ndarray:
    """Scales a matrix in place. A column without variance becomes NaN."""
    scale = np.empty(len(covariance))
    for i in range(len(scale)):
        scale[i] = 1 / np.sqrt(covariance[i, i]) if covariance[i, i] > 0 else np.nan
    for i in range(len(scale)):
        for j in range(len(scale)):
            covariance[i, j] *= scale[i] * scale[j]
    return covariance


def given_baseline(correlation: np.ndarray, start: np.ndarray, nodes: int) -> tuple[np.ndarray, int]:
    """Partial correlations of the first `nodes` variables given the rest, and the rank of the rest."""
    own = start[nodes]
    if own == len(correlation):
        return correlation, 0
    base = columns_of(start, range(nodes, len(start) - 1))
    base = base[np.isfinite(correlation[base, base])]  # a resample can lack a rare level
    spread, axes = np.linalg.eigh(correlation[np.ix_(base, base)])
    loadings = correlation[:own, base] @ (axes[:, spread > EXACT] / np.sqrt(spread[spread > EXACT]))
    partial = loadings @ loadings.T
    np.subtract(correlation[:own, :own], partial, out=partial)
    explained = np.flatnonzero(np.diagonal(partial) < EXACT)
    partial[explained, explained] = 0
    return to_correlation(partial), loadings.shape[1]
