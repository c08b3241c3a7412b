"""How the rows were sampled: weights, clusters and strata, and the variance that follows from them.

statsmodels has no variance for strata and sampling units. The tests compare this one with R's survey.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from equidag.errors import InputError, quoted


@dataclass(frozen=True, eq=False)
class Sampling:
    """One entry a row. Without `unit`, the rows are independent."""

    weights: np.ndarray | None = None
    unit: np.ndarray | None = None  # the row's cluster, numbered across strata
    stratum_of: np.ndarray | None = None  # for each unit, with those that no analysed row is in
    is_survey: bool = False

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        weights: str | None,
        cluster: str | None,
        strata: str | None,
        population: pd.DataFrame | None = None,
    ) -> Sampling:
        """`population` is the survey before any rows were filtered out, which keeps all its units."""
        row_weights = None if weights is None else numbers_in(table, weights, "weights")
        is_survey = weights is not None or strata is not None
        if cluster is None and strata is None:
            return cls(row_weights, is_survey=is_survey)

        def units_in(rows: pd.DataFrame) -> pd.DataFrame:
            layer = rows[strata].to_numpy(object) if strata else 0
            return pd.DataFrame(
                {"stratum": layer, "unit": rows[cluster].to_numpy(object) if cluster else rows.index}
            )

        own = units_in(table)
        known = own.dropna().drop_duplicates()
        if population is not None and is_survey and cluster is not None:
            whole = units_in(population).dropna().drop_duplicates()
            both = pd.concat([known, whole]).drop_duplicates()
            # A column that is also in the graph has had its values renamed, and no longer matches.
            known = both if len(both) == len(whole) else known
        unit = pd.MultiIndex.from_frame(known).get_indexer(pd.MultiIndex.from_frame(own))
        stratum_of = pd.factorize(known["stratum"])[0]
        if len(known) <= len(set(stratum_of)):
            raise InputError(
                f"{quoted(filter(None, [cluster, strata]))} leaves no two sampling units to compare, so no "
                "interval can be given. Check the columns chosen for clusters and strata."
            )
        return cls(row_weights, unit, stratum_of, is_survey)

    @property
    def is_simple(self) -> bool:
        return self.weights is None and self.unit is None

    @property
    def usable(self) -> np.ndarray | bool:
        weighted = True if self.weights is None else self.weights > 0
        return weighted & (True if self.unit is None else self.unit >= 0)

    @property
    def lonely_strata(self) -> int:
        return 0 if self.stratum_of is None else int((np.bincount(self.stratum_of) == 1).sum())

    def take(self, rows: np.ndarray) -> Sampling:
        return replace(
            self,
            weights=None if self.weights is None else self.weights[rows],
            unit=None if self.unit is None else self.unit[rows],
        )

    def scaled_weights(self, n: int) -> np.ndarray:
        return np.ones(n) if self.weights is None else self.weights / self.weights.mean()

    def errors(self, influence: np.ndarray) -> tuple[np.ndarray, float]:
        """Standard errors and their degrees of freedom, from each row's share in the error of each estimate.

        This is Taylor linearisation, with units drawn with replacement within strata. A stratum with one
        unit is compared with the grand mean, which errs on the wide side.
        """
        if self.unit is None or self.stratum_of is None:
            return np.sqrt(len(influence) * influence.var(axis=0, ddof=1)), len(influence) - 1
        totals = sums_by(self.unit, influence, len(self.stratum_of))
        stratum, present = self.stratum_of, np.unique(self.unit)
        df = len(present) - len(np.unique(stratum[present]))
        if not self.is_survey:
            totals, stratum = totals[present], stratum[present]
        size = np.bincount(stratum)[stratum, None]
        centred = totals - (size > 1) * sums_by(stratum, totals)[stratum] / size
        return np.sqrt((centred**2 * size / np.maximum(size - 1, 1)).sum(axis=0)), df

    def resample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """How often each row counts in one bootstrap sample. Units are drawn as in Rao and Wu (1988)."""
        if self.unit is None or self.stratum_of is None:
            return np.bincount(rng.integers(n, size=n), minlength=n).astype(float)
        counts = np.ones(len(self.stratum_of))
        for stratum, size in enumerate(np.bincount(self.stratum_of)):
            if size > 1:
                drawn = np.bincount(rng.integers(size, size=size - 1), minlength=size)
                counts[self.stratum_of == stratum] = drawn * size / (size - 1)
        return counts[self.unit]


def sums_by(codes: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    return np.column_stack([np.bincount(codes, column, count) for column in values.T])


def numbers_in(table: pd.DataFrame, name: str, use: str) -> np.ndarray:
    """A column of weights or times."""
    values = pd.to_numeric(table[name].astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
    if (~(np.isfinite(values) & (values >= 0)) & table[name].notna()).any() or not (values > 0).any():
        raise InputError(
            f"“{name}” cannot serve as the {use}: it must hold numbers, none negative and not all zero. "
            "Choose another column, or mark its codes as missing."
        )
    return values
