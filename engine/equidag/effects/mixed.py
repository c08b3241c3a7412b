"""A linear model with a random intercept, by restricted maximum likelihood (REML).

With λ the ratio of the two variances, a group of m rows has the precision I − λ/(1 + mλ) 11ᵀ. So the
likelihood needs only cross-products and group sums, and is maximised over λ alone.

statsmodels' MixedLM is 10 to 200 times as slow, too slow for every set of every resample. Tests compare them.
"""

import numpy as np

from equidag.effects.fit import Fit
from equidag.effects.sample import Sample
from equidag.effects.sampling import sums_by

LOG_RATIOS = (-20.0, 12.0)


def fit_mixed(sample: Sample) -> Fit:
    from scipy.optimize import minimize_scalar

    assert sample.group is not None
    matrix, contrasts = sample.matrix(), sample.x.shape[1]
    n, size = matrix.shape
    both = np.column_stack([matrix, sample.y - sample.y.mean()])
    products, sums, counts = both.T @ both, sums_by(sample.group, both), np.bincount(sample.group)

    def factor(log_ratio: float) -> np.ndarray:
        return np.linalg.cholesky(products - (sums.T / (np.exp(-log_ratio) + counts)) @ sums)

    def deviance(log_ratio: float) -> float:
        logs = 2 * np.log(factor(log_ratio).diagonal())
        return np.log1p(np.exp(log_ratio) * counts).sum() + logs[:-1].sum() + (n - size) * logs[-1]

    lower = factor(minimize_scalar(deviance, bounds=LOG_RATIOS, options={"xatol": 1e-4}).x)
    inverse = np.linalg.inv(lower[:-1, :-1])[:, :contrasts]
    se = lower[-1, -1] / np.sqrt(n - size) * np.linalg.norm(inverse, axis=0)
    # An exposure that varies only between groups has as many independent values as there are groups.
    means = sums_by(sample.group, sample.x)[sample.group] / counts[sample.group, None]
    is_between = (sample.x - means).std(axis=0) < 1e-9 * sample.x.std(axis=0)
    df = np.count_nonzero(counts) - contrasts - 1 if is_between.any() else n - size
    return Fit((lower[-1, :-1] @ inverse)[:, None], se[:, None], df, n)
