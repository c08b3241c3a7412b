"""The result of one model, and pooling over imputations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

TOO_FEW_ROWS = "Too few complete rows for this many covariates."
NO_VARIATION = "The exposure does not vary in these rows once the covariates are held fixed."
CONSTANT_OUTCOME = "The outcome does not vary in these rows."
NO_CONVERGENCE = "The model did not converge."
SEPARATION = "Separation: the outcome is predicted perfectly, so no finite estimate exists."
NO_INTERVAL = "No interval: too few independent rows or clusters inform the estimate."


class FitFailure(Exception):
    """One model cannot be fitted. The message goes in its row."""


class Fit(NamedTuple):
    """Arrays are (contrasts of the exposure, scales of the model). Ratios are held as logarithms."""

    value: np.ndarray
    se: np.ndarray
    df: np.ndarray | float
    n: int
    note: str = ""


def half_width(se: np.ndarray, df: np.ndarray | float) -> np.ndarray:
    """Of a 95% interval."""
    distinct, at = np.unique(df, return_inverse=True)
    return special.stdtrit(distinct, 0.975)[at].reshape(np.shape(df)) * se


def pooled(fits: Sequence[Fit]) -> Fit:
    """Rubin's rules, with Barnard and Rubin's (1999) degrees of freedom. One failure fails them all."""
    count, first = len(fits), fits[0]
    if count == 1:
        return first
    if failed := [fit for fit in fits if np.isnan(fit.value).all()]:
        return failed[0]._replace(note=f"{failed[0].note} (In {len(failed)} of {count} imputations.)")
    values = np.array([fit.value for fit in fits])
    between = (1 + 1 / count) * values.var(axis=0, ddof=1)
    total = np.mean([fit.se**2 for fit in fits], axis=0) + between
    with np.errstate(divide="ignore", invalid="ignore"):
        lost = between / total
        observed = first.df * (1 - lost) * (1 - 2 / (first.df + 3))
        df = 1 / (lost**2 / (count - 1) + 1 / observed)
    return Fit(values.mean(axis=0), np.sqrt(total), df, first.n, max(fit.note for fit in fits))
