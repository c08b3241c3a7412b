"""A table as numbers: each variable is a block of columns, several for an unordered category."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from equidag.data.columns import stray_text
from equidag.errors import InputError, quoted

MOST_LEVELS = 100


class Encoded(NamedTuple):
    values: np.ndarray  # (rows, columns), NaN where missing; may be a read-only view of the table
    start: np.ndarray  # variable i owns the columns start[i]:start[i + 1]
    names: tuple[str, ...]

    def owners(self, columns: Sequence[int] | np.ndarray) -> list[str]:
        """The variables that these columns belong to."""
        return [self.names[i] for i in np.unique(np.searchsorted(self.start, columns, "right") - 1)]


def columns_of(start: np.ndarray, nodes: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.array([column for node in nodes for column in range(start[node], start[node + 1])], np.int64)


def encode(table: pd.DataFrame) -> Encoded:
    """Numbers and booleans stay, ordered categories become their ranks, and all else becomes dummies."""
    names = tuple(map(str, table.columns.tolist()))
    if len(set(names)) < len(names):
        repeated = {name for name in names if names.count(name) > 1}
        raise InputError(f"More than one column is called {quoted(sorted(repeated))}. Rename them.")
    if all(dtype.kind in "fiub" for dtype in set(table.dtypes.tolist())):
        return Encoded(table.to_numpy(float), np.arange(len(names) + 1), names)
    blocks = [_block(name, column) for name, (_, column) in zip(names, table.items(), strict=True)]
    start = np.cumsum([0, *map(len, blocks)])
    return Encoded(np.concatenate(blocks).T, start, names)


def _block(name: str, column: pd.Series) -> np.ndarray:
    column = column.infer_objects()
    if column.dtype.kind in "fiub":
        return column.to_numpy(float)[None]
    if column.dtype.kind in "mMc":
        raise InputError(
            f"“{name}” holds dates or times. Turn it into a number, such as years, or leave it out."
        )
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        ranks = column.cat.codes.to_numpy()
        return np.where(ranks < 0, np.nan, ranks)[None]
    column = column.mask(column.isin([""]))  # how SAS, Stata and SPSS store missing text
    if strays := stray_text(column):
        raise InputError(
            f"“{name}” holds numbers, but also the text {quoted(strays, 3)}. "
            "Correct it, or mark it as missing."
        )
    codes, levels = pd.factorize(column)
    if len(levels) > MOST_LEVELS or len(levels) > max(10, (codes >= 0).sum() / 2):
        raise InputError(
            f"“{name}” has {len(levels):,} categories in {len(codes):,} rows, like an ID or free text. "
            f"Leave it out, make it a number, or merge its categories: at most {MOST_LEVELS}, and at most "
            "half as many as rows."
        )
    # A single level gives one constant column, which is refused by name later.
    return np.where(codes < 0, np.nan, codes == np.arange(1, max(len(levels), 2))[:, None])
