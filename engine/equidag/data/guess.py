"""A first guess at each column's type, and at whether it belongs in a search."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from equidag.data.cells import DATE
from equidag.data.codebook import codebook
from equidag.data.columns import (
    GLANCE,
    MOST_CODES,
    holds_numbers,
    stray_text,
    text_to_numbers,
    value_text,
    without_codes,
    word_rank,
)
from equidag.data.covariance import Covariance
from equidag.data.encode import MOST_LEVELS
from equidag.data.limits import FEWEST_ROWS
from equidag.data.recipe import Kind, Level, Preparation, Variable
from equidag.data.suspects import NON_ANSWER

MOST_AT_START = 40  # with more usable columns than this, the user picks those that bear on the question
MOST_LISTED = 30  # levels that are named and ordered one by one
LONGEST_LABEL = 60  # some files give a whole question as the label
SOURCE_FILE = "source file"  # the column that stacking adds

_ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|idno|idnum|seqn|eid|pid|uid|mrn|lopnr"
    r"|(pat|patient|u?subj|subject|study|person|participant|record|resp|case|sample|child|hh|fam)id)($|[^a-z])"
    r"|^(index|row|rownames|record|subject|participant|patient)([ _]?(id|no|nr|number))?$)|[a-z](ID|Id)$"
)
# Numbers under these names are labels, however many there are.
_GROUP_NAME = re.compile(
    r"(study.?)?(site|cent(re|er)|clinic|hospital|region|state|county|country|district|zip|post(al)?.?code"
    r"|batch|plate|ethnicity|race|occupation|icd.?\d*)([ _.]?(id|code|no|nr|number))?",
    re.IGNORECASE,
)
_BOOKKEEPING = re.compile(
    r"redcap_.*|Complete\?( \(\d+\))?|Event Name|filter_\$|_merge"
)  # REDCap, SPSS, Stata
_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_DESIGN_NAME = re.compile(r"WT[A-Z0-9]*(2YR|4YR|PRP|DRD1|DR2D)$|SDMV(PSU|STRA)$")  # as NHANES names them
_DATE_NAME = re.compile(r"(^|[^a-z])(date|dob|dt)($|[^a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Guess:
    variable: Variable
    unfit: str = ""  # why it starts switched off: "empty", "constant", "ID", "date", "free text" or the like


def guess_columns(data: pd.DataFrame | Covariance) -> dict[str, Guess]:
    if isinstance(data, Covariance):
        return {name: Guess(Variable(name, kind="continuous")) for name in data.names}
    guesses = {name: guess_column(column) for name, column in data.items()}
    counts = Counter(guess.variable.shown for guess in guesses.values())
    from_redcap = any(name == "record_id" or str(name).startswith("redcap_") for name in guesses)
    for name, guess in guesses.items():
        if from_redcap and name.endswith("_complete") and data[name].dropna().isin((0, 1, 2)).all():
            guess = guesses[name] = replace(guess, unfit="bookkeeping")  # the state of a form
        if guess.variable.label and counts[guess.variable.label] > 1:  # two nodes must not look the same
            guesses[name] = replace(
                guess, variable=replace(guess.variable, label=f"{guess.variable.label} ({name})")
            )
    return guesses


def starting_preparation(guesses: Mapping[str, Guess]) -> Preparation:
    """Every column that is fit for a search, or none if there are too many to take unseen."""
    usable = tuple(guess.variable for guess in guesses.values() if not guess.unfit)
    return Preparation(usable if len(usable) <= MOST_AT_START else ())


def guess_column(column: pd.Series) -> Guess:
    name, book = str(column.name), codebook(column)
    kind, unfit = _kind_and_fault(column)
    if not unfit and _BOOKKEEPING.fullmatch(name):
        unfit = "bookkeeping"
    levels = _levels(column, book["value_labels"].get(name, {}))
    label, unit = _label_and_unit(book["labels"].get(name, ""))
    return Guess(Variable(name, label, kind, unit=unit, levels=levels), unfit)


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def with_missing(column: pd.Series, variable: Variable, codes: Sequence[str]) -> Variable:
    """With these codes as its gaps. A type that was only guessed is guessed again without them."""
    before, after = (guess_column(without_codes(column, tuple(gaps))) for gaps in (variable.missing, codes))
    kind = (
        after.variable.kind
        if variable.kind == before.variable.kind and variable.transform == "none"
        else variable.kind
    )
    return replace(variable, missing=tuple(codes), kind=kind)


def _levels(column: pd.Series, labels: dict[str, str]) -> tuple[Level, ...]:
    """In the order of their codes, labelled or not. Of 1 = Yes and 2 = No, No comes first."""
    if not labels:
        return ()
    values = column.dropna().unique()
    present = list(map(value_text, values)) if len(values) <= MOST_LISTED else []
    codes = list(dict.fromkeys([*labels, *present]))
    codes = [codes[at] for at in np.argsort(text_to_numbers(codes), kind="stable")]
    answers = [code for code in codes if code in present and not NON_ANSWER.search(labels.get(code, ""))]
    if len(answers) == 2 and set(answers) <= set(labels):
        answers.sort(key=lambda code: word_rank(labels[code]))
        codes = list(dict.fromkeys([*answers, *codes]))
    return tuple(Level(code, labels.get(code, "")) for code in codes)


def _kind_and_fault(column: pd.Series) -> tuple[Kind, str]:
    name, numeric = str(column.name), holds_numbers(column)
    if numeric and _DESIGN_NAME.match(name):
        return "continuous", "survey design"
    if name == SOURCE_FILE:
        return "unordered", "file name"
    if column.dtype.kind == "f":
        glance = pd.unique(column.to_numpy(float, na_value=np.nan)[:GLANCE])
        if len(glance) > FEWEST_ROWS and (glance[np.isfinite(glance)] % 1).any():
            return "continuous", ""
    values, count = column.dropna().unique(), column.count()
    if len(values) < 2:
        fault = "empty" if not count else "constant" if 2 * count > len(column) else "one value and gaps"
        return "continuous" if numeric else "unordered", fault
    if count < min(FEWEST_ROWS, len(column) / 2):  # such as a legend beside the table
        return "continuous" if numeric else "unordered", "nearly empty"
    if column.dtype.kind in "mM":
        return "continuous", "date" if column.dtype.kind == "M" else ""
    named_id = is_id_name(name) and len(values) > max(MOST_CODES, count / 100)
    if numeric and _DATE_NAME.search(name) and values.min() > 5000:  # a spreadsheet's day numbers
        return "continuous", "date"
    if numeric and all(_DAY.fullmatch(value_text(value)) for value in values[:50]):
        return "continuous", "date"
    if (
        numeric
        and _GROUP_NAME.fullmatch(name)
        and MOST_CODES < len(values) < count
        and (values == values.round()).all()
    ):
        return "unordered", "" if len(values) <= min(MOST_LEVELS, count / 4) else "too many codes"
    if numeric:
        return _numeric_kind(np.asarray(values, float), count, named_id)
    if len(values) == 2:
        return "binary", ""
    if stray_text(column):
        return "continuous", "ID" if named_id else ""
    if column.dtype == "str" and not np.isnan(text_to_numbers(values[:GLANCE])).any():  # numbers kept as text
        return _numeric_kind(text_to_numbers(values), count, named_id)
    if all(DATE.match(value_text(value)) for value in values[:50]):
        return "unordered", "date"
    if len(values) > MOST_LEVELS or len(values) > max(MOST_CODES, count / 2):
        return "unordered", "ID" if named_id or len(values) == count else "free text"
    return "ordered" if getattr(column.dtype, "ordered", False) else "unordered", ""


def _numeric_kind(values: np.ndarray, count: int, named_id: bool) -> tuple[Kind, str]:
    if len(values) == 2:
        return "binary", ""
    if not np.isfinite(values).all() or (values % 1).any():
        return "continuous", ""
    # Measurements as close together as these would have about count² / (2 range) ties.
    serial = len(values) == count and count**2 > 20 * np.ptp(values)
    if serial or named_id:
        return "continuous", "ID"
    # Codes are taken as unordered, which is right however they were numbered.
    return "unordered" if len(values) <= min(MOST_CODES, count / 4) else "continuous", ""


def _label_and_unit(label: str) -> tuple[str, str]:
    """Split a label such as "Weight (kg)"."""
    split = re.fullmatch(r"(.+?)\s*\((\S*[/%]\S*|[kmcµun]?[gmlL]|gm|kcal|mm ?Hg|years|days)\)", label)
    label, unit = split.groups() if split else (label, "")
    return textwrap.shorten(label, LONGEST_LABEL, placeholder="…"), unit
