"""The rows of a study as arrays, encoded once for any number of adjustment sets."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg

from equidag.data.encode import encode
from equidag.effects.coding import exposure_values, model_for, outcome_values
from equidag.effects.design import Design, Model
from equidag.effects.fit import NO_VARIATION, TOO_FEW_ROWS, FitFailure
from equidag.effects.sampling import Sampling, numbers_in
from equidag.errors import InputError

ALIASED = 1e-7  # a column with less than this share of its spread left is a function of the others
ROWS_PER_INTERCEPT, MOST_INTERCEPTS = 30, 50  # beyond these, an intercept for each group biases a fit


@dataclass(frozen=True, eq=False)
class Sample:
    model: Model
    y: np.ndarray
    x: np.ndarray  # (rows, contrasts): a continuous exposure in steps of `Design.per`, or indicators
    levels: tuple[str, ...]  # of a categorical exposure, the reference first; empty if it is continuous
    values: np.ndarray  # (columns, rows) of the covariates, with gaps as NaN
    columns: dict[str, tuple[int, ...]]  # each covariate's
    fixed: tuple[int, ...]  # columns that are in every model
    sampling: Sampling
    time: np.ndarray | None = None
    group: np.ndarray | None = None  # codes, for a random intercept
    grouping: str | None = None  # how the design's groups enter

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        exposure: str,
        outcome: str,
        covariates: Sequence[str],
        design: Design,
        population: pd.DataFrame | None = None,
        can_mix: bool = True,
    ) -> Sample:
        """Without `can_mix`, groups never get a random intercept."""
        for name in (exposure, outcome, *covariates):
            if table[name].dtype.kind == "f" and np.isinf(table[name].to_numpy(float)).any():
                raise InputError(f"“{name}” has infinite values. Correct them, or mark them as missing.")
        model = model_for(table[outcome], design)
        y = outcome_values(table[outcome], model)
        x, levels = exposure_values(table[exposure], design)
        grouping = _grouping(table, exposure, design, can_mix and model == "linear")
        has_intercepts = grouping in ("random", "fixed")
        names = [name for name in covariates if name != design.group or not has_intercepts]
        chosen = table[names]
        if grouping == "fixed":
            chosen = chosen.assign(**{str(design.group): pd.Categorical(table[design.group].astype(object))})
        encoded = encode(chosen) if len(chosen.columns) else None
        values = np.ascontiguousarray(encoded.values.T) if encoded else np.empty((0, len(table)))
        spans = zip(encoded.names, encoded.start, encoded.start[1:], strict=False) if encoded else ()
        columns = {name: tuple(range(start, stop)) for name, start, stop in spans}
        fixed = columns[str(design.group)] if grouping == "fixed" else ()
        cluster = design.group if grouping == "clustered" else design.cluster
        sampling = Sampling.of(table, design.weights, cluster, design.strata, population)

        usable = ~np.isnan(y) & ~np.isnan(x[:, 0]) & sampling.usable
        time = group = None
        if design.time:
            time = numbers_in(table, design.time, "follow-up time")
            usable &= time > 0 if model == "count" else time >= 0
        if design.group and has_intercepts:
            columns[design.group] = ()
            codes = pd.factorize(table[design.group])[0]
            usable &= codes >= 0
            group = codes if grouping == "random" else None
        if design.same_rows:
            usable &= ~np.isnan(values).any(axis=0)
        return cls(model, y, x, levels, values, columns, fixed, sampling, time, group, grouping).only(usable)

    def only(self, usable: np.ndarray) -> Sample:
        """With the other rows marked by a gap in the outcome, so that row numbers stay those of the table."""
        return replace(self, y=np.where(usable, self.y, np.nan))

    def take(self, rows: np.ndarray) -> Sample:
        return replace(
            self,
            y=self.y[rows],
            x=self.x[rows],
            values=self.values.take(rows, axis=1),
            sampling=self.sampling.take(rows),
            time=None if self.time is None else self.time[rows],
            group=None if self.group is None else self.group[rows],
        )

    @cached_property
    def has_gaps(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(np.isnan(self.values).any(axis=1)).tolist())

    def columns_of(self, names: Iterable[str]) -> list[int]:
        return sorted([*self.fixed, *(column for name in names for column in self.columns[name])])

    def rows_with(self, columns: Iterable[int]) -> np.ndarray:
        gaps = np.isnan(self.values[sorted(self.has_gaps.intersection(columns))]).any(axis=0)
        return np.flatnonzero(~gaps & ~np.isnan(self.y))

    def complete(self, names: Iterable[str]) -> Sample:
        """The rows that a set can use, with only its columns."""
        names = list(names)
        columns = self.columns_of(names)
        kept = {name: tuple(map(columns.index, self.columns[name])) for name in names}
        fixed = tuple(map(columns.index, self.fixed))
        return replace(self, values=self.values[columns], columns=kept, fixed=fixed).take(
            self.rows_with(columns)
        )

    def basis(self, without: str | None = None) -> np.ndarray:
        """For complete rows: a constant, then uncorrelated columns that span the covariates."""
        n = len(self.y)
        if n < self.x.shape[1] + 3:
            raise FitFailure(TOO_FEW_ROWS)
        values = np.delete(self.values, self.columns[without], axis=0) if without else self.values
        varying = values[np.ptp(values, axis=1) > 0].T
        if not varying.size:
            return np.ones((n, 1))
        centred = varying - varying.mean(axis=0)
        q, r, _ = linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="economic", pivoting=True)
        return np.column_stack([np.ones(n), q[:, abs(np.diag(r)) > ALIASED] * np.sqrt(n)])

    def matrix(self) -> np.ndarray:
        """The exposure's columns, then the `basis`."""
        basis = self.basis()
        n, size = basis.shape
        if n <= size + self.x.shape[1] + 1:
            raise FitFailure(TOO_FEW_ROWS)
        spread = np.linalg.norm(self.x - self.x.mean(axis=0), axis=0)
        left = np.linalg.qr(self.x - basis @ (basis.T @ self.x) / n, mode="r")
        if (np.ptp(self.x, axis=0) == 0).any() or (abs(np.diag(left)) <= ALIASED * spread).any():
            raise FitFailure(NO_VARIATION)
        return np.column_stack([self.x - self.x.mean(axis=0), basis])


def _grouping(table: pd.DataFrame, exposure: str, design: Design, can_mix: bool) -> str | None:
    """How groups enter: a "random" intercept, else "fixed" intercepts if they are large, else "clustered"."""
    if not design.group:
        return None
    if can_mix and not (design.weights or design.cluster or design.strata):
        return "random"
    within = table.groupby(design.group)[exposure].nunique()
    if len(within) <= min(MOST_INTERCEPTS, len(table) / ROWS_PER_INTERCEPT) and within.max() > 1:
        return "fixed"
    if design.cluster not in (None, design.group):
        raise InputError(
            f"The {len(within):,} groups of “{design.group}” cannot each have an intercept here, and "
            f"the errors are already clustered on “{design.cluster}”. Keep only one of the two."
        )
    return "clustered"
