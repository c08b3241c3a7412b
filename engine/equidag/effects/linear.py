"""Least squares: many sets at once with HC3 errors, one set under a sampling design, or from a covariance.

statsmodels shares no work between sets, and a loop over it is 40 times as slow. The tests compare the two.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numba import njit

from equidag import progress
from equidag.data.covariance import Covariance
from equidag.effects.fit import CONSTANT_OUTCOME, NO_INTERVAL, NO_VARIATION, TOO_FEW_ROWS, Fit, FitFailure
from equidag.effects.sample import ALIASED, Sample

CELLS_PER_CALL = 10**8  # rows × columns × sets, so that progress is reported often enough


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _fit_sorted(
    values: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    flat: np.ndarray,
    ends: np.ndarray,
    deepest: int,
    result: np.ndarray,
) -> None:
    """Fills in the slope, its HC3 error and the rank for each set of centred columns.

    Sets come in lexicographic order, so that each shares most of its Gram-Schmidt basis with the last.
    """
    n = len(y)
    basis, along = np.empty((deepest, n)), np.empty((deepest, 3))  # along: x, y, and 1 unless aliased
    built = np.empty(deepest + 1)  # the column behind each vector of the basis
    built[0] = -1
    u, v, leverage = np.empty(n), np.empty(n), np.empty(n)
    for at in range(len(result)):
        spread = 0.0
        for i in range(n):
            u[i], v[i], leverage[i] = x[i], y[i], 1 / n
            spread += x[i] * x[i]
        rank = 2.0
        for depth in range(ends[at + 1] - ends[at]):
            column, q = flat[ends[at] + depth], basis[depth]
            if built[depth] != column:
                built[depth], built[depth + 1] = column, -1
                before = after = on_x = on_y = 0.0
                source = values[column]
                for i in range(n):
                    q[i] = source[i]
                    before += source[i] * source[i]
                for earlier in range(depth):
                    other, overlap = basis[earlier], 0.0
                    for i in range(n):
                        overlap += other[i] * q[i]
                    for i in range(n):
                        q[i] -= overlap * other[i]
                for i in range(n):
                    after += q[i] * q[i]
                scale = 1 / np.sqrt(after) if after > ALIASED**2 * before else 0.0
                for i in range(n):
                    q[i] *= scale
                    on_x += q[i] * x[i]
                    on_y += q[i] * y[i]
                along[depth, 0], along[depth, 1], along[depth, 2] = on_x, on_y, scale > 0
            on_x, on_y = along[depth, 0], along[depth, 1]
            rank += along[depth, 2]
            for i in range(n):
                u[i] -= on_x * q[i]
                v[i] -= on_y * q[i]
                leverage[i] += q[i] * q[i]
        uu = uv = meat = alone = 0.0
        for i in range(n):
            uu += u[i] * u[i]
            uv += u[i] * v[i]
        result[at, 2] = rank
        if uu <= ALIASED**2 * spread:
            continue
        slope, inverse = uv / uu, 1 / uu
        for i in range(n):
            share = u[i] * u[i] * inverse
            room = 1 - leverage[i] - share
            meat += share * ((v[i] - slope * u[i]) / max(room, 1e-8)) ** 2
            alone += share if room < 1e-8 else 0.0  # a row that is fitted exactly shows no error
        result[at, 0], result[at, 1] = slope, np.sqrt(meat * inverse) if alone < 1e-8 else np.nan


def _centred(values: np.ndarray) -> np.ndarray:
    """Each row less its mean, and exactly zero if it is constant."""
    shifted = values - values[:, :1]
    return shifted - shifted.mean(axis=1, keepdims=True)


def _fit_on(sample: Sample, rows: np.ndarray, sets: list[list[int]]) -> list[Fit]:
    n, contrasts = len(rows), sample.x.shape[1]
    by_contrast = np.full((contrasts, len(sets), 3), np.nan)
    results = by_contrast.swapaxes(0, 1)
    if n < 4 or np.ptp(sample.y[rows]) == 0:
        blank = results[0, :, :1]
        return [Fit(blank, blank, np.nan, n, TOO_FEW_ROWS if n < 4 else CONSTANT_OUTCOME)] * len(sets)
    used = sorted(set().union(*sets))
    place = {column: at for at, column in enumerate(used)}
    sets = [[place[column] for column in columns] for columns in sets]
    values = _centred(np.vstack([sample.values[used], sample.x.T, sample.y]).take(rows, axis=1))
    exposures = list(range(len(used), len(values) - 1))
    batch = max(1, CELLS_PER_CALL // (n * len(values)))
    for contrast, column in enumerate(exposures):
        others = [other for other in exposures if other != column]
        for start in range(0, len(sets), batch):
            progress.report()
            some = sets[start : start + batch]
            flat = np.array([at for columns in some for at in others + columns], np.int64)
            ends = np.cumsum([0, *(len(others) + len(columns) for columns in some)], dtype=np.int64)
            into = by_contrast[contrast, start : start + batch]
            _fit_sorted(values, values[column], values[-1], flat, ends, int(np.diff(ends).max()), into)
    df = n - results[:, 0, 2]
    results[df < 2] = np.nan
    failed, bare = np.isnan(results[..., :2]).any(axis=1).T
    notes = np.array(["", NO_INTERVAL, NO_VARIATION, TOO_FEW_ROWS], object)[1 * bare + failed + (df < 2)]
    return list(map(Fit, results[..., :1], results[..., 1:2], df.tolist(), [n] * len(sets), notes))


def fit_many(sample: Sample, sets: Sequence[Sequence[str]]) -> list[Fit]:
    """Ordinary least squares with HC3 errors. Sets that lose the same rows to gaps are fitted together."""
    columns = [sample.columns_of(names) for names in sets]
    alike = defaultdict(list)
    for at in sorted(range(len(sets)), key=columns.__getitem__):
        alike[sample.has_gaps.intersection(columns[at])].append(at)
    fits: dict[int, Fit] = {}
    for gaps, places in alike.items():
        fitted = _fit_on(sample, sample.rows_with(gaps), [columns[at] for at in places])
        fits.update(zip(places, fitted, strict=True))
    return [fits[at] for at in range(len(sets))]


def least_squares(matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and each row's share in their errors."""
    weighted = matrix * weights[:, None]
    projection = np.linalg.solve(weighted.T @ matrix, weighted.T).T
    coefficients = y @ projection
    return coefficients, projection * (y - matrix @ coefficients)[:, None]


def fit_weighted(sample: Sample) -> Fit:
    """With weights, clusters or strata."""
    matrix, contrasts = sample.matrix(), sample.x.shape[1]
    n, size = matrix.shape
    coefficients, influence = least_squares(matrix, sample.y, sample.sampling.scaled_weights(n))
    se, df = sample.sampling.errors(influence[:, :contrasts])
    if not sample.sampling.is_survey:
        se *= np.sqrt((n - 1) / (n - size))  # as in Stata's clustered errors
    return Fit(coefficients[:contrasts, None], se[:, None], df, n)


def fit_covariance(data: Covariance, exposure: str, outcome: str, names: Sequence[str], per: float) -> Fit:
    """With the classical error, since a robust one needs the rows."""
    at = [data.names.index(name) for name in (exposure, outcome, *names)]
    matrix = data.matrix[np.ix_(at, at)]
    spread = np.sqrt(np.diag(matrix))
    r = matrix / spread / spread[:, None]
    (xx, xy), (_, yy) = r[:2, :2] - r[:2, 2:] @ np.linalg.pinv(r[2:, 2:], hermitian=True) @ r[2:, :2]
    df = data.n - len(at)
    if df < 2:
        raise FitFailure(TOO_FEW_ROWS)
    if xx < 1e-12:
        raise FitFailure(NO_VARIATION)
    units = np.full((1, 1), per * spread[1] / spread[0])
    return Fit(units * xy / xx, units * np.sqrt(max(yy - xy**2 / xx, 0) / xx / df), df, data.n)
