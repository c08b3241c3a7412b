"""Logistic and Poisson models, with sandwich errors under the sampling design."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from equidag.effects.fit import NO_CONVERGENCE, SEPARATION, Fit, FitFailure
from equidag.effects.sample import Sample

UNBOUNDED = 200  # a model-based error this large, across a column's range, means an infinite coefficient
CERTAIN = 1e-7


class Glm(NamedTuple):
    coefficients: np.ndarray
    influence: np.ndarray  # each row's share in their errors
    fitted: np.ndarray


def refuse_unbounded(covariance: np.ndarray, matrix: np.ndarray, columns: int) -> None:
    if (np.diag(covariance)[:columns] * np.ptp(matrix[:, :columns], axis=0) ** 2 > UNBOUNDED**2).any():
        raise FitFailure(SEPARATION)


def fit_glm(
    matrix: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    is_binary: bool = True,
    offset: np.ndarray | None = None,
    finite: int = 0,
) -> Glm:
    """The first `finite` coefficients must be finite. Others may run off, as that of a rare level can."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    family = families.Binomial() if is_binary else families.Poisson()
    with warnings.catch_warnings(action="ignore"):
        try:
            result = GLM(y, matrix, family, offset=offset, var_weights=weights, hasconst=True).fit()
        except ValueError as error:
            raise FitFailure(NO_CONVERGENCE) from error
    fitted = result.mu
    if is_binary and abs(y - fitted)[weights > 0].max() < 1e-4:
        raise FitFailure(SEPARATION)
    refuse_unbounded(result.normalized_cov_params, matrix, finite)
    if not result.converged:
        raise FitFailure(NO_CONVERGENCE)
    scores = matrix * (weights * (y - fitted))[:, None]
    return Glm(result.params, scores @ result.normalized_cov_params, fitted)


def fit_binary(sample: Sample) -> Fit:
    """The risk difference and ratio by standardisation to the rows in use, and the conditional odds ratio.

    A continuous exposure is raised by one step for everyone. A categorical one is set to each level in turn.
    """
    matrix, contrasts = sample.matrix(), sample.x.shape[1]
    n = len(matrix)
    weights = sample.sampling.scaled_weights(n)
    model = fit_glm(matrix, sample.y, weights, finite=contrasts)
    untreated = matrix.copy()
    if sample.levels:
        untreated[:, :contrasts] -= sample.x

    def risk(rows: np.ndarray) -> tuple[float, np.ndarray]:
        each = expit(rows @ model.coefficients)
        mean = weights @ each / n
        return mean, (weights * (each - mean) + model.influence @ ((weights * each * (1 - each)) @ rows)) / n

    base, base_error = risk(untreated)
    values, errors = [], []
    for contrast, shift in enumerate(np.eye(contrasts, matrix.shape[1])):
        raised, error = risk(untreated + shift)
        values.append([raised - base, np.log(raised / base), model.coefficients[contrast]])
        errors += [error - base_error, error / raised - base_error / base, model.influence[:, contrast]]
    se, df = sample.sampling.errors(np.column_stack(errors))
    certain = int((np.minimum(model.fitted, 1 - model.fitted) < CERTAIN).sum())
    note = f"The covariates predict the outcome perfectly in {certain:,} rows." if certain else ""
    return Fit(np.array(values), se.reshape(contrasts, 3), df, n, note)


def fit_count(sample: Sample) -> Fit:
    """The rate ratio. Sandwich errors stay right when counts vary more than a Poisson model says."""
    matrix, contrasts = sample.matrix(), sample.x.shape[1]
    offset = None if sample.time is None else np.log(sample.time)
    weights = sample.sampling.scaled_weights(len(matrix))
    model = fit_glm(matrix, sample.y, weights, False, offset, contrasts)
    se, df = sample.sampling.errors(model.influence[:, :contrasts])
    return Fit(model.coefficients[:contrasts, None], se[:, None], df, len(matrix))
