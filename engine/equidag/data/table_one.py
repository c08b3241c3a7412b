"""Table 1: the sample by groups, with standardised differences."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from equidag.data.columns import as_numbers
from equidag.data.covariance import Covariance
from equidag.data.prepare import analysed, filter_rows, recorded
from equidag.data.recipe import Preparation, Variable
from equidag.errors import InputError

MOST_GROUPS = 8
TABLE_ONE_NOTE = (
    "Mean (SD), median [quartiles] for log- or rank-transformed variables, or n (%) of those with a value. "
    "SMD: the standardised mean difference on the analysed scale, the largest between any two groups; "
    "above about 0.1 the groups differ noticeably."
)


def table_one(
    data: pd.DataFrame | Covariance, preparation: Preparation, by: str | None = None
) -> pd.DataFrame:
    """The variables in use, overall and by the groups of one, which is cut at its median if continuous."""
    if isinstance(data, Covariance):
        raise InputError("Table 1 needs the rows, and only a matrix is loaded.")
    kept, _ = filter_rows(data, preparation)
    if not kept.any():
        raise InputError("No row passes the row filters. Loosen a filter.")
    groups = {"All": np.ones(kept.sum(), bool)}
    if grouping := next((variable for variable in preparation.variables if variable.name == by), None):
        groups |= _groups(recorded(data, grouping, kept), grouping)
    rows = [["n", *(f"{members.sum():,}" for members in groups.values()), "", ""]]
    for variable in preparation.variables:
        if variable.name != by:
            rows += _rows(recorded(data, variable, kept), variable, list(groups.values()))
    table = pd.DataFrame(rows, columns=["Variable", *groups, "Missing", "SMD"])
    return table if len(groups) > 1 else table.drop(columns="SMD")


def standardised_difference(a: np.ndarray, b: np.ndarray) -> float:
    """The Mahalanobis distance between two groups' means, by their average covariance.

    For one column this is |m₁ − m₂| / √((s₁² + s₂²) / 2); a category has a column for each level.
    """
    if min(len(a), len(b)) < 2:
        return np.nan
    shift = a.mean(axis=0) - b.mean(axis=0)
    spread = np.atleast_2d(np.cov(a, rowvar=False) + np.cov(b, rowvar=False)) / 2
    scaled = np.linalg.pinv(spread, 1e-10) @ shift
    # A difference where neither group varies is complete separation.
    return float(np.sqrt(max(shift @ scaled, 0))) if np.allclose(spread @ scaled, shift) else np.inf


def _number_text(value: float, spread: float) -> str:
    """With enough decimals to show two or three digits of the spread."""
    if not np.isfinite(value):
        return "–"
    decimals = (
        int(np.clip(1 - np.floor(np.log10(spread)), 0 if spread >= 100 else 1, 8))
        if 0 < spread < np.inf
        else 1
    )
    return f"{value:,.{decimals}f}"


def _groups(column: pd.Series, variable: Variable) -> dict[str, np.ndarray]:
    values, _, levels = analysed(column, variable)
    label = variable.label or variable.name
    if levels and len(levels) <= MOST_GROUPS:
        return {
            f"{label}: {level}": members
            for level, members in zip(levels, _indicators(values, levels).T, strict=True)
        }
    if levels:
        raise InputError(
            f"“{label}” has {len(levels)} levels, and Table 1 has room for {MOST_GROUPS}. Choose another."
        )
    numbers = as_numbers(column).to_numpy()
    if np.isnan(numbers).all():
        raise InputError(f"“{label}” has no value in these rows. Choose another.")
    median = np.nanmedian(numbers)
    if median == np.nanmax(numbers):
        return {f"{label} < {median:.4g}": numbers < median, f"{label} = {median:.4g}": numbers == median}
    return {f"{label} ≤ {median:.4g}": numbers <= median, f"{label} > {median:.4g}": numbers > median}


def _indicators(values: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    codes = values if values.dtype == float else values.cat.codes
    return codes.to_numpy()[:, None] == np.arange(len(levels))


def _rows(column: pd.Series, variable: Variable, groups: list[np.ndarray]) -> Iterator[list[str]]:
    values, _, levels = analysed(column, variable)
    present = values.notna().to_numpy()
    groups = [members & present for members in groups]
    block = _indicators(values, levels) if levels else values.to_numpy(float)[:, None]
    parts = [block.compress(members, axis=0).astype(float, order="F") for members in groups]
    pairs = combinations(parts[1:], 2)
    differences = [standardised_difference(a, b) for a, b in pairs] if np.isfinite(parts[0]).all() else []
    largest = np.fmax.reduce([np.nan, *differences])
    end = [f"{(~present).sum():,}", "" if np.isnan(largest) else f"{largest:.2f}"]
    label = (variable.label or variable.name) + (f", {variable.unit}" if variable.unit else "")

    def shares(level: int) -> list[str]:
        return [
            f"{part[:, level].sum():,.0f} ({part[:, level].mean():.1%})" if len(part) else "–"
            for part in parts
        ]

    if len(levels) == 2:
        yield [f"{label}: {levels[1]}", *shares(1), *end]
    elif levels:
        yield [label, *[""] * len(groups), *end]
        yield from ([f"\u2003{name}", *shares(level), "", ""] for level, name in enumerate(levels))
    else:
        numbers = as_numbers(column)
        by_median = variable.transform in ("log", "rank")
        spread = numbers.quantile(0.75) - numbers.quantile(0.25) if by_median else numbers.std()
        yield [label, *(_summary(numbers[members], by_median, spread) for members in groups), *end]


def _summary(numbers: pd.Series, by_median: bool, spread: float) -> str:
    if by_median:
        return "{} [{}, {}]".format(
            *(_number_text(value, spread) for value in numbers.quantile([0.5, 0.25, 0.75]))
        )
    return f"{_number_text(numbers.mean(), spread)} ({_number_text(numbers.std(), spread)})"
