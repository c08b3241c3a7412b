"""When an association is small enough for an edge to be dropped."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import special

from equidag.errors import InputError

DEFAULT_C = 2.0  # δ = C/√n, as in the e-PC paper's analysis


@dataclass(frozen=True)
class Rule:
    """Significance at `alpha`, or with a margin, equivalence at level `alpha`.

    The margin is `delta`, on the measure's own scale, or `c` times each pair's marginal standard error.
    """

    alpha: float = 0.05
    delta: float | None = None
    c: float | None = None

    def __post_init__(self) -> None:
        if self.alpha is None or not 0 < self.alpha < 1:
            raise InputError(f"α is {self.alpha}. Choose a value between 0 and 1, such as 0.05.")
        for symbol, margin in (("δ", self.delta), ("C", self.c)):
            if margin is not None and not 0 < margin < np.inf:
                raise InputError(f"{symbol} is {margin}. Choose a value above 0.")

    @property
    def is_equivalence(self) -> bool:
        return self.delta is not None or self.c is not None

    def limit(self, margin: Any, df: int = 1) -> Any:
        """The largest |t|/s that counts as independence, given the margin in standard errors (or an array).

        With several degrees of freedom, the root of the likelihood ratio takes the place of |t|/s.
        """
        if not self.is_equivalence:
            return 0 * margin + critical_score(self.alpha, df)
        if df == 1:
            return margin - self.least_margin
        return np.sqrt(special.chndtrix(self.alpha, df, margin**2))

    @cached_property
    def least_margin(self) -> float:
        """With a margin of fewer standard errors nothing is dropped, whatever the degrees of freedom."""
        return -float(special.ndtri(self.alpha)) if self.is_equivalence else 0.0


@lru_cache(maxsize=1024)
def critical_score(alpha: float, df: int = 1) -> float:
    """The |t|/s whose two-sided p-value is alpha."""
    return float(np.sqrt(special.chdtri(df, alpha)))


def matching_alpha(c: float, level: float = 0.05) -> float:
    """The α at which PC drops nearly the same edges as e-PC with δ = C/√n."""
    return float(min(1.0, 2 * special.ndtr(-(c + special.ndtri(level)))))


def matching_c(alpha: float, level: float = 0.05) -> float:
    """The inverse of `matching_alpha`: the common axis of the two rules."""
    return float(-special.ndtri(alpha / 2) - special.ndtri(level))
