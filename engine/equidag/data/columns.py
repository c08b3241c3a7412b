"""One column's values, as text, as numbers and as categories."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from equidag.data.recipe import Variable
from equidag.errors import InputError, quoted

MOST_CODES = 8  # so few whole numbers may be codes, whose order means nothing
GLANCE = 2000  # rows that usually settle that a column is a measurement

# Words that give levels their order, so that "case" and "exposed" are the 1 of a binary variable.
_RANKS = {
    -5: r"(no|n|false|none|never|controls?|placebo|alive|neg|negative|absent|0|-|nein|nee|nej|nei|nie|ei)$"
    r"|non|not? |never|un(?!k|iv|it)|surviv|censored|healthy|usual care|standard care|benign",
    -4: r"[<≤]|less than|below|up to|very (low|poor|bad)|strongly disagree",
    -3: r"(low|former|ex|past|mild|light|poor|bad|rarely|disagree)\b",
    -1: r"(medium|mid|middle|moderate|normal|fair|sometimes|neutral|neither)\b",
    1: r"(high|current|severe|heavy|often|obese)\b",
    2: r"[>≥]|(very|always|strongly|more than|over|above)\b",
    3: r"excellent",
}
_CLASS = r"\d+ ?(\+|[-–] ?\d+|(or|and) (more|over|above)|[a-c])|(>=?|≥) ?\d+"


def value_text(value: object) -> str:
    """The one spelling under which a value is recorded: 7.0 is "7"."""
    if isinstance(value, float | np.floating):
        digits = 16 if 1e15 <= abs(float(value)) < 1e16 else 15  # long IDs stay distinct
        return f"{value + 0.0:.{digits}g}"
    return str(value)


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def text_to_numbers(texts: Iterable[str]) -> np.ndarray:
    """NaN where a text is not a number."""
    return pd.to_numeric(pd.Series(list(texts), dtype=object), errors="coerce").to_numpy(float)


def without_codes(column: pd.Series, codes: tuple[str, ...]) -> pd.Series:
    if not codes:
        return column
    numbers = text_to_numbers(codes)
    if holds_numbers(column):
        return column.mask(column.isin(numbers))
    values = column.dropna().unique()
    texts = pd.Index(list(map(value_text, values)), dtype=object)
    coded = texts.isin(codes)
    if (
        column.dtype == "str" and not np.isnan(numbers).all()
    ):  # among stray text, the code 99 may be written 99.0
        coded |= np.isin(text_to_numbers(texts), numbers)
    return column.mask(column.isin(values[coded]))


def stray_text(column: pd.Series) -> list[str]:
    """The text in a column that otherwise holds numbers, the commonest first."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return []
    if np.isnan(text_to_numbers(column.dropna().iloc[:GLANCE].unique())).all():
        return []
    counts = column.value_counts()
    is_text = np.isnan(text_to_numbers(counts.index))
    share = counts[~is_text].sum() / counts.sum()
    # Most of an assay's values may be "<LOD".
    fewest = 0.5 if (~is_text).sum() <= MOST_CODES else 0.1 if is_text.sum() > MOST_CODES else 0
    # "0", "1", "2", "3+" are the names of categories.
    top_class = len(counts) <= MOST_CODES and counts.index[is_text].str.fullmatch(_CLASS).all()
    return list(counts.index[is_text]) if share > fewest and not top_class else []


def as_numbers(column: pd.Series) -> pd.Series:
    """Dates become days since 1970, and text that is no number is refused."""
    if is_numeric_dtype(column):
        return column.astype(float)
    if column.dtype.kind in "mM":
        zero = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        return (column - zero) / pd.Timedelta(days=1)
    at, values = pd.factorize(column)
    texts = list(map(value_text, values))
    numbers = text_to_numbers(texts)
    if (strays := np.flatnonzero(np.isnan(numbers))).size:
        row = column.index[np.argmax(at == strays[0])]
        raise InputError(
            f"“{column.name}” should hold numbers, but has the text {quoted((texts[i] for i in strays), 4)} "
            f"(first in data row {row + 1:,}). Correct it, mark it as missing, or make the column a category."
        )
    return pd.Series(np.append(numbers, np.nan)[at], column.index, name=column.name)


def as_categories(column: pd.Series, variable: Variable) -> pd.Series:
    """The levels that occur, as text and in the variable's order."""
    at, values = pd.factorize(column, sort=column.dtype != object)
    texts = list(map(value_text, values))
    order = list(dict.fromkeys(texts))
    if not holds_numbers(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        order.sort(key=_natural_order)
    place = {level.value: number for number, level in enumerate(variable.levels)}
    order.sort(key=lambda text: place.get(text, len(place)))
    codes = np.append(pd.Index(order).get_indexer(texts), -1)[at]
    return pd.Series(pd.Categorical.from_codes(codes, order), column.index, name=column.name)


def level_names(variable: Variable, values: Iterable[str]) -> list[str]:
    label = {level.value: level.label for level in variable.levels}
    return [label.get(value) or value for value in values]


def word_rank(text: str) -> int:
    return next((rank for rank, words in _RANKS.items() if re.match(words, text.casefold())), 0)


def _natural_order(text: str) -> tuple[int, list[str | int]]:
    parts = re.split(r"(\d+)", re.sub(r"(?<=\d),(?=\d{3})", "", text.casefold()))
    return word_rank(text), [int(part) if i % 2 else part for i, part in enumerate(parts)]
