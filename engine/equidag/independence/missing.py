"""From rows, with or without gaps, to the moments that the fast search runs on."""

import numpy as np

from equidag.independence.missing_em import em_moments
from equidag.independence.moments import Moments, chunks, given_baseline, scatter, to_correlation
from equidag.independence.presence import presence_of

ROWS_PER_EM_COLUMN = 3  # with fewer rows EM has no stable answer, and pairwise correlations take its place


def complete_moments(correlation: np.ndarray, n: int, start: np.ndarray, nodes: int) -> Moments:
    """The first `nodes` variables are searched; the rest are the baseline. So too in the functions below."""
    partial, adjusted = given_baseline(correlation, start, nodes)
    return Moments(partial, start[: nodes + 1], n, n, adjusted)


def observed_cells(values: np.ndarray, start: np.ndarray) -> np.ndarray:
    """(variables, rows): whether each variable is present. A block's columns are missing together."""
    present = [(chunk == chunk).T[start[:-1]] for chunk in chunks(values)]
    return np.concatenate(present, axis=1)


def moments_of(values: np.ndarray, start: np.ndarray, nodes: int, missing: str) -> Moments:
    observed = observed_cells(values, start)
    whole = np.logical_and.reduce(observed)
    if missing == "complete" or whole.all():
        products = scatter(values, None if whole.all() else np.flatnonzero(whole))[1]
        return complete_moments(to_correlation(products), int(whole.sum()), start, nodes)
    if missing == "pairwise":
        partial, adjusted = _pairwise(values, start[nodes])
        return Moments(partial, start[: nodes + 1], len(values), len(values), adjusted)

    if len(values) >= ROWS_PER_EM_COLUMN * values.shape[1]:
        partial, adjusted = given_baseline(to_correlation(em_moments(values, ~whole)[1]), start, nodes)
    else:
        partial, adjusted = _pairwise(values, start[nodes])
    others = presence_of(observed[:nodes, ~whole] & observed[nodes:, ~whole].all(axis=0))
    complete = int(whole.sum())
    return Moments(
        partial, start[: nodes + 1], complete + others.median_overlap(), complete, adjusted, others
    )


def _pairwise(values: np.ndarray, own: int) -> tuple[np.ndarray, int]:
    """The e-PC paper's recipe: residuals on the baseline, then correlations from pairwise-complete rows."""
    values = values[:]
    values = values[~np.isnan(values[:, own:]).any(axis=1)]
    design = np.column_stack([np.ones(len(values)), values[:, own:]])
    present = ~np.isnan(values[:, :own])
    residuals = np.zeros(present.shape)
    for j, rows in enumerate(present.T):
        residuals[rows, j] = (
            values[rows, j] - design[rows] @ np.linalg.lstsq(design[rows], values[rows, j])[0]
        )
    weight = present.astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        count = weight.T @ weight
        mean = residuals.T @ weight / count
        variance = (residuals**2).T @ weight / count - mean**2
        correlation = (residuals.T @ residuals / count - mean * mean.T) / np.sqrt(variance * variance.T)
    correlation[count < 4] = np.nan
    return correlation, int(np.linalg.matrix_rank(design)) - 1
