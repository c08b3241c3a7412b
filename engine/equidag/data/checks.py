"""Faults that would stop or mislead a search. Each names its columns and offers a fix."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.columns import as_numbers, holds_numbers, level_names, stray_text
from equidag.data.covariance import Covariance
from equidag.data.guess import Guess, is_id_name, with_missing
from equidag.data.limits import FEWEST_ROWS
from equidag.data.overlap import never_together, related_variables
from equidag.data.prepare import analysed, filter_rows, recorded
from equidag.data.recipe import Filter, Preparation, Variable
from equidag.data.suspects import suspicious_codes
from equidag.errors import InputError, quoted

STRONG_SKEW = 2.0
MOSTLY_MISSING = 0.5
SAMPLE = 100_000  # rows that are enough to judge a distribution's shape
MOST_FIXES = 6


@dataclass(frozen=True)
class Fix:
    label: str
    changed: tuple[Variable, ...] = ()
    off: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()

    def applied(self, preparation: Preparation) -> Preparation:
        fixed = preparation.edited(*self.changed).switched_off(set(self.off))
        return replace(fixed, filters=(*fixed.filters, *self.filters))


@dataclass(frozen=True)
class Finding:
    kind: str
    weight: Literal["stop", "warning", "hint"]  # a search cannot run, may mislead, or could be better
    columns: tuple[str, ...]
    text: str
    fixes: tuple[Fix, ...] = ()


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
        column = recorded(data, variable, kept)
        try:
            values = analysed(column, variable)[0]
        except InputError as refusal:
            findings.append(_unusable(data[variable.name], column, variable, refusal))
            findings += _codes(data[variable.name], column, variable) if holds_numbers(column) else []
            continue
        own = list(_faults(data[variable.name], column, values, variable, guesses[variable.name]))
        findings += own
        if not any(finding.weight == "stop" for finding in own):
            sound[variable.name] = values.reset_index(drop=True)
    if len(sound) > 1:
        table = pd.DataFrame(sound, copy=False)
        findings += [*_relations(table), *_disjoint(table)]
    findings += _repeated_people(data, kept, guesses)
    return sorted(_gathered(findings), key=lambda finding: ("stop", "warning", "hint").index(finding.weight))


def _off(*names: str) -> tuple[Fix, ...]:
    return tuple(Fix(f"Switch off {name}", off=(name,)) for name in names[::-1][:MOST_FIXES][::-1])


def _as_gaps(label: str, whole: pd.Series, variable: Variable, codes: Sequence[str]) -> Fix:
    return Fix(label, (with_missing(whole, variable, (*variable.missing, *codes)),))


def _unusable(whole: pd.Series, column: pd.Series, variable: Variable, refusal: InputError) -> Finding:
    name, fixes, kind = variable.name, [], "type"
    if variable.kind == "continuous" and (strays := stray_text(column)):
        kind, fixes = "text", [_as_gaps(f"Treat {quoted(strays, 3)} as missing", whole, variable, strays)]
    elif variable.transform == "log" and holds_numbers(column):
        kind = "log"
        fixes = [
            Fix("Use rank-normal scores", (replace(variable, transform="rank"),)),
            Fix("Do not transform", (replace(variable, transform="none"),)),
        ]
    if kind != "log" and column.nunique() <= 30:
        fixes.append(Fix("Make it a category", (replace(variable, kind="unordered", transform="none"),)))
    if variable.kind != "continuous" and holds_numbers(column):
        fixes.append(Fix("Make it continuous", (replace(variable, kind="continuous"),)))
    return Finding(kind, "stop", (name,), str(refusal), (*fixes, *_off(name)))


def _faults(
    whole: pd.Series, column: pd.Series, values: pd.Series, variable: Variable, guess: Guess
) -> Iterator[Finding]:
    name = variable.name
    numbers = (values if holds_numbers(values) else values.cat.codes[values.notna()]).to_numpy(float)
    numbers = numbers[~np.isnan(numbers)]
    if not numbers.size or numbers.min() == numbers.max():
        fault = "is constant: it has the same value in every row" if numbers.size else "has no values"
        yield Finding("constant", "stop", (name,), f"“{name}” {fault}.", _off(name))
        return
    if count := int(np.isinf(numbers).sum()):
        fix = _as_gaps("Treat them as missing", whole, variable, ["inf", "-inf"])
        text = f"“{name}” is infinite in {count:,} of its rows, as after a division by zero."
        yield Finding("infinite", "stop", (name,), text, (fix, *_off(name)))
        return
    if guess.unfit in ("ID", "free text", "survey design"):
        what = {"ID": "an ID", "survey design": "a survey's weight or stratum"}.get(guess.unfit, guess.unfit)
        text = f"“{name}” looks like {what}, which is neither a cause nor an effect."
        yield Finding("ID", "warning", (name,), text, _off(name))
        return
    codes = _codes(whole, column, variable)
    yield from codes
    if (missing := 1 - len(numbers) / len(values)) > MOSTLY_MISSING:
        only = Fix(f"Keep only rows with {name}", filters=(Filter(name, "is recorded"),))
        yield Finding(
            "gaps",
            "warning",
            (name,),
            f"“{name}” is missing in {missing:.0%} of the rows.",
            (only, *_off(name)),
        )
    if codes:
        return
    if variable.kind == "continuous" and variable.transform in ("none", "standardise"):
        sample = numbers[:: len(numbers) // SAMPLE + 1]
        if abs(skew := pd.Series(sample).skew()) > STRONG_SKEW:
            use_log = skew > 0 and as_numbers(column).min() > 0
            changed = replace(variable, transform="log" if use_log else "rank")
            fix = Fix(f"{'Log' if use_log else 'Rank'} {name}", (changed,))
            yield Finding("skew", "hint", (name,), "", (fix,))
    if variable.kind == "unordered" and holds_numbers(column) and not variable.levels:
        yield Finding(
            "order", "hint", (name,), "", (Fix(f"{name} is ordered", (replace(variable, kind="ordered"),)),)
        )


def _codes(whole: pd.Series, column: pd.Series, variable: Variable) -> list[Finding]:
    if not (codes := suspicious_codes(column, variable)):
        return []
    shown = quoted(level_names(variable, codes), 4)
    text = f"In “{variable.name}”, {shown} may be no real answer, but a code for “refused” or “don't know”."
    fix = _as_gaps(f"Treat {shown} as missing", whole, variable, codes)
    return [Finding("codes", "warning", (variable.name,), text, (fix,))]


def _relations(table: pd.DataFrame | Covariance) -> Iterator[Finding]:
    for names, exact in related_variables(table):
        if exact:
            text = f"{quoted(names)} are exactly related: each can be computed from the rest. One must go."
        else:
            text = f"{quoted(names)} are almost exactly related, so their edges will be unreliable."
        yield Finding("related", "stop" if exact else "warning", names, text, _off(*names))


def _disjoint(table: pd.DataFrame) -> Iterator[Finding]:
    for name, others in never_together(table).items():
        text = f"“{name}” is never observed together with {quoted(others)}, so no test can drop that edge."
        yield Finding("apart", "warning", (name, *others), text, _off(name, *others[: MOST_FIXES - 1]))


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
        f"“{name}” looks like an ID, but {column.duplicated().sum():,} rows repeat an earlier value. The "
        "search takes each row for a different person: if the rows are visits, keep one with a row filter."
    )
    return [Finding("repeats", "warning", (name,), text)]


# For these, one finding covers all columns as soon as there are so many.
_TOGETHER = {
    "skew": (1, "Strongly skewed: {}. A few large values can then decide a correlation.", "Transform all"),
    "order": (
        1,
        "Read as codes with no order: {}. Ranks and counts are tested more sharply as ordered.",
        "All are ordered",
    ),
    "constant": (3, "Constant or empty: {}.", "Switch them off"),
    "infinite": (3, "With infinite values: {}.", "Treat those as missing"),
    "ID": (3, "These look like IDs, free text or survey weights: {}.", "Switch them off"),
    "log": (4, "With zeros or negative values, which have no log: {}.", "Use rank-normal scores"),
}


def _gathered(findings: list[Finding]) -> list[Finding]:
    for kind, (fewest, text, label) in _TOGETHER.items():
        alike = [finding for finding in findings if finding.kind == kind]
        if len(alike) < fewest:
            continue
        names, singly = (
            tuple(finding.columns[0] for finding in alike),
            [finding.fixes[0] for finding in alike],
        )
        changed = tuple(variable for fix in singly for variable in fix.changed)
        at_once = Fix(label, changed, tuple(name for fix in singly for name in fix.off))
        fixes = singly[:MOST_FIXES] * (fewest == 1) + [at_once] * (len(alike) > 1)
        findings = [finding for finding in findings if finding.kind != kind]
        findings.append(Finding(kind, alike[0].weight, names, text.format(quoted(names)), tuple(fixes)))
    return findings
