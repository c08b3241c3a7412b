"""Values that may be codes for "refused" or "don't know" rather than answers."""

import re

import numpy as np
import pandas as pd

from equidag.data.columns import as_categories, holds_numbers, level_names, value_text
from equidag.data.recipe import Variable

_LARGE = [
    int(lead * width + last)
    for width in range(1, 7)
    for lead, last in ("66", "77", "88", "96", "97", "98", "99")
]
_HIGH_CODES = np.array(sorted([7, 8, 9, 99.9, 999.9, 99.99, 999.99, 9999.9, *_LARGE]))
_LOW_CODES = np.sort(np.concatenate([np.arange(1, 7), _HIGH_CODES]))  # with a minus sign
_NON_ANSWER = re.compile(
    r"refus|don.?t know|do not know|^dk$|^unk(nown)?$|^missing|not (applicable|stated|known|answered|asked)"
    r"|prefer not|no (answer|response)|declined",
    re.IGNORECASE,
)


def suspicious_codes(column: pd.Series, variable: Variable) -> list[str]:
    """Levels named like a non-answer, and usual codes that lie apart from all other values."""
    found = []
    if variable.kind != "continuous" or variable.levels:
        values = as_categories(column, variable).cat.categories
        names = level_names(variable, values)
        found = [value for value, name in zip(values, names, strict=True) if _NON_ANSWER.search(name)]
    if holds_numbers(column):
        numbers = column.to_numpy(float)
        numbers = numbers[np.isfinite(numbers)]
        apart = _apart(numbers, _HIGH_CODES) + [-code for code in _apart(-numbers, _LOW_CODES)]
        named = {level.value for level in variable.levels if level.label}
        found += [code for code in map(value_text, apart) if code not in named]
    return found


def _apart(numbers: np.ndarray, codes: np.ndarray) -> list[float]:
    """The codes at the top of these numbers that a gap cuts off from the rest."""
    if not numbers.size or numbers.max() not in codes:
        return []
    values, counts = np.unique(numbers, return_counts=True)
    ordinary = np.flatnonzero(~np.isin(values, codes))
    for at in range(ordinary[-1] + 1 if ordinary.size else 1, len(values)):
        rest, gap = values[:at], values[at] - values[at - 1]
        step = np.median(np.diff(rest)) if at > 1 else 1
        far = gap > max(1.5 * step, np.ptp(rest) / 4)
        heaped = gap > 1.5 * step and counts[at:].max() >= 3 * max(counts[at - 1], 2)
        only_negatives = codes is _LOW_CODES and rest[-1] <= 0 and at > 4 * (len(values) - at)
        if far or heaped or only_negatives:
            return values[at:].tolist()
    return []
