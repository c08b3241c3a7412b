"""Estimates in the user's units and words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from equidag.answer.rows import estimator_of, question_of
from equidag.errors import joined
from equidag.output.chart import Axis

if TYPE_CHECKING:
    from equidag.analysis import Analysis


def number(value: float, decimals: int | None = None) -> str:
    """With a true minus sign, and by default three significant digits."""
    if not math.isfinite(value):
        return "not available" if math.isnan(value) else "∞" if value > 0 else "−∞"
    places = decimals_for([value]) if decimals is None else decimals
    text = f"{value:.2e}" if places > 7 or abs(value) >= 1e9 else f"{value:,.{places}f}"
    return (text if float(text.replace(",", "")) else text.lstrip("-")).replace("-", "−")


def decimals_for(values: Iterable[float]) -> int:
    """The decimals that give the largest of some values three significant digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return max(0, 2 - math.floor(math.log10(largest))) if largest else 0


def listed(names: Iterable[str], labels: Mapping[str, str], most: int | None = None) -> str:
    """Such as "Age, Sex and BMI", or "nothing"."""
    shown = [labels.get(name, name) for name in names]
    if most is not None and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    last = ", and " if len(shown) > 1 and any(" and " in name for name in shown) else " and "
    return joined(shown, last) or "nothing"


@dataclass(frozen=True)
class Units:
    measure: str  # "difference in Weight change", "risk ratio for Death"
    contrast: str  # "Quit smoking: yes vs no", "per 1 kg of Weight"
    suffix: str  # written after a number: " kg", or ""
    is_ratio: bool
    is_risk: bool = False  # a risk difference, which is written in percentage points
    log_outcome: str | None = None  # the outcome's plain name, if it is analysed as a logarithm
    doubling: tuple[str, float] | None = None  # a logged exposure's plain name, and the steps in a doubling
    arms: tuple[str, ...] = ()  # of a categorical exposure: the reference, and the level compared with it
    decimals: int | None = None  # by default they suit the numbers at hand

    @property
    def null(self) -> float:
        """The estimate that means no effect."""
        return float(self.is_ratio)

    @property
    def factor(self) -> float:
        """From an estimate to the number that is shown."""
        return 100.0 if self.is_risk else 1.0

    @property
    def axis_title(self) -> str:
        """For an axis of estimates times `factor`."""
        unit = f" ({self.suffix.strip()})" if self.suffix else ""
        return f"{self.measure[0].upper()}{self.measure[1:]}{unit}"

    def _decimals(self, values: Iterable[float]) -> int:
        if self.is_ratio:
            return min(max(2, decimals_for(value - 1 for value in values) - 1), 6)
        return decimals_for(value * self.factor for value in values)

    def suited_to(self, values: ArrayLike) -> Units:
        """With the same decimals for every number, as in a table. One wild value does not set them."""
        distances = np.abs(np.ravel(np.asarray(values, float)) - self.null)
        distances = distances[np.isfinite(distances)]
        typical = np.quantile(distances, 0.75, method="lower") if len(distances) else 0
        return replace(self, decimals=self._decimals([self.null + typical]))

    def numbers(self, *values: float) -> list[str]:
        places = self._decimals(values) if self.decimals is None else self.decimals
        return [
            number(value * self.factor, None if self.is_ratio and value < 0.1 else places) for value in values
        ]

    def value(self, value: float) -> str:
        return self.numbers(value)[0] + self.suffix

    def span(self, low: float, high: float) -> str:
        """Such as "2.5 to 3.4 kg", or one number if the two read the same."""
        return " to ".join(dict.fromkeys(self.numbers(low, high))) + self.suffix

    def interval(self, estimate: float, low: float, high: float, short: bool = False) -> str:
        """Such as "3.35 kg (95% interval 2.41 to 4.28)", or in short "3.35 (2.41 to 4.28)"."""
        middle, lower, upper = self.numbers(estimate, low, high)
        if not short:
            middle += self.suffix
        if math.isnan(low) or math.isnan(estimate):
            return middle
        return f"{middle} ({'' if short else '95% interval '}{lower} to {upper})"

    def of_rows(self, rows: pd.DataFrame) -> str:
        """One row's estimate and interval, or the range of several."""
        rows = rows[rows["estimate"].notna()]
        if len(rows) == 1:
            return self.interval(*rows[["estimate", "low", "high"]].iloc[0])
        return self.span(rows["estimate"].min(), rows["estimate"].max()) if len(rows) else "no estimate"

    def reading(self, low: float, high: float, limits: Sequence[float] = ()) -> str:
        """What a range, or an estimate with its limits, means after a logarithm; otherwise ""."""
        name, steps = self.doubling or ("", 1.0)
        values = np.array([low, high, *limits])
        if self.log_outcome:
            percents = 100 * np.expm1(np.minimum(values * steps, 700))
            places = max(decimals_for(percents) - 1, 0)
            shown = [f"{'+' if percent > 0 else ''}{number(percent, places)}%" for percent in percents]
            before, after = "a change of ", f" in {self.log_outcome}"
        elif name and not self.is_risk:  # a risk difference is not linear in the size of the step
            shown = self.numbers(*(values**steps if self.is_ratio else values * steps))
            before, after = "about " * self.is_ratio, self.suffix
        else:
            return ""
        lead = f"With twice the {name}, that" if name else "That"
        interval = f" ({' to '.join(shown[2:])})" if limits else ""
        return f"{lead} is {before}{' to '.join(dict.fromkeys(shown[:2]))}{after}{interval}."


def effect_axis(rows: pd.DataFrame, units: Units) -> Axis:
    """An axis for these rows, with room beyond their intervals and no effect in view."""
    values = np.append(rows[["estimate", "low", "high"]].to_numpy() * units.factor, units.null)
    with np.errstate(divide="ignore"):
        values = np.log(values) if units.is_ratio else values
    values = values[np.isfinite(values)]
    ends = np.array([values.min(), values.max()]) + np.array([-0.05, 0.05]) * (np.ptp(values) or 1)
    low, high = np.exp(ends) if units.is_ratio else ends
    return Axis(units.axis_title, log=units.is_ratio, limits=(float(low), float(high)))


def units_of(analysis: Analysis, scale: str | None = None) -> Units:
    """Of the study's scale, or of another of its model's."""
    fits, design = estimator_of(analysis), analysis.study.design
    scale = scale or fits.scale
    settings = analysis.study.preparation.settings
    exposure, outcome = (settings[name] for name in question_of(analysis))
    if fits.matrix and np.allclose(fits.matrix.matrix.diagonal(), 1):  # correlations have lost the units
        exposure, outcome = replace(exposure, unit="SD"), replace(outcome, unit="SD")
    named = analysis.prepared.levels
    if levels := fits.levels:
        if len(levels) == 2 and analysis.prepared.kinds[exposure.name] == "binary":
            levels = named.get(exposure.name, levels)
        contrast = f"{exposure.shown}: {levels[fits.contrast + 1]} vs {levels[0]}"
    else:
        contrast = f"per {design.per:g} {exposure.shown_unit or 'unit' + 's' * (design.per != 1)}"
        contrast = f"{contrast} of {exposure.label or exposure.name}".replace(
            "per 1 log units", "per 1 log unit"
        )
    is_linear = fits.model == "linear"
    event = named.get(outcome.name, ("", ""))[-1] if fits.model != "count" else ""
    event = f" = {event}" if event.lower() not in ("", "1", "yes", "true") else ""
    if is_linear and len(named.get(outcome.name, ())) == 2:
        measure, unit = f"difference in the proportion with {outcome.shown}{event}", ""
    elif is_linear:
        measure = f"difference in {outcome.shown}"
        unit = "" if outcome.transform == "log" else outcome.shown_unit
        if analysis.prepared.kinds.get(outcome.name) == "ordered":  # it enters by its ranks
            unit = "levels"
    else:
        measure = f"{scale.replace('_', ' ')} for {outcome.shown}{event}"
        unit = "" if scale.endswith("ratio") else "percentage points"
    is_logged = exposure.transform == "log" and not levels
    return Units(
        measure,
        contrast,
        f" {unit}" if unit else "",
        scale.endswith("ratio"),
        scale == "risk_difference",
        (outcome.label or outcome.name) if is_linear and outcome.transform == "log" else None,
        (exposure.label or exposure.name, math.log(2) / design.per) if is_logged else None,
        tuple(f"{exposure.shown}: {levels[at]}" for at in (0, fits.contrast + 1) if levels),
    )
