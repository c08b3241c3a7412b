"""Faults that would stop or mislead a search. Each names its columns and offers a fix."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.covariance import Covariance
from equidag.data.findings import MOST_FIXES, Finding, gathered, keeping_rows_with, switching_off
from equidag.data.guess import SOURCE_FILE, Guess, is_id_name
from equidag.data.limits import FEWEST_ROWS
from equidag.data.overlap import never_together, related_variables
from equidag.data.prepare import filter_rows
from equidag.data.recipe import Preparation
from equidag.data.suspects import SAMPLE
from equidag.data.variable_checks import check_variable
from equidag.errors import quoted


def check(
    data: pd.DataFrame | Covariance, preparation: Preparation, guesses: Mapping[str, Guess]
) -> list[Finding]:
    """The findings on the variables in use, the gravest first."""
    if isinstance(data, Covariance):
        names = [variable.name for variable in preparation.variables]
        return list(_relations(data.select(names))) if len(names) > 1 else []
    kept, _ = filter_rows(data, preparation)
    if kept.sum() < FEWEST_ROWS:
        text = f"There are too few rows: {kept.sum()}{' pass the row filters' * bool(preparation.filters)}."
        return [Finding("rows", "stop", (), f"{text} At least {FEWEST_ROWS} are needed.")]
    findings, sound = [], {}
    for number, variable in enumerate(preparation.variables):
        progress.report(number / len(preparation.variables))
        own, values = check_variable(data, variable, kept, guesses[variable.name])
        findings += own
        if values is not None:
            sound[variable.name] = values.reset_index(drop=True)
    table = pd.DataFrame(sound, copy=False)
    if len(sound) > 1:
        findings += [*_relations(table), *_disjoint(table)]
    if len(sound) == len(preparation.variables) > 1:
        findings += _empty_rows(table)
    if SOURCE_FILE in data:
        findings += _unlike_files(table, data[SOURCE_FILE][kept].reset_index(drop=True))
    return gathered(findings + _repeated_people(data, kept, guesses))


def _relations(table: pd.DataFrame | Covariance) -> Iterator[Finding]:
    for names, exact in related_variables(table):
        if exact:
            text = f"{quoted(names)} are exactly related: one can be computed from the rest. One must go."
        else:
            text = f"{quoted(names)} are almost exactly related, so their edges will be unreliable."
        yield Finding("related", "stop" if exact else "warning", names, text, switching_off(*names))


def _disjoint(table: pd.DataFrame) -> Iterator[Finding]:
    for name, others in never_together(table).items():
        text = f"“{name}” is never observed together with {quoted(others)}, so no test can drop that edge."
        yield Finding(
            "apart", "warning", (name, *others), text, switching_off(name, *others[: MOST_FIXES - 1])
        )


def _empty_rows(table: pd.DataFrame) -> Iterator[Finding]:
    """As a join leaves them. They would count in the n of Table 1 and of the methods."""
    empty = np.ones(len(table), bool)
    for _, column in table.items():
        empty &= column.isna().to_numpy()
        if not empty.any():
            return
    fullest = table.count().idxmax()
    text = f"No variable in use has a value in {empty.sum():,} of the rows, which still count in n."
    yield Finding("empty rows", "warning", (fullest,), text, (keeping_rows_with(fullest),))


def _repeated_people(data: pd.DataFrame, kept: np.ndarray, guesses: Mapping[str, Guess]) -> list[Finding]:
    ids = {
        name: data[name][kept].dropna()
        for name, guess in guesses.items()
        if guess.unfit == "ID" and is_id_name(name)
    }
    if not ids or any(column.is_unique for column in ids.values()):
        return []
    name, column = next(iter(ids.items()))
    text = (
        f"“{name}” looks like an ID, but repeats in {column.duplicated().sum():,} of the rows. The search "
        "takes each row for a different person: if the rows are visits, keep one with a row filter."
    )
    if SOURCE_FILE in data:
        text += " To put files on the same people side by side, give them different groups on the File tab."
    return [Finding("repeats", "warning", (name,), text)]


def _unlike_files(table: pd.DataFrame, files: pd.Series) -> Iterator[Finding]:
    """Variables that stacked files seem to give in different units or codes."""
    for name, column in table.iloc[:: len(table) // SAMPLE + 1].items():
        parts = {file: part for file, part in column.dropna().groupby(files) if len(part) >= 2 * FEWEST_ROWS}
        varying = {file: part for file, part in parts.items() if part.nunique() > 1}
        first = next(iter(varying), None)
        if other := next((file for file, part in varying.items() if _unlike(varying[first], part)), None):
            text = (
                f"“{name}” has quite different values in {first} and {other}. Check that the files use the "
                "same unit and codes."
            )
            yield Finding("files", "warning", (name,), text, switching_off(name))


def _unlike(a: pd.Series, b: pd.Series) -> bool:
    if a.dtype == float:
        return max(a.quantile(0.05), b.quantile(0.05)) > min(a.quantile(0.95), b.quantile(0.95))
    return min((~a.isin(b.unique())).mean(), (~b.isin(a.unique())).mean()) > 0.2
