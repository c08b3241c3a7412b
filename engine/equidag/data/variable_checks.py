"""Faults that lie in one variable's values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from equidag.data.bounds import proposed_stand_ins, with_stand_ins
from equidag.data.columns import MOST_CODES, as_categories, as_numbers, holds_numbers, level_names, stray_text
from equidag.data.findings import BOUNDS, Finding, Fix, keeping_rows_with, switching_off
from equidag.data.guess import MOST_LISTED, Guess, with_missing
from equidag.data.prepare import analysed, recorded
from equidag.data.recipe import Level, Variable
from equidag.data.suspects import SAMPLE, far_values, rare_levels, second_spellings, suspicious_codes
from equidag.errors import InputError, quoted

STRONG_SKEW = 2.0
MOSTLY_MISSING = 0.5


def check_variable(
    data: pd.DataFrame, variable: Variable, kept: np.ndarray, guess: Guess
) -> tuple[list[Finding], pd.Series | None]:
    """Its findings, and its analysed values unless a finding stops the search."""
    checked = _Checked(data[variable.name], recorded(data, variable, kept), variable)
    try:
        values = analysed(checked.column, variable)[0]
    except InputError as refusal:
        return [checked.unusable(refusal), *(checked.codes() if holds_numbers(checked.column) else ())], None
    findings = list(checked.faults(values, guess))
    return findings, None if any(finding.weight == "stop" for finding in findings) else values


class _Checked:
    def __init__(self, whole: pd.Series, column: pd.Series, variable: Variable) -> None:
        self.whole, self.column, self.variable, self.name = whole, column, variable, variable.name

    def unusable(self, refusal: InputError) -> Finding:
        column, variable, fixes, kind, text = self.column, self.variable, [], "type", str(refusal)
        if variable.kind == "continuous" and (strays := stray_text(column)):
            kind, fixes = "text", [self._as_gaps(strays)]
            if numbers := proposed_stand_ins(column, strays):
                kind, text = "bounds", f"“{self.name}” has {quoted(numbers, 4)} among its numbers. {BOUNDS}"
                label = ", ".join(f"“{bound}” as {numbers[bound]}" for bound in list(numbers)[:3])
                label += f", and {len(numbers) - 3} more" * (len(numbers) > 3)
                fixes.insert(0, Fix(f"Take {label}", (with_stand_ins(variable, numbers),)))
        elif variable.transform == "log":
            kind = "log"
            fixes = [
                self._fix("Use rank-normal scores", transform="rank"),
                self._fix("Do not transform", transform="none"),
            ]
        if kind != "log" and column.nunique() <= MOST_LISTED:
            fixes.append(self._fix("Make it a category", kind="unordered", transform="none"))
        if variable.kind != "continuous" and holds_numbers(column):
            fixes.append(self._fix("Make it continuous", kind="continuous"))
        return Finding(kind, "stop", (self.name,), text, (*fixes, *switching_off(self.name)))

    def faults(self, values: pd.Series, guess: Guess) -> Iterator[Finding]:
        name, off = self.name, switching_off(self.name)
        numbers = (values if holds_numbers(values) else values.cat.codes[values.notna()]).to_numpy(float)
        numbers = numbers[~np.isnan(numbers)] if values.hasnans else numbers
        low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
        if low >= high:
            fault = "is constant: it has the same value in every row" if numbers.size else "has no values"
            if 0 < len(numbers) < len(values):
                fault = "has one value, and gaps. If a gap means “no”, fill that in, in the file"
            yield Finding("constant", "stop", (name,), f"“{name}” {fault}.", off)
            return
        if np.isinf([low, high]).any():
            fix = replace(self._as_gaps(["inf", "-inf"]), label="Treat them as missing")
            count = np.isinf(numbers).sum()
            text = f"“{name}” is infinite in {count:,} of its rows, as after a division by zero."
            yield Finding("infinite", "stop", (name,), text, (fix, *off))
            return
        if guess.unfit in ("ID", "free text", "survey design"):
            what = {"ID": "an ID", "survey design": "a survey's weight or stratum"}.get(
                guess.unfit, guess.unfit
            )
            text = f"“{name}” looks like {what}, which is neither a cause nor an effect."
            yield Finding("ID", "warning", (name,), text, off)
            return
        # One doubt at a time, since a code for "refused" is also far out, and also makes for skew.
        doubts = (
            self._doubts_on_numbers(numbers)
            if self.variable.kind == "continuous"
            else self._doubts_on_levels()
        )
        if doubt := next(self.codes(), None) or next(doubts, None):
            yield doubt
        if (missing := 1 - len(numbers) / len(values)) > MOSTLY_MISSING:
            text = f"“{name}” is missing in {missing:.0%} of the rows."
            yield Finding("gaps", "warning", (name,), text, (keeping_rows_with(name), *off))

    def codes(self) -> Iterator[Finding]:
        column = as_numbers(self.column) if self.variable.kind == "continuous" else self.column
        if codes := suspicious_codes(column, self.variable):
            shown = quoted(level_names(self.variable, codes), 4)
            text = (
                f"In “{self.name}”, {shown} may be no real answer, but a code for “refused” or “don't know”."
            )
            yield Finding("codes", "warning", (self.name,), text, (self._as_gaps(codes),))

    def _doubts_on_numbers(self, numbers: np.ndarray) -> Iterator[Finding]:
        name, transform = self.name, self.variable.transform
        if transform == "rank" or self.column.dtype.kind in "mM":
            return
        if transform != "none":
            numbers = as_numbers(self.column).dropna().to_numpy()
        if far := far_values(numbers):
            text = (
                f"“{name}” has {quoted(far, 4)}, far from all its other values, as a typing error, a code "
                "or another unit would be. One such value can decide a correlation."
            )
            fixes = self._as_gaps(far), self._fix("Use rank-normal scores", transform="rank")
            yield Finding("far", "warning", (name,), text, fixes)
        skew = pd.Series(numbers[:: len(numbers) // SAMPLE + 1]).skew()
        if transform != "log" and abs(skew) > STRONG_SKEW:
            better = "log" if skew > 0 and numbers.min() > 0 else "rank"
            yield Finding(
                "skew", "hint", (name,), "", (self._fix(f"{better.title()} {name}", transform=better),)
            )

    def _doubts_on_levels(self) -> Iterator[Finding]:
        name, variable = self.name, self.variable
        if holds_numbers(self.column):
            labelled = variable.levels and all(level.label for level in variable.levels)
            if variable.kind == "unordered" and not labelled and self.column.nunique() <= MOST_CODES:
                yield Finding(
                    "order", "hint", (name,), "", (self._fix(f"{name} is ordered", kind="ordered"),)
                )
        if self.column.dtype != "str":
            return
        by_value = as_categories(self.column, variable).value_counts(sort=False)
        values, names = list(by_value.index), level_names(variable, by_value.index)
        counts = by_value.set_axis(names).groupby(level=0, sort=False).sum()
        if len(counts) > MOST_LISTED:
            text = f"“{name}” enters as {len(counts)} categories, such as {quoted(counts.index[:3])}."
            text += " If they are measurements, leave only the numbers in the file."
            if 2 * counts.index.str.match(r"\d").sum() > len(counts):
                yield Finding("levels", "warning", (name,), text, switching_off(name))
            return
        if same := second_spellings(counts):
            pairs = ", ".join(f"“{one}” and “{other}”" for one, other in list(same.items())[:4])
            levels = tuple(
                Level(value, same.get(shown, shown)) for value, shown in zip(values, names, strict=True)
            )
            kind = "binary" if len(counts) - len(same) == 2 else variable.kind
            text = f"In “{name}”, these count as different levels, but may be the same: {pairs}."
            yield Finding(
                "spellings", "warning", (name,), text, (self._fix("Merge them", levels=levels, kind=kind),)
            )
        if len(counts) > 2 and (rare := rare_levels(counts)):
            text = (
                f"In “{name}”, {quoted(rare, 4)} {'is' if len(rare) == 1 else 'are'} in only a row or two. "
                "To correct a typing error, give it the right level's name under More."
            )
            codes = [value for value, shown in zip(values, names, strict=True) if shown in rare]
            yield Finding("rare", "warning", (name,), text, (self._as_gaps(codes),))
        if variable.kind == "ordered" and not variable.levels:
            text = f"The order of “{name}” was guessed: {' < '.join(names)}. You can change it under More."
            fix = self._fix("That is the order", levels=tuple(map(Level, values)))
            yield Finding("guessed order", "warning", (name,), text, (fix,))

    def _fix(self, label: str, **changes: Any) -> Fix:
        return Fix(label, (replace(self.variable, **changes),))

    def _as_gaps(self, codes: Sequence[str]) -> Fix:
        changed = with_missing(self.whole, self.variable, (*self.variable.missing, *codes))
        return Fix(f"Treat {quoted(level_names(self.variable, codes), 3)} as missing", (changed,))
