"""Tables as CSV and Excel files in which text stays text."""

import io
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBERS = re.compile(r"-\d[\d.,]*(?:\s*[(\[][-\d.,;%\s]+(?:to[-\d.,%\s]+)?[)\]])?")  # "-1.2 (-3.4 to 0.5)"


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """With an index of names as columns, and each set of names as one text."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    return frame.map(_joined)


def _joined(cell: object) -> object:
    if isinstance(cell, set | frozenset):
        cell = sorted(cell)
    return ", ".join(map(str, cell)) if isinstance(cell, list | tuple) else cell


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBERS.fullmatch(cell):
        return f"'{cell}"
    return cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark, without which Excel garbles δ and ²."""
    safe = flat(frame).map(_inert).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    options = {"in_memory": True}  # no temporary files
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        for name, frame in sheets.items():
            sheet = writer.book.add_worksheet(name[:31])
            sheet.add_write_handler(str, _write_text)
            flat(frame).to_excel(writer, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
            sheet.autofit(400)
    return buffer.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Left to itself, xlsxwriter takes "{=…}" for a formula whatever its options say."""
    return sheet.write_string(row, column, text, style) if text else sheet.write_blank(row, column, "", style)
