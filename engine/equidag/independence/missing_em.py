"""The covariance of incomplete rows by EM, which is consistent when values are missing at random."""

import numpy as np
from numba import njit

from equidag import progress
from equidag.independence.moments import scatter
from equidag.parallel import thread_map

TOLERANCE = 0.002  # of a correlation's standard error
MOST_ROUNDS = 200
WARM_START_ROWS = 20_000  # on a large table, the first rounds use only this many incomplete rows
PIECE = 10_000
RIDGE = 1e-9  # keeps the matrix invertible when columns are related


def em_moments(values: np.ndarray, incomplete: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means and covariance of normal data with gaps. `incomplete` marks the rows that have any."""
    rows, columns = values.shape
    sample = values[:: max(1, rows // WARM_START_ROWS)]
    seen = np.maximum((sample == sample).sum(axis=0), 1)
    centre = np.nansum(sample, axis=0) / seen
    scale = np.sqrt(np.nansum((sample - centre) ** 2, axis=0) / seen)
    scale[scale == 0] = 1

    # Sums of products of (1, standardised row). Complete rows add the same in every round.
    fixed = np.zeros((columns + 1, columns + 1))
    if whole := rows - int(incomplete.sum()):
        mean, products = scatter(values, np.flatnonzero(~incomplete))
        offset = np.append(1, (mean - centre) / scale)
        fixed = whole * np.outer(offset, offset)
        fixed[1:, 1:] += products / scale / scale[:, None]

    mean, covariance = np.zeros(columns), np.eye(columns)
    gappy = np.flatnonzero(incomplete)
    for used in (
        [gappy[:: len(gappy) // WARM_START_ROWS], gappy] if len(gappy) > 4 * WARM_START_ROWS else [gappy]
    ):
        pieces = np.array_split(used, -(-len(used) // PIECE))
        for round_ in range(MOST_ROUNDS):
            progress.report(text=f"Using the incomplete rows (round {round_ + 1})")
            precision = np.linalg.inv(covariance + RIDGE * np.eye(columns))

            def expected(
                piece: np.ndarray, mean: np.ndarray = mean, precision: np.ndarray = precision
            ) -> np.ndarray:
                return expected_products((values[piece] - centre) / scale, mean, precision)

            parts = thread_map(expected, pieces)
            sums = (fixed + sum(parts) * (len(gappy) / len(used))) / rows
            mean, before = sums[0, 1:].copy(), covariance
            covariance = sums[1:, 1:] - np.outer(mean, mean)
            if abs(covariance - before).max() < _tolerance(rows):
                break
    return centre + mean * scale, covariance * scale * scale[:, None]


def _tolerance(rows: int) -> float:
    return max(TOLERANCE / rows**0.5, 2e-5)


def expected_products(rows: np.ndarray, mean: np.ndarray, precision: np.ndarray) -> np.ndarray:
    filled = np.ones((len(rows), len(mean) + 1))
    filled[:, 1:] = rows
    uncertainty = fill_gaps(filled[:, 1:], mean, precision, np.empty((0, 0)))
    products = filled.T @ filled
    products[1:, 1:] += uncertainty
    return products


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def fill_gaps(rows: np.ndarray, mean: np.ndarray, precision: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Fills each gap with its conditional mean, or given standard normal `noise`, with a conditional draw.

    Returns the summed conditional covariance. Working from the precision matrix costs the cube of a row's
    gaps, and not of its observed values.
    """
    columns = len(mean)
    uncertainty = np.zeros((columns, columns))
    gaps, deviation, pull = np.empty(columns, np.int64), np.empty(columns), np.empty(columns)
    root, inverse = np.zeros((columns, columns)), np.zeros((columns, columns))
    for r in range(len(rows)):
        count = 0
        for j in range(columns):
            deviation[j] = rows[r, j] - mean[j]
            if np.isnan(deviation[j]):
                gaps[count], deviation[j] = j, 0.0
                count += 1
        # root is the Cholesky factor of the gaps' precision, and inverse its transposed inverse.
        for i in range(count):
            for j in range(i + 1):
                rest = precision[gaps[i], gaps[j]]
                for k in range(j):
                    rest -= root[i, k] * root[j, k]
                root[i, j] = rest * inverse[j, j] if j < i else np.sqrt(rest)
            inverse[i, i] = 1 / root[i, i]
            for j in range(i):
                rest = 0.0
                for k in range(j, i):
                    rest -= root[i, k] * inverse[j, k]
                inverse[j, i] = rest * inverse[i, i]
            rest = 0.0
            for j in range(columns):
                rest -= precision[gaps[i], j] * deviation[j]
            for k in range(i):
                rest -= root[i, k] * pull[k]
            pull[i] = rest * inverse[i, i]
        if len(noise):
            for i in range(count):
                pull[i] += noise[r, gaps[i]]
        for i in range(count):
            value = mean[gaps[i]]
            for k in range(i, count):
                value += inverse[i, k] * pull[k]
            rows[r, gaps[i]] = value
            for j in range(i + 1):
                shared = 0.0
                for k in range(i, count):
                    shared += inverse[i, k] * inverse[j, k]
                uncertainty[gaps[i], gaps[j]] += shared
    for i in range(columns):
        for j in range(i):
            uncertainty[j, i] = uncertainty[i, j]
    return uncertainty
