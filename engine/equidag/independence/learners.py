"""Flexible regressions of one variable on others: additive splines, and boosted trees on top of them."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np

from equidag import progress
from equidag.data.encode import Encoded
from equidag.independence.measure import Learner
from equidag.memo import Memo

FOLDS = 5
RIDGE = 1e-3  # only so that a category that is absent from a fold has a coefficient
KEPT_BYTES = 2**27  # of residuals; past that, those used longest ago are fitted again when asked for


def natural_spline(values: np.ndarray, knots: int, zero_at: float = 0.0) -> np.ndarray:
    """A row for each basis function of a natural cubic spline, straight beyond its outer knots."""
    from scipy.interpolate import CubicSpline

    seen = values[~np.isnan(values)]
    if len(places := np.unique(seen)) > knots:
        tail = min(0.1, max(0.005, 10 / len(seen)))
        places = np.unique(np.quantile(seen, np.linspace(tail, 1 - tail, knots), method="nearest"))
    if len(places) < 3:
        return (values - zero_at)[None]
    spline, at = CubicSpline(places, np.eye(len(places)), bc_type="natural"), np.append(values, zero_at)
    inner = np.clip(at, places[0], places[-1])
    basis = spline(inner) + (at - inner)[:, None] * spline(inner, 1)
    # The functions sum to 1, so one is redundant. All stay, so that a ridge treats them alike.
    return (basis[:-1] - basis[-1]).T


def fewest_rows(columns: int) -> int:
    return 2 * columns + 10


class Regressions:
    """The rows of a table, shuffled once and dealt into folds. Nodes from `searched` on are the baseline.

    A row takes part in a regression if it has all of that regression's variables.
    """

    def __init__(self, encoded: Encoded, searched: int, learner: Learner, seed: int) -> None:
        rows = len(encoded.values)
        self.learner, self.baseline = learner, tuple(range(searched, len(encoded.names)))
        # Rows of gaps even the folds up, so that each fold is a slice of one array.
        shuffled = np.full((encoded.values.shape[1], -(-rows // FOLDS) * FOLDS), np.nan)
        shuffled[:, :rows] = encoded.values[np.random.default_rng(seed).permutation(rows)].T
        standard = (shuffled - np.nanmean(shuffled, axis=1)[:, None]) / np.nanstd(shuffled, axis=1)[:, None]
        self.blocks = np.split(standard, encoded.start[1:-1])
        self.observed = np.array([~np.isnan(block[0]) for block in self.blocks])
        self.knots = min(10, round(rows**0.25) + 1)
        # Regressors enter in an order set by their values, so names and column order change nothing.
        self._rank = [sha256(np.argsort(block[0], kind="stable").tobytes()).digest() for block in self.blocks]
        self._memo = Memo()

    def rows_with(self, nodes: Sequence[int]) -> np.ndarray:
        return np.logical_and.reduce(self.observed[[*nodes, *self.baseline]])

    def regressors(self, given: Sequence[int]) -> list[int]:
        return sorted((*given, *self.baseline), key=self._rank.__getitem__)

    def basis(self, node: int, knots: int) -> np.ndarray:
        """A variable's columns in a design: 0 in a gap, and 0 at its mean."""

        def make() -> np.ndarray:
            block = self.blocks[node]
            return np.nan_to_num(block if len(block) > 1 else natural_spline(block[0], knots))

        return self._memo.get("basis", (node, knots), make, keep=2 * len(self.blocks))

    def residuals(self, node: int, given: tuple[int, ...]) -> np.ndarray | None:
        """Out-of-fold residuals, a row for each column, 0 in a gap. None if rows are too few."""
        keep = max(8, KEPT_BYTES // (4 * self.observed.shape[1]))
        return self._memo.get("residuals", (node, given), lambda: self._fit(node, given), keep)

    def _fit(self, node: int, given: tuple[int, ...]) -> np.ndarray | None:
        rows = self.rows_with((node, *given))
        # The tests of one level ask for many variables given the same set, one after another.
        smoother = self._memo.get("smoother", (given, rows.tobytes()), lambda: self._smoother(given, rows), 4)
        if smoother is None:
            return None
        design, inverse = smoother
        target = np.where(rows, self.blocks[node], 0.0)
        within = design @ _by_fold(target).transpose(0, 2, 1)
        weights = inverse @ (within.sum(axis=0) - within)
        if self.learner == "trees" and (given or self.baseline):
            return self._boosted(target, np.concatenate(design, axis=1), weights, given, rows)
        return (target - np.concatenate(weights.transpose(0, 2, 1) @ design, axis=1)).astype(np.float32)

    def _smoother(self, given: tuple[int, ...], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """For each fold: its part of the design, and the inverse Gram matrix of the other folds."""
        design = np.concatenate(
            [rows[None], *(self.basis(node, self.knots) for node in self.regressors(given))]
        )
        if np.count_nonzero(rows) < fewest_rows(len(design)):
            return None
        design = _by_fold(design * rows.astype(float))
        grams = design @ design.transpose(0, 2, 1)
        return design, np.linalg.inv(grams.sum(axis=0) - grams + RIDGE * np.eye(grams.shape[1]))

    def _boosted(
        self,
        target: np.ndarray,
        design: np.ndarray,
        weights: np.ndarray,
        given: tuple[int, ...],
        rows: np.ndarray,
    ) -> np.ndarray:
        """Trees fit what the splines leave. Alone they would follow a straight line badly."""
        from sklearn.ensemble import HistGradientBoostingRegressor

        features = np.concatenate([self.blocks[node] for node in self.regressors(given)]).T
        fold_of = np.arange(len(rows)) * FOLDS // len(rows)
        residuals = np.zeros(target.shape, np.float32)
        for fold in range(FOLDS):
            train, test = rows & (fold_of != fold), rows & (fold_of == fold)
            for column, left in enumerate(target - weights[fold].T @ design if test.any() else ()):
                progress.report()
                trees = HistGradientBoostingRegressor(
                    learning_rate=0.2,
                    max_iter=40,
                    max_depth=4,
                    max_bins=63,
                    early_stopping=False,
                    random_state=0,
                )
                with _thread_pools().limit(limits=1, user_api="openmp"):
                    trees.fit(features[train], left[train])
                    residuals[column, test] = left[test] - trees.predict(features[test])
        return residuals


def _by_fold(columns: np.ndarray) -> np.ndarray:
    return columns.reshape(len(columns), FOLDS, -1).transpose(1, 0, 2)


@cache
def _thread_pools() -> Any:
    """OpenMP's threads cost more than they save on fits this small, and far more on a busy machine."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
