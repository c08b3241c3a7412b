"""From the table as it was read to the table that is analysed."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

from equidag.data.bounds import stand_ins
from equidag.data.columns import as_categories, as_numbers, level_names, text_to_numbers, without_codes
from equidag.data.covariance import Covariance
from equidag.data.encode import MOST_LEVELS
from equidag.data.limits import FEWEST_ROWS
from equidag.data.recipe import Filter, Kind, Preparation, Variable
from equidag.errors import InputError, quoted

_COMPARISONS = {"≥": operator.ge, ">": operator.gt, "≤": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Step:
    """One stage of the row flow."""

    text: str
    rows: int
    removed: int = 0


@dataclass(frozen=True, eq=False)
class Prepared:
    """In both tables a continuous variable is a float, a binary one is 0.0 or 1.0, and the others are
    categoricals of their level names, ordered or not. Gaps are kept. Rows count from 0."""

    table: pd.DataFrame | Covariance  # the variables, then the design's columns
    searched: pd.DataFrame | Covariance  # the variables only; a censored outcome as its martingale residual
    flow: tuple[Step, ...]
    kinds: dict[str, Kind]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # names; of a binary variable's 0 and 1
    kept: np.ndarray | None = None  # which rows of the data passed the filters, for a survey's subpopulation


def prepare(
    data: pd.DataFrame | Covariance,
    preparation: Preparation,
    design_columns: Sequence[str] = (),
    censoring: tuple[str, str] | None = None,
) -> Prepared:
    """Mark gaps, filter rows, then type and transform. `censoring` names an event and its follow-up time."""
    names = [variable.name for variable in preparation.variables]
    if len(names) < 2:
        raise InputError("A graph needs at least two variables. Switch more of them on, on the Data page.")
    if isinstance(data, Covariance):
        _refuse_absent(names, data.names)
        matrix = data.select(names)
        flow = (Step("Rows behind the matrix", data.n),)
        return Prepared(matrix, matrix, flow, dict.fromkeys(names, "continuous"))
    _refuse_absent([*names, *design_columns], data.columns)
    kept, steps = filter_rows(data, preparation)
    if kept.sum() < FEWEST_ROWS:
        cause = (
            "pass the row filters. Loosen a filter" if preparation.filters else "are in the data. Add rows"
        )
        raise InputError(f"Too few rows: only {kept.sum()} {cause}; at least {FEWEST_ROWS} are needed.")

    columns, kinds, levels = {}, {}, dict[str, tuple[str, ...]]()
    for variable in preparation.variables:
        name = variable.name
        columns[name], kinds[name], named = analysed(recorded(data, variable, kept), variable)
        levels |= {name: named} if named else {}
    settings = preparation.settings
    design = {
        name: recorded(data, settings.get(name, Variable(name)), kept)
        for name in design_columns
        if name not in columns
    }
    table = _frame(columns | design)
    searched = table[names]
    if censoring and censoring[0] in columns:
        event, time = censoring
        searched = searched.assign(**{event: martingale_residual(table[event], table[time])})
    return Prepared(table, searched, steps, kinds, levels, kept)


def recorded(data: pd.DataFrame, variable: Variable, kept: np.ndarray | None = None) -> pd.Series:
    """A variable's untransformed values in the kept rows, with its missing codes as gaps."""
    column = data[variable.name]
    column = without_codes(column if kept is None or kept.all() else column[kept], variable.missing)
    return column.replace(numbers) if column.dtype == "str" and (numbers := stand_ins(variable)) else column


def analysed(column: pd.Series, variable: Variable) -> tuple[pd.Series, Kind, tuple[str, ...]]:
    """Recorded values as they enter the analysis, with their type and the names of their levels."""
    kind = kind_of(variable, column)
    if kind == "continuous":
        return _transformed(as_numbers(column), variable), kind, ()
    values, levels = _categories(column, variable, kind)
    return values, kind, levels


def kind_of(variable: Variable, column: pd.Series) -> Kind:
    if variable.kind:
        return variable.kind
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return "ordered"
    return "continuous" if column.dtype.kind in "iufbmM" else "unordered"


def filter_rows(data: pd.DataFrame, preparation: Preparation) -> tuple[np.ndarray, tuple[Step, ...]]:
    _refuse_absent([rule.column for rule in preparation.filters], data.columns)
    kept, steps = np.ones(len(data), bool), [Step("Rows in the data", len(data))]
    settings = preparation.settings
    for rule in preparation.filters:
        variable = settings.get(rule.column, Variable(rule.column))
        kept &= _passes(recorded(data, variable), rule, variable)
        rows = int(kept.sum())
        steps.append(Step(filter_text(rule, variable), rows, steps[-1].rows - rows))
    return kept, tuple(steps)


def filter_text(rule: Filter, variable: Variable) -> str:
    """Such as "Age ≥ 65"."""
    values = rule.values if rule.test in _COMPARISONS else level_names(variable, rule.values)
    return f"{variable.label or variable.name} {rule.test} {' or '.join(dict.fromkeys(values))}".strip()


def martingale_residual(event: pd.Series, time: pd.Series) -> np.ndarray:
    """The event less the Nelson–Aalen hazard up to its time: the residual of a Cox model with no terms."""
    if event.dtype != float or not event.dropna().isin((0, 1)).all():
        raise InputError(
            f"A survival outcome says whether the event happened, but “{event.name}” is not binary. "
            "Choose the event as the outcome, and its time as the follow-up time."
        )
    events, times = event.to_numpy(), as_numbers(time).to_numpy()
    known = ~np.isnan(events) & ~np.isnan(times)
    _, at, leaving = np.unique(times[known], return_inverse=True, return_counts=True)
    at_risk = leaving[::-1].cumsum()[::-1]
    residual = np.full(len(events), np.nan)
    residual[known] = events[known] - (np.bincount(at, events[known]) / at_risk).cumsum()[at]
    return residual


def _passes(column: pd.Series, rule: Filter, variable: Variable) -> np.ndarray:
    present = column.notna().to_numpy()
    if rule.test == "is recorded":
        return present
    if rule.test in _COMPARISONS:
        bound = text_to_numbers(rule.values)
        if len(bound) != 1 or np.isnan(bound[0]):
            raise InputError(f"The filter on “{rule.column}” needs one number to compare with.")
        return _COMPARISONS[rule.test](as_numbers(column).to_numpy(), bound[0])
    if not rule.values:
        raise InputError(f"The filter on “{rule.column}” needs a value. Choose one or more.")
    names = level_names(variable, rule.values)
    merged = (level.value for level in variable.levels if (level.label or level.value) in names)
    other = without_codes(column, (*rule.values, *merged)).notna().to_numpy()
    return other if rule.test == "is not" else present & ~other


def _transformed(values: pd.Series, variable: Variable) -> pd.Series:
    if variable.transform == "log":
        if count := int((values <= 0).sum()):
            raise InputError(
                f"“{variable.name}” is zero or negative in {count:,} of its rows, which have no log. "
                "Use the rank-normal transform, or mark those values as missing."
            )
        return np.log(values)
    if variable.transform == "standardise" and not np.isinf(values).any():
        return (values - values.mean()) / (values.std() or 1.0)
    if variable.transform == "rank":
        return ndtri((values.rank() - 3 / 8) / (values.count() + 1 / 4))  # Blom's scores
    return values


def _categories(column: pd.Series, variable: Variable, kind: Kind) -> tuple[pd.Series, tuple[str, ...]]:
    values = as_categories(column, variable)
    named = level_names(variable, values.cat.categories)
    levels = tuple(dict.fromkeys(named))  # levels with one name are merged
    most = {"binary": 2, "unordered": MOST_LEVELS}.get(kind, len(levels))
    if len(levels) > most:
        raise InputError(
            f"“{variable.name}” has {len(levels):,} different values ({quoted(levels, 4)}), and a variable "
            f"that is {kind} can have {most}. Change its type, mark codes as missing, or switch it off."
        )
    codes = np.append(pd.Index(levels).get_indexer(named), -1)[values.cat.codes]
    if kind == "binary":
        return pd.Series(np.where(codes < 0, np.nan, codes)), levels
    return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered")), levels


def _frame(columns: dict[str, pd.Series]) -> pd.DataFrame:
    """Untouched columns share their memory with the data."""
    return pd.DataFrame({name: values.reset_index(drop=True) for name, values in columns.items()}, copy=False)


def _refuse_absent(wanted: Sequence[str], present: Sequence[str]) -> None:
    if absent := sorted(set(wanted) - set(present)):
        raise InputError(
            f"The study uses {quoted(absent)}, which the data do not have. Open the file it was made for."
        )
