"""Augmented inverse probability weighting, for an exposure with two levels.

The estimate is right if either the model of the exposure or the model of the outcome is. Both are linear
in the covariates, the outcome's within each arm. The errors allow for the fitting of both.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from equidag.effects.estimator import Estimator
from equidag.effects.fit import Fit, FitFailure, pooled
from equidag.effects.glm import fit_glm
from equidag.effects.linear import least_squares
from equidag.effects.sample import Sample
from equidag.errors import InputError

NO_OVERLAP = "No overlap: the covariates tell for certain whether some rows are exposed."
CERTAIN = 1e-6


def _propensity(rows: Sample, basis: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        model = fit_glm(basis, rows.x[:, 0], weights)
    except FitFailure as failure:
        raise FitFailure(NO_OVERLAP) from failure
    return model.fitted, model.influence


def _fit(rows: Sample) -> Fit:
    basis, y, exposed = rows.matrix()[:, 1:], rows.y, rows.x[:, 0]
    n = len(y)
    weights = rows.sampling.scaled_weights(n)
    chance, chance_error = _propensity(rows, basis, weights)
    if np.minimum(chance, 1 - chance).min() < CERTAIN:
        raise FitFailure(NO_OVERLAP)
    means, errors = [], []
    for arm, own_chance, sign in ((1 - exposed, 1 - chance, -1), (exposed, chance, 1)):
        if arm.sum() <= basis.shape[1]:
            raise FitFailure("Too few rows in one arm for this many covariates.")
        if rows.model == "binary":
            coefficients, model_error, _ = fit_glm(basis, y, weights * arm)
            expected = expit(basis @ coefficients)
            slope = expected * (1 - expected)
        else:
            coefficients, model_error = least_squares(basis, y, weights * arm)
            expected, slope = basis @ coefficients, np.ones(n)
        correction = arm * (y - expected) / own_chance
        mean = weights @ (expected + correction) / n
        error = weights * (expected + correction - mean)
        error += model_error @ ((weights * slope * (1 - arm / own_chance)) @ basis)
        error -= chance_error @ ((sign * weights * correction * (1 - own_chance)) @ basis)
        means.append(mean)
        errors.append(error / n)
    risks, shares = np.array(means), np.column_stack(errors)
    scales = [(risks, np.ones(2))]
    if rows.model == "binary":
        scales += [(np.log(risks), 1 / risks), (logit(risks), 1 / risks / (1 - risks))]
    se, df = rows.sampling.errors(np.column_stack([shares @ (slopes * [-1, 1]) for _, slopes in scales]))
    return Fit(np.array([[values[1] - values[0] for values, _ in scales]]), se[None], df, n)


def refusal(estimator: Estimator) -> str:
    """Why there is no doubly robust estimate for a question, or ""."""
    if estimator.matrix:
        return "A doubly robust estimate needs the rows, and not only their covariance."
    if len(estimator.levels) != 2:
        return "A doubly robust estimate needs an exposure with two levels."
    if estimator.model not in ("linear", "binary"):
        return "A doubly robust estimate needs a continuous or binary outcome."
    return ""


def doubly_robust(estimator: Estimator, names: Sequence[str]) -> Fit:
    """A binary outcome's odds ratio is the marginal one here."""
    if reason := refusal(estimator):
        raise InputError(reason)
    samples = (sample.complete(names) for sample in estimator.plain_samples)
    return pooled([estimator.guarded(lambda rows=rows: _fit(rows), len(rows.y)) for rows in samples])  # type: ignore[misc]


def propensities(estimator: Estimator, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's chance of being exposed and whether it is, in the first imputation. None if that fails."""
    rows = estimator.plain_samples[0].complete(names)
    try:
        chance, _ = _propensity(rows, rows.basis(), rows.sampling.scaled_weights(len(rows.y)))
    except FitFailure:
        return None
    return chance, rows.x[:, 0] > 0
