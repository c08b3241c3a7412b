"""One variable's values, as a histogram and in a few words."""

import numpy as np
import pandas as pd

from equidag.data.columns import as_numbers
from equidag.data.prepare import analysed
from equidag.data.recipe import Variable
from equidag.errors import InputError


def histogram(
    values: pd.Series, levels: tuple[str, ...] = (), bins: int = 40
) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each bar, and its count. No bar splits whole numbers unevenly."""
    numbers = (values if values.dtype == float else values.cat.codes[values.notna()]).to_numpy(float)
    numbers = numbers[np.isfinite(numbers)]
    if levels or not numbers.size:
        return np.arange(len(levels)), np.bincount(numbers.astype(int), minlength=len(levels))
    low, high = numbers.min(), numbers.max()
    if high - low < 1e6 and not (numbers[:2000] % 1).any():
        width = np.ceil((high - low + 1) / bins)
        bins = int(np.ceil((high - low + 1) / width))
        low, high = low - 0.5, low - 0.5 + bins * width
    counts, edges = np.histogram(numbers, bins, (low, high))
    return (edges[:-1] + edges[1:]) / 2, counts


def glance(column: pd.Series, variable: Variable) -> tuple[str, list[float]]:
    """Recorded values in a few words, and the heights of a small histogram of it."""
    if column.empty:
        return "no rows", []
    gaps = column.isna().mean()
    missing = f" · {gaps:.{0 if gaps >= 0.01 else 1}%} missing" * bool(gaps)
    try:
        values, kind, levels = analysed(column, variable)
    except InputError:
        return "see the checks above", []
    counts = histogram(values, levels, bins=14)[1][:20]
    if not counts.any():
        return "no values", []
    if levels:
        said = {"binary": " vs ".join(levels[::-1]), "ordered": " < ".join(levels)}.get(
            kind, ", ".join(levels)
        )
        counts = counts[::-1] if kind == "binary" else counts  # as the words are
        said = f"{len(levels)} levels" if len(said + missing) > 32 and len(levels) > 2 else said
    else:
        numbers = as_numbers(column)
        ends = (f"{end:,.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in (numbers.min(), numbers.max()))
        said = f"{' to '.join(ends)} {variable.unit}".strip()
    return said + missing, (counts / counts.max()).tolist()
