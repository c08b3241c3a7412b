"""Delimited text, read block by block so that memory holds little more than the finished table."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from equidag import progress
from equidag.data.cells import GAPS, LONG_ID, typed
from equidag.data.codebook import annotate
from equidag.data.layout import SEPARATORS, Layout, Row, find_layout, split_rows
from equidag.data.limits import refuse_large_table
from equidag.data.other_rows import MOST_FOOTER_ROWS, refuse_open_quote, refuse_ragged, without_other_rows
from equidag.data.recipe import Reading
from equidag.errors import InputError

HEAD_BYTES = 8_000_000
BLOCK_BYTES = 2**21
ROWS_IN_BLOCK = 1000  # at least, since each column of each block costs a call
MOST_RAGGED = 10_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_delimited(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    head = stream.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) // 2 * 2]  # whole characters only
        head = head if b"\0" in head else head.rstrip(bytes(range(128, 256)))
    encoding = reading.encoding or _encoding(head)
    text = head.decode(encoding).lstrip("\ufeff")
    if re.match(r"\s*(<!doctype|<html|<table|<\?xml|\[?\s*\{\s*\"|%PDF)", text, re.IGNORECASE):
        raise InputError("It is a web page or a document, and not a table. Save the table itself as CSV.")
    layout = find_layout(text, reading)
    refuse_large_table(1, len(layout.names))
    said = f"Read as text, separated by {SEPARATORS.get(layout.separator, layout.separator)}s"
    said += ", with a decimal comma." if layout.decimal == "," else "."
    if encoding == "cp1252" and not reading.encoding:
        said += " Its letters were taken as Western European; if they look wrong, choose another encoding."
    stream.seek(0)
    if layout.separator == " " or re.search(re.escape(layout.separator) + ' +"', text[:100_000]):
        # Arrow takes no padding, so the rows are first written again without it.
        rows = split_rows(io.TextIOWrapper(stream, encoding), layout.separator)
        stream, encoding = _as_csv(row.cells for row in rows), "utf_8"
        layout = replace(layout, separator=",")
    table, notes = _read_rows(stream, encoding, layout)
    return annotate(table, said, *layout.notes, *notes)


def read_grid(rows: Iterable[Sequence[object]], reading: Reading) -> pd.DataFrame:
    """A sheet's cells. They have the same titles, notes and stray text as a text file."""
    stream = _as_csv(rows)
    head = stream.read(HEAD_BYTES).decode(errors="ignore")
    layout = find_layout(head, replace(reading, separator=",", decimal="."))
    table, notes = _read_rows(stream, "utf_8", layout)
    return annotate(table, *layout.notes, *notes)


def _as_csv(rows: Iterable[Sequence[object]]) -> io.BytesIO:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return io.BytesIO(text.getvalue().encode())


def _encoding(head: bytes) -> str:
    """The first that fits: text that is valid UTF-8 is hardly ever anything else."""
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=np.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: (*_ENCODINGS, match.encoding).index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(
            "It is not text in a usual encoding, nor in any other format that can be read. "
            "Choose its encoding, or save it as CSV (UTF-8)."
        )
    return match.encoding


class _Column:
    """Gathers numbers for as long as every block holds only numbers, and text from then on."""

    def __init__(self, room: int, decimal: str, is_text: bool) -> None:
        self.decimal, self.numbers, self.count = decimal, np.empty(room), 0
        self.texts: list[pa.Array] | None = [] if is_text else None

    def add(self, block: pa.Array) -> None:
        if self.texts is None:
            try:
                self.numbers[self.count : self.count + len(block)] = self._parsed(block)
                self.count += len(block)
                return
            except pa.ArrowInvalid:
                so_far = pa.array(self.values(), from_pandas=True).cast(pa.string())
                self.texts, self.numbers = [pc.replace_substring(so_far, ".", self.decimal)], np.empty(0)
        try:
            self.texts.append(block.cast(pa.string()))
        except pa.ArrowInvalid as error:
            raise UnicodeError from error

    def _parsed(self, block: pa.Array) -> np.ndarray:
        if self.decimal == ",":  # a point must then fail, since it may separate thousands
            block = pc.replace_substring(pc.replace_substring(block, ".", "point"), ",", ".")
        return block.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def values(self) -> np.ndarray | pd.api.extensions.ExtensionArray:
        if self.texts is None:
            return self.numbers[: self.count]
        return pd.array(pc.utf8_trim_whitespace(pa.chunked_array(self.texts, pa.string())), dtype="str")


def _count_lines(stream: IO[bytes], width: int) -> tuple[int, int]:
    """An upper bound on the lines, and the size. Counting is cheap, and spares regrowing the columns."""
    stream.seek(0)
    feeds = returns = 0
    while block := stream.read(BLOCK_BYTES):
        codes = np.frombuffer(block, np.uint8)
        feeds += int(np.count_nonzero(codes == 10))
        returns += int(np.count_nonzero(codes == 13))
        refuse_large_table(max(feeds, returns) - MOST_FOOTER_ROWS, width)
    size = stream.tell()
    stream.seek(0)
    return feeds + returns + 1, size


def _batches(
    stream: IO[bytes], encoding: str, layout: Layout, block: int, ragged: list[Row]
) -> Iterator[pa.RecordBatch]:
    """Every cell as bytes, which spares checking that numbers are valid text.

    Rows of another length are put in `ragged`.
    """

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        cells = next(split_rows(iter([row.text]), layout.separator)).cells
        ragged.append(Row(cells, row.number))
        return "error" if len(ragged) > MOST_RAGGED and any(cells) else "skip"

    fields = list(map(str, range(len(layout.names))))
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    reading = {"block_size": block, "skip_rows": layout.skipped, "encoding": "utf8" if is_utf8 else encoding}
    parsing = {"newlines_in_values": True, "ignore_empty_lines": False, "invalid_row_handler": set_aside}
    as_text = dict.fromkeys(fields, pa.binary())
    try:
        yield from arrow_csv.open_csv(
            stream,
            arrow_csv.ReadOptions(use_threads=False, column_names=fields, **reading),
            arrow_csv.ParseOptions(delimiter=layout.separator, **parsing),
            arrow_csv.ConvertOptions(column_types=as_text, null_values=list(GAPS), strings_can_be_null=True),
        )
    except pa.ArrowInvalid as error:
        refuse_ragged(ragged, len(fields), last_line=np.inf)
        if "straddl" in str(error):
            raise InputError("A quote is opened and never closed. Close or remove it.") from error
        raise


def _read_rows(stream: IO[bytes], encoding: str, layout: Layout) -> tuple[pd.DataFrame, list[str]]:
    names, width, notes = layout.names, len(layout.names), list[str]()
    if not layout.sample:
        raise InputError("It has column names but no rows of data. Save it again, with its rows.")
    room, size = _count_lines(stream, width)
    first = (layout.sample[0].cells + [""] * width)[:width]
    columns = [_Column(room, layout.decimal, bool(re.fullmatch(LONG_ID, cell))) for cell in first]
    block = min(max(BLOCK_BYTES, ROWS_IN_BLOCK * size // room), 2**27)
    ragged: list[Row] = []
    for number, batch in enumerate(_batches(stream, encoding, layout, block, ragged)):
        progress.report(min(number * block / size, 1))
        for column, values in zip(columns, batch.columns, strict=True):
            column.add(values)

    # Many arrays are merged, since pandas is slow with them. Merging few long ones would double the memory.
    table = pd.DataFrame(dict(enumerate(column.values() for column in columns)), copy=width > 100)
    lines = np.delete(np.arange(len(table) + len(ragged)), [row.line - layout.skipped - 1 for row in ragged])
    table = without_other_rows(table, names, notes)
    refuse_ragged(ragged, width, lines[table.index[-1]] + layout.skipped + 1 if len(table) else np.inf)
    if outside := next((row.filled[0] for row in ragged if row.filled), None):
        notes.append(f"Text outside the table (“{outside[:60]}”) was skipped.")
    table = table.reset_index(drop=True)
    for at in table.select_dtypes(exclude="number"):
        refuse_open_quote(table[at], layout)
        table[at] = typed(table[at].rename(names[at]), layout.decimal, notes)
    table = table.drop(columns=[at for at, name in enumerate(names) if not name and not table[at].count()])
    return table.set_axis([names[at] for at in table], axis=1), notes
