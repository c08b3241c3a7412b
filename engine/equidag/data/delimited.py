"""Delimited text, read block by block so that memory holds little more than the finished table."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from equidag import progress
from equidag.data.cells import GAPS, LONG_ID, is_value, typed
from equidag.data.codebook import annotate
from equidag.data.layout import SEPARATORS, Layout, find_layout, split_rows
from equidag.data.limits import refuse_large_table
from equidag.data.recipe import Reading
from equidag.errors import InputError

HEAD_BYTES = 8_000_000
MOST_FOOTER_ROWS = 50
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|min|max)\W*|.*[:=]", re.IGNORECASE)


def read_delimited(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    head = stream.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) // 2 * 2]  # whole characters only
        head = head if b"\0" in head else head.rstrip(bytes(range(128, 256)))
    encoding = reading.encoding or _encoding(head)
    text = head.decode(encoding).lstrip("\ufeff")
    if re.match(r"\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*\"|%PDF)", text, re.IGNORECASE):
        raise InputError("It is a web page or a document, and not a table. Save the table itself as CSV.")
    layout = find_layout(text, reading)
    refuse_large_table(1, len(layout.names))
    said = f"Read as text, separated by {SEPARATORS.get(layout.separator, layout.separator)}s"
    said += ", with a decimal comma." if layout.decimal == "," else "."
    stream.seek(0)
    if layout.separator == " " or re.search(re.escape(layout.separator) + ' +"', text[:100_000]):
        # Arrow takes no padding, so the rows are first written again without it.
        rows = split_rows(io.TextIOWrapper(stream, encoding), layout.separator)
        stream, encoding = _as_csv(row.cells for row in rows), "utf_8"
        layout = replace(layout, separator=",")
    line_bytes = len(head) // (head.count(b"\n") + head.count(b"\r") + 1)
    table, notes = _read_rows(stream, encoding, layout, block=min(max(2**21, 400 * line_bytes), 2**26))
    return annotate(table, said, *layout.notes, *notes)


def read_grid(rows: Iterable[Sequence[object]], reading: Reading) -> pd.DataFrame:
    """A sheet's cells. They have the same titles, notes and stray text as a text file."""
    stream = _as_csv(rows)
    head = stream.read(HEAD_BYTES).decode(errors="ignore")
    layout = find_layout(head, replace(reading, separator=",", decimal="."))
    stream.seek(0)
    table, notes = _read_rows(stream, "utf_8", layout, block=2**24)
    return annotate(table, *layout.notes, *notes)


def _as_csv(rows: Iterable[Sequence[object]]) -> io.BytesIO:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return io.BytesIO(text.getvalue().encode())


def _encoding(head: bytes) -> str:
    match = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError(
            "It is not text in a usual encoding, nor in any other format that can be read. "
            "Choose its encoding, or save it as CSV (UTF-8)."
        )
    return match.encoding


class _Column:
    """Gathers numbers for as long as every block holds only numbers, and text from then on."""

    def __init__(self, decimal: str, is_text: bool) -> None:
        self.decimal, self.numbers = decimal, bytearray()
        self.texts: list[pa.Array] | None = [] if is_text else None

    def add(self, block: pa.Array) -> None:
        if self.texts is None:
            try:
                self.numbers += self._parsed(block).to_numpy(zero_copy_only=False).data
                return
            except pa.ArrowInvalid:
                so_far = pa.array(np.frombuffer(self.numbers), from_pandas=True).cast(pa.string())
                self.texts = [pc.replace_substring(so_far, ".", self.decimal)]
        self.texts.append(block)

    def _parsed(self, block: pa.Array) -> pa.Array:
        if self.decimal == ",":  # a point must then fail, since it may separate thousands
            block = pc.replace_substring(pc.replace_substring(block, ".", "point"), ",", ".")
        return block.cast(pa.float64())

    def values(self) -> np.ndarray | pd.api.extensions.ExtensionArray:
        if self.texts is None:
            return np.frombuffer(self.numbers)
        return pd.array(pc.utf8_trim_whitespace(pa.chunked_array(self.texts, pa.string())), dtype="str")


def _read_rows(
    stream: IO[bytes], encoding: str, layout: Layout, block: int
) -> tuple[pd.DataFrame, list[str]]:
    width, notes = len(layout.names), []
    if not layout.sample:
        raise InputError("It has column names but no rows of data. Save it again, with its rows.")
    first = layout.sample[0].cells + [""] * width
    columns = [_Column(layout.decimal, bool(re.fullmatch(LONG_ID, first[at]))) for at in range(width)]
    ragged: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number] = next(split_rows(iter([row.text]), layout.separator)).filled
        if len(ragged) > 10 * MOST_FOOTER_ROWS and sum(map(bool, ragged.values())) > 10 * MOST_FOOTER_ROWS:
            return "error"
        widths[row.number] = row.actual_columns
        return "skip"

    widths: dict[int, int] = {}
    fields, count = list(map(str, range(width))), 0
    try:
        for batch in arrow_csv.open_csv(
            stream,
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=block,
                skip_rows=layout.skipped,
                column_names=fields,
                encoding=encoding.replace("_", "-").replace("utf-8", "utf8"),
            ),
            arrow_csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(fields, pa.string()),
                null_values=sorted(GAPS),
                strings_can_be_null=True,
            ),
        ):
            count += batch.num_rows
            refuse_large_table(count, width)
            progress.report(text=f"{count:,} rows read")
            for column, values in zip(columns, batch.columns, strict=True):
                column.add(values)
    except pa.ArrowInvalid as error:
        _refuse_ragged(ragged, widths, width, last_line=np.inf)
        if "UTF8" in str(error):
            raise UnicodeError from error
        raise

    lines = np.setdiff1d(
        np.arange(count + len(ragged)) + layout.skipped + 1, list(ragged), assume_unique=True
    )
    table = pd.DataFrame(dict(enumerate(column.values() for column in columns)), copy=width > 200)
    table = _without_other_rows(table, layout.names, notes)
    _refuse_ragged(ragged, widths, width, lines[table.index[-1]] if len(table) else np.inf)
    if below := next(filter(None, ragged.values()), None):
        notes.append(f"Text outside the table (“{below[0][:60]}”) was skipped.")
    table = table.reset_index(drop=True)
    for at in table.select_dtypes(exclude="number"):
        _refuse_open_quote(table[at], layout)
        table[at] = typed(table[at].rename(layout.names[at]), layout.decimal, notes)
    table = table.drop(
        columns=[at for at, name in enumerate(layout.names) if not name and not table[at].count()]
    )
    return table.set_axis([layout.names[at] for at in table], axis=1), notes


def _refuse_ragged(
    ragged: dict[int, list[str]], widths: dict[int, int], width: int, last_line: float
) -> None:
    """A row of another length may be blank, a comment or a note at the end, and nothing else."""
    for line, cells in ragged.items():
        is_note = (
            line > last_line
            and not any("\n" in cell for cell in cells)
            and (not any(map(is_value, cells)) or _SUMMARY.fullmatch(cells[0]))
        )
        if cells and not is_note and not cells[0].startswith("#"):
            raise InputError(
                f"Line {line:,} has {widths[line]} fields where the others have {width} "
                f"(it starts “{', '.join(cells[:3])[:60]}”). Look there for a missing or extra separator, "
                "an unclosed quote, or a file that was cut short."
            )


def _refuse_open_quote(column: pd.Series, layout: Layout) -> None:
    """An unclosed quote swallows the rows after it into one cell."""
    for cell in column[column.str.contains("\n", regex=False)]:
        if any(
            line.count(layout.separator) >= max(2, len(layout.names) - 1)
            and any(map(is_value, line.split(layout.separator)))
            for line in cell.splitlines()[1:]
        ):
            raise InputError(
                f"The quote before “{cell.splitlines()[0][:40]}” is never closed. Close or remove it."
            )


def _without_other_rows(table: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Drop blank rows, repeats of the column names, and the notes or totals at the end."""
    blank = np.ones(len(table), bool)
    for _, column in table.items():
        blank &= (column.isna() if column.dtype == float else column.isna() | (column == "")).to_numpy()
        if not blank.any():
            break
    if not any(dtype == float for dtype, name in zip(table.dtypes, names, strict=True) if name):
        repeats = np.all([table[at] == name for at, name in enumerate(names) if name] or [blank], axis=0)
        notes += ["Lines that repeat the column names were skipped."] * bool((repeats & ~blank).any())
        blank |= repeats
    rows = np.flatnonzero(~blank)
    end = len(rows)
    while end > max(1, len(rows) - MOST_FOOTER_ROWS) and _is_footer(table, rows[end - 1]):
        end -= 1
    if end < len(rows):
        notes.append(
            f"The text below the table (“{table.iloc[rows[end]].dropna().iloc[0][:60]}”) was skipped."
        )
    # A slice shares its memory with the table.
    return table.iloc[:end] if not end or rows[end - 1] == end - 1 else table.iloc[rows[:end]]


def _is_footer(table: pd.DataFrame, row: int) -> bool:
    cells = table.iloc[row].dropna()
    cells = cells[cells != ""]
    at, first = cells.index[0], cells.iloc[0]
    if not isinstance(first, str) or is_value(first) or (table[at] == first).sum() > 1:
        return False
    wordy = all(isinstance(cell, str) and not is_value(cell) for cell in cells)
    return bool(_SUMMARY.fullmatch(first)) or (wordy and 2 * len(cells) <= table.shape[1])
