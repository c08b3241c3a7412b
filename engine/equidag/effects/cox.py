"""Cox's model with Efron's handling of ties, and sandwich errors under the sampling design.

statsmodels' PHReg takes no weights, and with robust errors is 100 times as slow. The tests compare the two.
"""

import numpy as np

from equidag.effects.fit import NO_CONVERGENCE, Fit, FitFailure
from equidag.effects.glm import refuse_unbounded
from equidag.effects.sample import Sample
from equidag.effects.sampling import sums_by

MOST_STEPS = 60


class _Likelihood:
    def __init__(self, matrix: np.ndarray, time: np.ndarray, event: np.ndarray, weights: np.ndarray) -> None:
        self.matrix, self.weights = matrix, weights
        self.with_one = np.column_stack([np.ones(len(matrix)), matrix])
        distinct, self.moment = np.unique(time, return_inverse=True)
        self.moments = len(distinct)
        self.events = np.flatnonzero(event)[np.argsort(time[event], kind="stable")]
        self.at = at = self.moment[self.events]
        self.tied = np.bincount(at)[at]
        # The k-th of d tied events sees a risk set from which k/d of each of them has left.
        self.gone = ((np.arange(len(at)) - np.searchsorted(at, at)) / self.tied)[:, None]
        self.share = np.bincount(at, weights[self.events])[at] / self.tied

    def _by_moment(self, per_event: np.ndarray) -> np.ndarray:
        return sums_by(self.at, per_event, self.moments)

    def __call__(self, coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log partial likelihood, each row's score, and the information."""
        events, at, matrix = self.events, self.at, self.matrix
        linear = matrix @ coefficients
        linear -= linear.max()
        risk = self.weights * np.exp(linear)
        terms = self.with_one * risk[:, None]
        at_risk = sums_by(self.moment, terms)[::-1].cumsum(axis=0)[::-1]
        totals = at_risk[at] - self.gone * self._by_moment(terms[events])[at]
        means = totals / totals[:, :1]
        jumps = means * (self.share / totals[:, 0])[:, None]
        exposed = self._by_moment(jumps).cumsum(axis=0)[self.moment]
        exposed[events] -= self._by_moment(jumps * self.gone)[at]
        means, hazard = means[:, 1:], exposed[:, :1]
        scores = risk[:, None] * (exposed[:, 1:] - matrix * hazard)
        expected = self._by_moment(means)[at] / self.tied[:, None]
        scores[events] += self.weights[events, None] * (matrix[events] - expected)
        information = (matrix * risk[:, None] * hazard).T @ matrix - (means.T * self.share) @ means
        return self.weights[events] @ linear[events] - self.share @ np.log(totals[:, 0]), scores, information


def cox_coefficients(
    matrix: np.ndarray, time: np.ndarray, event: np.ndarray, weights: np.ndarray, finite: int
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, of which the first `finite` must be so, and each row's share in their errors."""
    if event.sum() < 2:
        raise FitFailure("Fewer than two events in these rows.")
    likelihood = _Likelihood(matrix, time, event > 0, weights)
    coefficients, step, best = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1]), -np.inf
    for _ in range(MOST_STEPS):
        value, scores, information = likelihood(coefficients + step)
        if not value >= best - 1e-9:
            step /= 2
            continue
        coefficients, best, covariance = coefficients + step, value, np.linalg.inv(information)
        step = covariance @ scores.sum(axis=0)
        refuse_unbounded(abs(covariance), matrix, finite)
        if step @ information @ step < 1e-10:
            return coefficients + step, scores @ covariance
    raise FitFailure(NO_CONVERGENCE)


def fit_cox(sample: Sample) -> Fit:
    assert sample.time is not None
    contrasts, n = sample.x.shape[1], len(sample.y)
    matrix = np.delete(sample.matrix(), contrasts, axis=1)  # the baseline hazard absorbs the constant
    weights = sample.sampling.scaled_weights(n)
    coefficients, influence = cox_coefficients(matrix, sample.time, sample.y, weights, contrasts)
    se, df = sample.sampling.errors(influence[:, :contrasts])
    return Fit(coefficients[:contrasts, None], se[:, None], df, n)
