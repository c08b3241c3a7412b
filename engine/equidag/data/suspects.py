"""Values that may be no answers: codes for "refused", slips of the pen, and second spellings."""

import re

import numpy as np
import pandas as pd

from equidag.data.columns import holds_numbers, level_names, text_to_numbers, value_text
from equidag.data.recipe import Variable

_LARGE = [
    int(lead * width + last)
    for width in range(1, 7)
    for lead, last in ("66", "77", "88", "95", "96", "97", "98", "99")
]
_HIGH_CODES = np.array(sorted([7, 8, 9, 99.9, 999.9, 99.99, 999.99, 9999.9, *_LARGE]))
_LOW_CODES = np.sort(np.concatenate([np.arange(1, 7), _HIGH_CODES]))  # with a minus sign
NON_ANSWER = re.compile(
    r"refus|don.?t know|do not know|^dk$|^unk(nown)?$|^missing|not (applicable|stated|known|answered|asked)"
    r"|prefer not|no (answer|response)|declined|inapplicable|not (recorded|reported|ascertained)"
    r"|^(n/?a|nask|asku|navu)$",
    re.IGNORECASE,
)
SAMPLE = 20_000  # rows that are enough to judge a distribution's shape
RARE = 2  # rows


def suspicious_codes(column: pd.Series, variable: Variable) -> list[str]:
    """Levels named like a non-answer, and usual or labelled codes that lie apart from all other values."""
    labels = {level.value: level.label for level in variable.levels if level.label}
    if variable.kind == "continuous":
        values = [code for code in labels if (column == text_to_numbers([code])[0]).any()]
    else:
        values = sorted(map(value_text, column.dropna().unique()))
    found = [
        value
        for value, name in zip(values, level_names(variable, values), strict=True)
        if NON_ANSWER.search(name)
    ]
    if holds_numbers(column):
        numbers = column.to_numpy(float)
        # A label makes a category's code a real answer, and makes a measurement's a code.
        own = text_to_numbers(values if variable.kind == "continuous" else [])
        apart = _apart(numbers, np.append(_HIGH_CODES, own), 1) + _apart(
            numbers, np.append(_LOW_CODES, -own), -1
        )
        found += [
            code for code in map(value_text, apart) if variable.kind == "continuous" or code not in labels
        ]
    return list(dict.fromkeys(found))


def far_values(numbers: np.ndarray) -> list[str]:
    """Values that a gap as wide as the middle 80% cuts off, such as a height of 1700 or a pressure of 0.

    High values of a positive variable are judged on the log scale, so that a long tail raises no alarm.
    """
    sample = numbers[:: len(numbers) // SAMPLE + 1]
    low, high = np.quantile(sample, [0.1, 0.9])
    if len(sample) < 30 or len(np.unique(sample[(low <= sample) & (sample <= high)])) < 8:
        return []
    lowest, highest = numbers.min(), numbers.max()
    scale = np.log if lowest >= 0 else np.positive
    widths = high - low, scale(high) - scale(np.quantile(sample[sample > 0], 0.1) if lowest >= 0 else low)

    def far_among(values: np.ndarray) -> list[float]:
        bottom, top = np.unique(values[values <= low])[::-1], np.unique(values[values >= high])
        return [*bottom[_beyond_gap(-bottom, widths[0])], *top[_beyond_gap(scale(top), widths[1])]]

    # More rows can only close gaps, so the sample usually settles it.
    far = far_among(np.append(sample, [lowest, highest])) and far_among(numbers)
    return list(map(value_text, np.unique(far)))


def second_spellings(counts: pd.Series) -> dict[str, str]:
    """Levels that seem to be another, such as "Ex smoker" for "Ex-smoker", or "M" and "F" for words."""
    names = list(counts.sort_values(ascending=False, kind="stable").index)
    usual: dict[str, str] = {}
    same = {
        name: usual.setdefault(re.sub(r"(?<=[a-z])[-_ ]+(?=[a-z])", "", name.casefold()), name)
        for name in names
    }
    words = {
        letter: [name for name in names if name[1:].isalpha() and name[0].casefold() == letter.casefold()]
        for letter in names
        if len(letter) == 1 and letter.isalpha()
    }
    initials = {letter: found[0] for letter, found in words.items() if len(found) == 1}
    same |= initials if len(initials) == len(words) else {}  # blood groups A, B and AB are three
    return {name: other for name, other in same.items() if name != other}


def rare_levels(counts: pd.Series) -> list[str]:
    """Those in a row or two, where the others are in many."""
    rare = counts[counts <= RARE]
    return list(rare.index) if 50 * rare.sum() <= counts.sum() else []


def _beyond_gap(rising: np.ndarray, gap: float) -> np.ndarray:
    return np.logical_or.accumulate(np.diff(rising, prepend=rising[0]) > gap)


def _apart(numbers: np.ndarray, codes: np.ndarray, sign: int) -> list[float]:
    """The codes at the top of these numbers, or at the bottom, that a gap cuts off from the rest."""
    if not numbers.size or sign * (np.fmax if sign > 0 else np.fmin).reduce(numbers) not in codes:
        return []
    values, counts = np.unique(sign * numbers[np.isfinite(numbers)], return_counts=True)
    ordinary = np.flatnonzero(~np.isin(values, codes))
    for at in range(ordinary[-1] + 1 if ordinary.size else 1, len(values)):
        rest, gap = values[:at], values[at] - values[at - 1]
        step = np.median(np.diff(rest)) if at > 1 else 1
        far = gap > max(1.5 * step, np.ptp(rest) / 4)
        heaped = gap > 1.5 * step and counts[at:].max() >= 3 * max(counts[at - 1], 2)
        only_negatives = sign < 0 and rest[-1] <= 0 and at > 4 * (len(values) - at)
        if far or heaped or only_negatives:
            return (sign * values[at:]).tolist()
    return []
