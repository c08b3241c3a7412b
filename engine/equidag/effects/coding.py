"""The outcome and the exposure as numbers: which model, which level is the event, and which the reference."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from equidag.data.columns import as_categories
from equidag.data.encode import encode
from equidag.data.recipe import Variable
from equidag.effects.design import Design, Model
from equidag.errors import InputError, quoted

MOST_EXPOSURE_LEVELS = 30


def model_for(outcome: pd.Series, design: Design) -> Model:
    if design.model not in ("auto", "linear", "binary", "count", "survival"):
        raise InputError(f"“{design.model}” is not a model. Choose linear, binary, count or survival.")
    if design.model == "survival" and not design.time:
        raise InputError("A time-to-event model needs the follow-up time. Choose its column.")
    if design.time and design.model not in ("count", "survival"):
        raise InputError(
            f"The follow-up time “{design.time}” is used only for a count or a time to event. Choose one of "
            "those models, or no time."
        )
    if design.model != "auto":
        return design.model
    return "binary" if outcome.nunique() == 2 else "linear"


def _levels(column: pd.Series) -> list[object]:
    """The values that occur. Plain text is ordered as on the Data page, so "case" follows "control"."""
    levels = pd.Series(pd.Categorical(column).remove_unused_categories().categories)
    if _is_unordered(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        levels = levels[as_categories(levels, Variable(str(column.name))).sort_values().index]
    return list(levels)


def _is_unordered(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return not column.cat.ordered
    return not pd.api.types.is_numeric_dtype(column)


def _indicators(column: pd.Series, levels: Sequence[object]) -> np.ndarray:
    marks = np.column_stack([(column == level).to_numpy(float, na_value=0) for level in levels])
    marks[column.isna().to_numpy()] = np.nan
    return marks


def outcome_values(column: pd.Series, model: Model) -> np.ndarray:
    name, count = column.name, column.nunique()
    if count < 2 and model != "survival":
        raise InputError(f"The outcome “{name}” does not vary. Choose another outcome, or loosen a filter.")
    if model in ("binary", "survival"):
        if count > 2:
            raise InputError(
                f"The outcome “{name}” has {count:,} different values, and this model needs two: no event, "
                "and event. Choose another model."
            )
        if count == 2:
            return _indicators(column, _levels(column)[1:])[:, 0]
    if model == "count" and isinstance(column.dtype, pd.CategoricalDtype):  # its ranks are not its values
        raise InputError(f"The outcome “{name}” is a category. For a count, mark it as continuous.")
    if count > 2 and _is_unordered(column):
        raise InputError(
            f"The outcome “{name}” has {count:,} unordered categories, so there is no single effect on it. "
            "Mark it as ordered on the Data page, or as continuous if it is a count or a score."
        )
    values = encode(column.to_frame()).values[:, 0]
    if model == "count" and (values < 0).any():
        raise InputError(
            f"The outcome “{name}” has negative values, so it is no count. Choose another model."
        )
    return values


def exposure_values(column: pd.Series, design: Design) -> tuple[np.ndarray, tuple[str, ...]]:
    """A column for each contrast, and the levels with the reference first (none if it is continuous)."""
    count = column.nunique()
    if count < 2:
        raise InputError(f"The exposure “{column.name}” does not vary. Choose another, or loosen a filter.")
    if count > 2 and not isinstance(column.dtype, pd.CategoricalDtype) and not _is_unordered(column):
        if not 0 < design.per < np.inf:
            raise InputError(f"The effect is asked for per {design.per} units. Choose a step above 0.")
        return encode(column.to_frame()).values / design.per, ()
    if count > MOST_EXPOSURE_LEVELS:
        raise InputError(
            f"The exposure “{column.name}” has {count:,} levels, and up to {MOST_EXPOSURE_LEVELS} can each "
            "be compared with a reference. Treat it as continuous, or merge levels."
        )
    named = {str(level).removesuffix(".0" * isinstance(level, float)): level for level in _levels(column)}
    if unknown := [name for name in (design.reference, design.level) if name not in (None, *named)]:
        raise InputError(f"{quoted(unknown)} is not a level of “{column.name}”. Choose from {quoted(named)}.")
    order = sorted(named, key=lambda name: name != design.reference)
    if design.level == order[0]:
        raise InputError(f"“{design.level}” is the reference level. Compare another level with it.")
    return _indicators(column, [named[name] for name in order[1:]]), tuple(order)
