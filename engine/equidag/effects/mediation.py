"""Natural direct and indirect effects by the mediation formula (Pearl 2001), with bootstrap intervals.

With m(a, b) the mean outcome when the exposure is a and the mediator is what it would be under b, the
direct effect compares m(1, 0) with m(0, 0), and the indirect effect m(1, 1) with m(1, 0).
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from equidag.blas import one_thread
from equidag.effects.cox import cox_coefficients
from equidag.effects.estimator import Estimator
from equidag.effects.fit import FitFailure
from equidag.effects.glm import fit_glm
from equidag.effects.sample import Sample
from equidag.errors import InputError
from equidag.parallel import thread_map

EFFECTS = ("total", "direct", "indirect")
MOST_FAILURES = 0.1  # share of resamples that may fail before the intervals are withheld
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


def _solve(matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = matrix.T * weights
    return np.linalg.lstsq(weighted @ matrix, weighted @ y)[0]


class _Models:
    """The mediator on the exposure and covariates, and the outcome on all of those."""

    def __init__(self, rows: Sample, mediator: str, contrast: int, interaction: bool, is_ratio: bool) -> None:
        self.rows, self.interaction, self.is_ratio = rows, interaction, is_ratio
        rows.matrix()  # fails if the exposure does not vary
        values = rows.values[rows.columns[mediator][0]]
        if not np.ptp(values):
            raise FitFailure("The mediator does not vary in these rows.")
        self.is_binary = len(np.unique(values)) == 2
        self.mediator = (
            (values > values.min()) * 1.0 if self.is_binary else (values - values.mean()) / values.std()
        )
        self.x = rows.x if rows.levels else rows.x - rows.x.mean()
        self.before = np.zeros_like(self.x) if rows.levels else self.x
        self.after = self.before + np.eye(self.x.shape[1])[contrast]
        self.basis = rows.basis(without=mediator)
        self.for_mediator = np.column_stack([self.x, self.basis])
        products = [self.x * self.mediator[:, None]] if interaction else []
        self.for_outcome = np.column_stack([self.x, self.mediator, *products, self.basis])
        if np.linalg.matrix_rank(self.for_outcome) < self.for_outcome.shape[1]:
            raise FitFailure("The mediator is fixed by the exposure and the covariates.")

    def _outcome(self, weights: np.ndarray) -> np.ndarray:
        rows, matrix = self.rows, self.for_outcome
        constant = matrix.shape[1] - self.basis.shape[1]
        if rows.model == "linear":
            return _solve(matrix, rows.y, weights)
        if rows.model == "survival":
            assert rows.time is not None
            kept, without = weights > 0, np.delete(matrix, constant, axis=1)
            fitted, _ = cox_coefficients(
                without[kept], rows.time[kept], rows.y[kept], weights[kept], constant
            )
            return np.insert(fitted, constant, 0)
        offset = None if rows.time is None else np.log(rows.time)
        return fit_glm(matrix, rows.y, weights, rows.model == "binary", offset, constant).coefficients

    def effects(self, counts: np.ndarray) -> np.ndarray:
        """Total, direct and indirect, when each row counts this often. Ratios come as logarithms."""
        rows, size = self.rows, self.x.shape[1]
        weights = counts * rows.sampling.scaled_weights(len(counts))
        weights /= weights.mean()
        if self.is_binary:
            on_mediator = fit_glm(self.for_mediator, self.mediator, weights, finite=size).coefficients
        else:
            on_mediator = _solve(self.for_mediator, self.mediator, weights)
        spread = np.sqrt(np.mean(weights * (self.mediator - self.for_mediator @ on_mediator) ** 2))
        on_outcome = self._outcome(weights)
        rest = self.basis @ on_outcome[-self.basis.shape[1] :]
        natural = self.basis @ on_mediator[size:]

        def mean(exposure: np.ndarray, for_mediator: np.ndarray) -> float:
            level, centre = rest + exposure @ on_outcome[:size], natural + for_mediator @ on_mediator[:size]
            slope = on_outcome[size] + (
                exposure @ on_outcome[size + 1 : 2 * size + 1] if self.interaction else 0
            )
            if rows.model == "linear":
                return weights @ (level + slope * (expit(centre) if self.is_binary else centre))
            if self.is_binary:
                values, chances = np.array([[0.0], [1.0]]), expit(np.array([-centre, centre]))
            else:
                values, chances = (
                    centre + spread * _NODES[:, None],
                    (_NODE_WEIGHTS / _NODE_WEIGHTS.sum())[:, None],
                )
            inverse_link = expit if rows.model == "binary" else np.exp
            return weights @ (chances * inverse_link(level + slope * values)).sum(axis=0)

        pairs = ((self.before, self.before), (self.after, self.before), (self.after, self.after))
        means = np.array([mean(*pair) for pair in pairs]) / len(weights)
        neither, direct, both = np.log(means) if self.is_ratio else means
        return np.array([both - neither, direct - neither, both - direct])


def _resampled(models: Sequence[_Models], seed: int, runs: range) -> list[np.ndarray]:
    results = []
    for run in runs:
        each = models[run % len(models)]  # resamples of all imputations make one distribution
        counts = each.rows.sampling.resample(len(each.x), np.random.default_rng([seed, run]))
        try:
            with np.errstate(all="ignore"):
                results.append(each.effects(counts))
        except (FitFailure, np.linalg.LinAlgError):
            results.append(np.full(3, np.nan))
    return results


@one_thread()
def mediation(
    estimator: Estimator,
    mediator: str,
    adjusted_for: Sequence[str],
    interaction: bool = True,
    runs: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Rows total, direct and indirect; columns estimate, low, high (95% percentile), n and runs."""
    if estimator.matrix:
        raise InputError("Mediation needs the rows, and not only their covariance. Load the rows.")
    if len(estimator.samples[0].columns.get(mediator, ())) != 1 or mediator in adjusted_for:
        raise InputError(
            f"“{mediator}” cannot be the mediator. Choose a continuous, ordered or binary covariate that is "
            "not also adjusted for."
        )
    try:
        models = [
            _Models(
                sample.complete([*adjusted_for, mediator]),
                mediator,
                estimator.contrast,
                interaction,
                estimator.is_ratio,
            )
            for sample in estimator.plain_samples
        ]
        estimate = np.mean([each.effects(np.ones(len(each.x))) for each in models], axis=0)
    except (FitFailure, np.linalg.LinAlgError) as failure:
        fix = "Try without the interaction." if interaction else "Choose another mediator."
        raise InputError(f"The mediation models could not be fitted. {failure} {fix}") from failure
    batches = [range(start, min(start + 20, runs)) for start in range(0, runs, 20)]
    parts = thread_map(partial(_resampled, models, seed), batches, "Resampling")
    draws = np.array([result for part in parts for result in part]).reshape(-1, 3)
    draws = draws[np.isfinite(draws).all(axis=1)]
    enough = len(draws) >= max(20, (1 - MOST_FAILURES) * runs)
    limits = np.quantile(draws, [0.025, 0.975], axis=0) if enough else np.full((2, 3), np.nan)
    values = np.vstack([estimate, limits]).T
    table = pd.DataFrame(
        np.exp(values) if estimator.is_ratio else values, list(EFFECTS), ["estimate", "low", "high"]
    )
    return table.assign(n=len(models[0].x), runs=len(draws))
