"""Lines among and below the data that are no data: blank ones, notes, totals and broken rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from equidag.data.cells import is_value, shape
from equidag.data.layout import SAMPLE_ROWS, Layout, Row
from equidag.data.limits import FEWEST_ROWS
from equidag.errors import InputError

MOST_FOOTER_ROWS = 50
MOST_SUMMARIES = 8
_TOTAL = re.compile(
    r"((grand|overall) )?(totals?|sum|mean|average|avg|median|summe|gesamt|mittelwert|moyenne|promedio)"
    r"( ?\(.*\))?\W*",
    re.IGNORECASE,
)
# Alone, these may be names.
_AFTER_TOTAL = re.compile(
    r"(s\.?[de]m?|(st|std|standard)\W*(dev\w*|err\w*)?|variance|min(imum)?|max(imum)?|range|iqr|n|count)\W*",
    re.IGNORECASE,
)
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
    if len(rows) > FEWEST_ROWS and (top := _label(table, rows[0], names)) and _TOTAL.fullmatch(top):
        notes.append(f"The line “{top}” above the data was skipped.")
        rows = rows[1:]
    if (end := _start_of_notes(table, rows, names)) < len(rows):
        notes.append(f"The text below the table (“{_label(table, rows[end], names)[:60]}”) was skipped.")
        rows = rows[:end]
    if (end := _start_of_sums(table, rows)) < len(rows):
        notes.append(f"Sums or means below the table were skipped, after data row {end:,}.")
        rows = rows[:end]
    # A slice shares its memory with the table.
    return table.iloc[: len(rows)] if not len(rows) or rows[-1] == len(rows) - 1 else table.iloc[rows]


def _filled(table: pd.DataFrame, row: int) -> dict[int, object]:
    return {column: cell for column, cell in table.iloc[row].dropna().items() if cell != ""}


def _label(table: pd.DataFrame, row: int, names: list[str]) -> str:
    """The text that opens a row, if it is in no other. A matrix's rows have the names of its columns."""
    column, first = next(iter(_filled(table, row).items()))
    if not isinstance(first, str) or is_value(first) or (table[column] == first).sum() > 1:
        return ""
    return "" if first in names and len(table) <= len(names) else first


def _start_of_notes(table: pd.DataFrame, rows: np.ndarray, names: list[str]) -> int:
    end = len(rows)
    for at in range(len(rows) - 1, max(0, len(rows) - MOST_FOOTER_ROWS), -1):
        if not (label := _label(table, rows[at], names)):
            break
        cells, above = _filled(table, rows[at]), rows[:at][:SAMPLE_ROWS]
        words = {
            column: cell for column, cell in cells.items() if isinstance(cell, str) and not is_value(cell)
        }
        is_note = 2 * len(cells) <= table.shape[1] and (words == cells or _CAPTION.fullmatch(label))
        # "P907, female" with no measurements is a person.
        is_note = is_note and not any(
            (table[column].iloc[above].dropna().map(shape) == shape(cell)).sum() > 3
            for column, cell in words.items()
        )
        if is_note or _TOTAL.fullmatch(label):
            end = at
        elif not _AFTER_TOTAL.fullmatch(label):
            break
    return end


def _start_of_sums(table: pd.DataFrame, rows: np.ndarray) -> int:
    """The first of the last lines to hold its columns' sums or means, under any label or none."""
    last = rows[FEWEST_ROWS:][-MOST_SUMMARIES:]
    matches, filled = np.zeros((2, len(last)), int)
    for column in table.columns[table.dtypes.eq(float)][:10] if len(last) else ():
        values = table[column].to_numpy()
        cells = values[last]
        before = values[rows[0] : last[0]]
        before = before[np.isfinite(before)]
        if not len(before) or before.min() == before.max():
            continue
        known = np.isfinite(cells)
        cells = np.where(known, cells, 0)
        sums, counts = before.sum() + cells.cumsum() - cells, len(before) + known.cumsum() - known
        matches += np.isclose(cells, sums, 1e-8, 0) & (cells > before.max())
        matches += np.isclose(cells, sums / counts, 1e-6, 0) & (cells % 1 != 0)
        filled += known
    found = np.flatnonzero((matches > 1) & (2 * matches > filled))
    return len(rows) - len(last) + int(found[0]) if len(found) else len(rows)
