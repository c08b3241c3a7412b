"""A table as numbers: each variable is a block of columns, several for an unordered category."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from equidag.data.columns import stray_text
from equidag.errors import InputError, quoted

MOST_LEVELS = 100
LONG = 50_000  # rows


class Encoded(NamedTuple):
    values: np.ndarray  # (rows, columns), NaN where missing; may be a read-only view of the table
    start: np.ndarray  # variable i owns the columns start[i]:start[i + 1]
    names: tuple[str, ...]

    def owners(self, columns: Sequence[int] | np.ndarray) -> list[str]:
        """The variables that these columns belong to."""
        return [self.names[i] for i in np.unique(np.searchsorted(self.start, columns, "right") - 1)]


def columns_of(start: np.ndarray, nodes: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.array([column for node in nodes for column in range(start[node], start[node + 1])], np.int64)


def encode(table: pd.DataFrame, lazily: bool = False) -> Encoded:
    """Numbers and booleans stay, ordered categories become their ranks, and all else becomes dummies.

    With `lazily`, the values of a long table are `LazyRows`, so that no copy of it is made.
    """
    names = tuple(map(str, table.columns.tolist()))
    if len(set(names)) < len(names):
        repeated = {name for name in names if names.count(name) > 1}
        raise InputError(f"More than one column is called {quoted(sorted(repeated))}. Rename them.")
    lazily &= len(table) > LONG
    if not lazily and all(dtype.kind in "fiub" for dtype in set(table.dtypes.tolist())):
        return Encoded(table.to_numpy(float), np.arange(len(names) + 1), names)
    rows = LazyRows([_column(name, column) for name, (_, column) in zip(names, table.items(), strict=True)])
    return Encoded(cast(np.ndarray, rows) if lazily else rows[:], rows.start, names)


class LazyRows:
    """Stands in for the array of values where only `shape` and a choice of rows are asked of it."""

    def __init__(self, columns: list[tuple[np.ndarray, int]]) -> None:
        self._columns = columns
        self.start = np.cumsum([0, *(max(dummies, 1) for _, dummies in columns)])
        self.shape = len(columns[0][0]), int(self.start[-1])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        values = np.empty((self.shape[1], len(self._columns[0][0][rows])))
        for first, (column, dummies) in zip(self.start, self._columns, strict=False):
            if dummies:
                codes = column[rows]
                values[first : first + dummies] = np.where(
                    codes < 0, np.nan, codes == np.arange(1, dummies + 1)[:, None]
                )
            else:
                values[first] = column[rows]
        return values.T


def _column(name: str, column: pd.Series) -> tuple[np.ndarray, int]:
    """Numbers and 0, or the codes of levels and how many dummies they make."""
    column = column.infer_objects()
    if column.dtype.kind in "fiub":
        return column.to_numpy(None if isinstance(column.dtype, np.dtype) else float), 0
    if column.dtype.kind in "mMc":
        raise InputError(
            f"“{name}” holds dates or times. Turn it into a number, such as years, or leave it out."
        )
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        ranks = column.cat.codes.to_numpy()
        return np.where(ranks < 0, np.nan, ranks), 0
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
    return codes.astype(np.int8), max(len(levels) - 1, 1)
