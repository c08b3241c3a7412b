"""Lines among and below the data that are no data: blank ones, notes, totals and broken rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from equidag.data.cells import is_value
from equidag.data.layout import Layout, Row
from equidag.errors import InputError

MOST_FOOTER_ROWS = 50
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|median)\W*", re.IGNORECASE)
_AFTER_TOTAL = re.compile(r"(sd|se|std|min|max|n|count)\W*", re.IGNORECASE)  # alone, these may be names
_CAPTION = re.compile(r"[^\d].*[:=]( .*)?")  # "Source: ...", "N ="


def refuse_ragged(ragged: Sequence[Row], width: int, last_line: float) -> None:
    """A row of another length may be blank, a comment or a note at the end, and nothing else."""
    for row in ragged:
        if not (cells := row.filled) or cells[0].startswith("# "):
            continue
        if any("\n" in cell for cell in cells):
            raise InputError(f"Line {row.line:,} opens a quote that is not closed there. Close or remove it.")
        is_note = not any(map(is_value, cells)) or _CAPTION.fullmatch(cells[0]) or _TOTAL.fullmatch(cells[0])
        if row.line <= last_line or not is_note:
            raise InputError(
                f"Line {row.line:,} has {len(row.cells)} fields where the others have {width} "
                f"(it starts “{', '.join(cells[:3])[:60]}”). Look there for a missing or extra separator, "
                "or a file that was cut short."
            )


def refuse_open_quote(column: pd.Series, layout: Layout) -> None:
    """An unclosed quote swallows the rows after it into one cell."""
    for cell in column[column.str.contains("\n", regex=False)]:
        first, *later = cell.splitlines()
        rows = (line.split(layout.separator) for line in later)
        if any(len(row) >= len(layout.names) and (len(later) > 2 or any(map(is_value, row))) for row in rows):
            raise InputError(f"The quote before “{first[:40]}” is never closed. Close or remove it.")


def without_other_rows(table: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Drop blank rows, repeats of the column names, and the notes or totals at the end."""
    blank = np.ones(len(table), bool)
    for _, column in table.items():
        blank &= (column.isna() if column.dtype == float else column.isna() | (column == "")).to_numpy()
        if not blank.any():
            break
    named = [at for at, name in enumerate(names) if name]
    if named and not table.dtypes[named].eq(float).any():
        repeats = np.all([table[at] == names[at] for at in named], axis=0)
        notes += ["Lines that repeat the column names were skipped."] * bool(repeats.any())
        blank |= repeats
    rows = np.flatnonzero(~blank)
    end = len(rows)
    for at in range(len(rows) - 1, max(0, len(rows) - MOST_FOOTER_ROWS), -1):
        cells = [(column, cell) for column, cell in table.iloc[rows[at]].dropna().items() if cell != ""]
        column, first = cells[0]
        if not isinstance(first, str) or is_value(first) or (table[column] == first).sum() > 1:
            break
        sparse = 2 * len(cells) <= table.shape[1]
        wordy = all(isinstance(cell, str) and not is_value(cell) for _, cell in cells)
        if _TOTAL.fullmatch(first) or (sparse and (wordy or _CAPTION.fullmatch(first))):
            end, opening = at, first
        elif not _AFTER_TOTAL.fullmatch(first):
            break
    if end < len(rows):
        notes.append(f"The text below the table (“{opening[:60]}”) was skipped.")
    # A slice shares its memory with the table.
    return table.iloc[:end] if not end or rows[end - 1] == end - 1 else table.iloc[rows[:end]]
