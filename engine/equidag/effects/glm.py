"""Logistic and Poisson models, with sandwich errors under the sampling design."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from equidag.effects.fit import NO_CONVERGENCE, SEPARATION, Fit, FitFailure
from equidag.effects.sample import Sample

UNBOUNDED = 200  # a model-based error this large, across a column's range, means an infinite coefficient
CERTAIN = 1e-7
TOTAL_SCORE = 1e-7  # a fit goes on to here, by when a coefficient that runs off has passed UNBOUNDED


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
    if is_binary and not np.ptp(y[weights > 0]):
        raise FitFailure(SEPARATION)
    time = np.ones(len(y)) if offset is None else np.exp(offset)
    size = np.sqrt(np.einsum("ij,ij->j", matrix, matrix) / len(y))  # so that units cannot upset the solver
    coefficients = _maximise(matrix / size, y / time, weights * time, is_binary) / size
    fitted = expit(matrix @ coefficients) if is_binary else time * np.exp(matrix @ coefficients)
    if is_binary and abs(y - fitted)[weights > 0].max() < 1e-4:
        raise FitFailure(SEPARATION)
    covariance = np.linalg.inv((matrix.T * (weights * fitted * (1 - is_binary * fitted))) @ matrix)
    refuse_unbounded(abs(covariance), matrix, finite)
    residual = weights * (y - fitted)
    score = residual @ matrix
    if not abs(score @ covariance @ score) < 1e-4:  # the step that is left, in squared standard errors
        raise FitFailure(NO_CONVERGENCE)
    return Glm(coefficients, (covariance @ matrix.T * residual).T, fitted)


def _maximise(matrix: np.ndarray, y: np.ndarray, weights: np.ndarray, is_binary: bool) -> np.ndarray:
    """By scikit-learn. statsmodels' GLM is three times as slow, and its copies of the rows pile up."""
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression, PoissonRegressor

    solver = {"solver": "newton-cholesky", "fit_intercept": False, "tol": TOTAL_SCORE / weights.sum()}
    model = LogisticRegression(C=np.inf, **solver) if is_binary else PoissonRegressor(alpha=0, **solver)
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        try:
            return model.fit(matrix, y, weights).coef_.ravel()
        except ValueError as error:
            raise FitFailure(NO_CONVERGENCE) from error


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
