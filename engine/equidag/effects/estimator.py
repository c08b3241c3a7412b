"""The effect of one exposure on one outcome under any adjustment set, each fitted once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from equidag import progress
from equidag.blas import one_thread
from equidag.data.covariance import Covariance
from equidag.effects.cox import fit_cox
from equidag.effects.design import Design, Model
from equidag.effects.fit import (
    CONSTANT_OUTCOME,
    NO_CONVERGENCE,
    NO_INTERVAL,
    Fit,
    FitFailure,
    half_width,
    pooled,
)
from equidag.effects.glm import fit_binary, fit_count
from equidag.effects.linear import fit_covariance, fit_many, fit_weighted
from equidag.effects.mixed import fit_mixed
from equidag.effects.sample import Sample
from equidag.errors import InputError, quoted
from equidag.parallel import thread_map

Names = tuple[str, ...]
SCALES: dict[Model, Names] = {
    "linear": ("difference",),
    "binary": ("risk_difference", "risk_ratio", "odds_ratio"),
    "count": ("rate_ratio",),
    "survival": ("hazard_ratio",),
}
LONG = 20_000  # rows. From here on a fit is mostly outside Python, so that threads pay
RARE = 1_000  # a part of the rows keeps this many of the rarest exposure or outcome
HOLDS_OUTCOME = "Here the outcome causes the exposure, so the exposure has no effect on it."


class Estimator:
    """`data` may be a list of imputed tables, whose fits are pooled. `population` is as in `Sampling.of`."""

    def __init__(
        self,
        data: pd.DataFrame | Covariance | Sequence[pd.DataFrame],
        exposure: str,
        outcome: str,
        covariates: Iterable[str],
        design: Design | None = None,
        population: pd.DataFrame | None = None,
    ) -> None:
        self.exposure, self.outcome, self.design = exposure, outcome, design or Design()
        self.covariates = tuple(name for name in covariates if name not in (exposure, outcome))
        self.matrix = data if isinstance(data, Covariance) else None
        tables = [] if isinstance(data, Covariance) else [data] if isinstance(data, pd.DataFrame) else data
        self._refuse_absent(self.matrix.names if self.matrix else tuple(tables[0].columns))
        self._encode = [
            partial(Sample.of, table, exposure, outcome, self.covariates, self.design, population)
            for table in tables
        ]
        self.samples = [encode() for encode in self._encode]
        self.model: Model = self.samples[0].model if self.samples else "linear"
        self.levels = self.samples[0].levels if self.samples else ()
        self.contrast = (
            self.levels.index(self.design.level, 1) - 1 if self.design.level in self.levels[1:] else 0
        )
        self.scales = SCALES[self.model]
        self.scale = self.design.scale if self.model == "binary" else self.scales[0]
        self._fits: dict[frozenset[str], Fit] = {}
        self._rough_fits: dict[frozenset[str], Fit] = {}

    def _refuse_absent(self, columns: Names) -> None:
        design = self.design
        if self.matrix and (design.columns or design.model not in ("auto", "linear")):
            raise InputError("A covariance matrix allows only the plain linear model. Load the rows instead.")
        needed = (self.exposure, self.outcome, *self.covariates, *design.columns)
        if absent := [name for name in needed if name not in columns]:
            raise InputError(f"The data have no column {quoted(absent)}. Check the spelling.")
        if twice := [name for name in (self.exposure, self.outcome) if name in design.columns]:
            raise InputError(
                f"{quoted(twice)} is the exposure or the outcome, so it cannot also be the time, group, "
                "cluster, stratum or weight. Choose another column."
            )

    @cached_property
    def plain_samples(self) -> list[Sample]:
        """For models that have no random intercept."""
        return (
            self.samples
            if self.samples[0].group is None
            else [encode(can_mix=False) for encode in self._encode]
        )

    @property
    def compares_groups(self) -> bool:
        """Whether the groups are so many that they, and not the rows, are the units to resample."""
        design = self.design
        return bool(design.group) and not design.cluster and self.plain_samples[0].grouping == "clustered"

    @property
    def exposure_spread(self) -> float:
        """The standard deviation of a continuous exposure, in its own units."""
        if self.matrix:
            return self._spread_in(self.matrix, self.exposure)
        return float(np.nanstd(self.samples[0].x, ddof=1)) * self.design.per

    @property
    def outcome_spread(self) -> float:
        if self.matrix:
            return self._spread_in(self.matrix, self.outcome)
        return float(np.nanstd(self.samples[0].y, ddof=1))

    @staticmethod
    def _spread_in(data: Covariance, name: str) -> float:
        return float(data.matrix.diagonal()[data.names.index(name)] ** 0.5)

    @property
    def event_share(self) -> float:
        return float(np.nanmean(self.samples[0].y))

    @property
    def is_ratio(self) -> bool:
        return self.scale.endswith("ratio")

    @property
    def is_quick(self) -> bool:
        """Whether sets cost microseconds each, and not milliseconds."""
        return len(self.samples) == 1 and _is_ordinary(self.samples[0])

    def fits(self, sets: Sequence[Sequence[str]]) -> list[Fit]:
        return self._remembered(self._fits, self.samples, sets)

    def _remembered(
        self, known: dict[frozenset[str], Fit], samples: Sequence[Sample], sets: Sequence[Sequence[str]]
    ) -> list[Fit]:
        keys = list(map(frozenset, sets))
        if new := {key: names for key, names in zip(keys, sets, strict=True) if key not in known}:
            known.update(zip(new, self._fit(samples, list(new.values())), strict=True))
        return [known[key] for key in keys]

    def points(self, sets: Sequence[Sequence[str]], rows: np.ndarray | None = None) -> np.ndarray:
        """The estimates alone, NaN where a model fails. `rows` are positions in the table, and may repeat."""
        if rows is None:
            return self._points(self.fits(sets))
        # Each resample draws one imputation. Their mean would hide how much the imputations differ.
        sample = self.samples[rows.sum() % len(self.samples)].take(rows)
        if sample.group is not None and self.compares_groups:  # a group that is drawn twice is two groups
            copy = pd.Series(rows).groupby(rows).cumcount().to_numpy()
            sample = replace(sample, group=pd.factorize(sample.group * len(rows) + copy)[0])
        return self._points(self._fit([sample], sets))

    def rough_points(self, sets: Sequence[Sequence[str]]) -> np.ndarray:
        """For searching among very many sets. A large study gives them from a part of its rows."""
        if self._thinned is None:
            return self.points(sets)
        return self._points(self._remembered(self._rough_fits, [self._thinned], sets))

    @cached_property
    def _thinned(self) -> Sample | None:
        if not self.samples:
            return None
        sample = self.samples[0]
        rows = sample.rows_with(())
        kinds = [sample.x[rows]] * bool(self.levels) + [sample.y[rows, None]] * (self.model != "linear")
        counts = [np.count_nonzero(side, axis=0).min() for kind in kinds for side in (kind, kind == 0)]
        share = max([LONG / max(len(rows), 1), *(RARE / max(count, 1) for count in counts)])
        return sample.take(rows[np.random.default_rng(0).random(len(rows)) < share]) if share < 0.5 else None

    def _points(self, fits: Sequence[Fit]) -> np.ndarray:
        values = np.array([fit.value[self.contrast, self.scales.index(self.scale)] for fit in fits])
        return np.exp(values) if self.is_ratio else values

    def table(self, sets: Sequence[Sequence[str]], contrast: int | None = None) -> pd.DataFrame:
        """A row for each set. A binary outcome also gets each of its three scales in columns of their own."""
        return self.table_of(sets, self.fits(sets), contrast)

    def table_of(
        self,
        sets: Sequence[Sequence[str]],
        fits: Sequence[Fit],
        contrast: int | None = None,
        identified: Sequence[bool] | bool = True,
    ) -> pd.DataFrame:
        at = self.contrast if contrast is None else contrast
        shape = len(fits), max(len(self.levels) - 1, 1), len(self.scales)
        value, se = (np.array([fit[part] for fit in fits]).reshape(shape)[:, at] for part in (0, 1))
        if len(self.samples) > 1:
            df = np.array([np.broadcast_to(fit.df, shape[1:]) for fit in fits]).reshape(shape)[:, at]
        else:
            df = np.array([fit.df for fit in fits], float)[:, None]
        margin, columns = half_width(se, df), {}
        for i, scale in enumerate(self.scales):
            limits = value[:, i] + np.array([[0], [-1], [1]]) * margin[:, i]
            limits[0] = value[:, i]
            with np.errstate(over="ignore"):
                columns[scale] = np.exp(limits) if scale.endswith("ratio") else limits
        frame = {
            "adjusted_for": pd.Series(list(map(tuple, sets)), dtype=object),
            **dict(zip(("estimate", "low", "high"), columns[self.scale], strict=True)),
            "n": np.array([fit.n for fit in fits], np.int64),
            "se": se[:, self.scales.index(self.scale)],
            "note": pd.Series([fit.note for fit in fits], dtype=str),
            "identified": identified,
        }
        for scale, limits in columns.items() if len(columns) > 1 else ():
            frame |= dict(zip((scale, f"{scale}_low", f"{scale}_high"), limits, strict=True))
        return pd.DataFrame(frame)

    def constant(self, value: float, note: str, n: int = 0) -> Fit:
        """A row that rests on no model: no effect (0), or no answer (NaN)."""
        values = np.full((max(len(self.levels) - 1, 1), len(self.scales)), value)
        return Fit(values, values, np.inf, n, note)

    def guarded(self, model: Callable[[], Fit], n: int) -> Fit:
        """A model's fit, or a row that says why there is none."""
        try:
            with np.errstate(all="ignore"), one_thread():
                fit = model()
        except FitFailure as failure:
            return self.constant(np.nan, str(failure), n)
        except np.linalg.LinAlgError:
            return self.constant(np.nan, NO_CONVERGENCE, n)
        if not np.isfinite(fit.value).all():
            return self.constant(np.nan, NO_CONVERGENCE, n)
        return fit if np.all(fit.df > 0) else fit._replace(se=fit.se * np.nan, note=NO_INTERVAL)

    def _fit(self, samples: Sequence[Sample], sets: Sequence[Sequence[str]]) -> list[Fit]:
        regular = [names for names in sets if self.outcome not in names]
        if matrix := self.matrix:
            fits = (self._fit_matrix(matrix, names) for names in regular)
        else:
            each = []
            for done, sample in enumerate(samples):
                with progress.stage(done / len(samples), (done + 1) / len(samples)):
                    each.append(self._fit_sample(sample, regular))
            fits = iter(each[0]) if len(each) == 1 else map(pooled, zip(*each, strict=True))  # type: ignore[assignment]
        n = matrix.n if matrix else len(samples[0].rows_with(()))
        return [
            self.constant(0.0, HOLDS_OUTCOME, n) if self.outcome in names else next(fits) for names in sets
        ]

    def _fit_matrix(self, matrix: Covariance, names: Sequence[str]) -> Fit:
        exposure, outcome, per = self.exposure, self.outcome, self.design.per
        return self.guarded(lambda: fit_covariance(matrix, exposure, outcome, names, per), matrix.n)

    def _fit_sample(self, sample: Sample, sets: Sequence[Sequence[str]]) -> list[Fit]:
        if _is_ordinary(sample):
            return fit_many(sample, sets)
        if len(sample.y) >= LONG:
            return thread_map(lambda names: self._fit_rows(sample.complete(names)), sets)
        fits: list[Fit] = []
        for names in sets:
            progress.report(len(fits) / len(sets))
            fits.append(self._fit_rows(sample.complete(names)))
        return fits

    def _fit_rows(self, rows: Sample) -> Fit:
        if len(rows.y) and np.ptp(rows.y) == 0 and self.model != "survival":
            return self.constant(np.nan, CONSTANT_OUTCOME, len(rows.y))
        linear = fit_weighted if rows.group is None else fit_mixed
        model = {"binary": fit_binary, "count": fit_count, "survival": fit_cox}.get(self.model, linear)
        return self.guarded(lambda: model(rows), len(rows.y))


def _is_ordinary(sample: Sample) -> bool:
    return sample.model == "linear" and sample.group is None and sample.sampling.is_simple
