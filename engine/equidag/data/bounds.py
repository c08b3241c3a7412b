"""Measurements given only as a bound, such as "<0.4", "<LOD" or ">90".

They are the lowest or highest values, so taking them for gaps biases an estimate. In a continuous variable,
a level whose name is a number stands for that number.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from equidag.data.columns import text_to_numbers, value_text
from equidag.data.recipe import Level, Variable

_LIMIT = r"(\d*[.,]?\d+)"
_BELOW = re.compile(rf"(?:<=?|≤) ?{_LIMIT}")
_ABOVE = re.compile(rf"(?:>=?|≥) ?{_LIMIT}|{_LIMIT} ?\+")
_UNDETECTED = re.compile(
    r"(<|below) ?(l?lo[dq]|[mdr]{1,2}l|detection.*)|b[dq]l|blq|n\.?d\.?|(not |non-?|un)detect.*", re.I
)


def proposed_stand_ins(column: pd.Series, texts: Iterable[str]) -> dict[str, str]:
    """A lower limit over √2, and an upper one as it is.

    The lowest measured value serves for a limit that is not stated.
    """
    measured = text_to_numbers(column.dropna().unique())
    has_floor = (measured > 0).any() and not (measured < 0).any()
    numbers = {}
    for text in texts:
        if found := _BELOW.fullmatch(text) or _ABOVE.fullmatch(text):
            limit = (found[1] or found[2]).replace(",", ".")
            if "," in text and re.fullmatch(r"[1-9]\d*\.\d{3}", limit):
                continue  # ">1,000" could be one or a thousand
            numbers[text] = f"{float(limit) / 2**0.5:.3g}" if found.re is _BELOW else limit
        elif _UNDETECTED.fullmatch(text) and has_floor:
            numbers[text] = f"{measured[measured > 0].min() / 2**0.5:.3g}"
    return {text: value_text(float(number)) for text, number in numbers.items()}


def stand_ins(variable: Variable) -> dict[str, str]:
    """Each text that a continuous variable takes as a number, with that number."""
    if variable.kind != "continuous" or not variable.levels:
        return {}
    is_text = np.isnan(text_to_numbers(level.value for level in variable.levels))
    is_number = np.isfinite(text_to_numbers(level.label for level in variable.levels))
    return {
        level.value: level.label
        for level, stands in zip(variable.levels, is_text & is_number, strict=True)
        if stands and level.value not in variable.missing
    }


def with_stand_ins(variable: Variable, numbers: dict[str, str]) -> Variable:
    """An empty number takes a stand-in away."""
    others = (level for level in variable.levels if level.value not in numbers)
    return replace(variable, levels=(*others, *(Level(*pair) for pair in numbers.items() if pair[1])))
