"""Reading a data file of any format into one kind of table."""

import gzip
import io
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from equidag.data.cells import typed
from equidag.data.codebook import annotate, codebook
from equidag.data.columns import as_numbers, stray_text, without_codes
from equidag.data.delimited import read_delimited
from equidag.data.limits import refuse_large_file, refuse_large_table
from equidag.data.packages import as_typed, read_parquet, read_r, read_statistical, read_workbook
from equidag.data.recipe import Reading
from equidag.errors import Cancelled, InputError, quoted

Reader = Callable[[IO[bytes], Reading], pd.DataFrame]

# Each format's name, reader, opening bytes and endings. The bytes count first, since names are often wrong.
_FORMATS: tuple[tuple[str, Reader, tuple[bytes, ...], tuple[str, ...]], ...] = (
    ("an Excel workbook", read_workbook, (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), (".xlsx", ".xlsm", ".ods")),
    ("a Parquet file", read_parquet, (b"PAR1",), (".parquet",)),
    ("a SAS transport file", partial(read_statistical, kind="xport"), (b"HEADER RECORD*",), (".xpt",)),
    ("a SAS data set", partial(read_statistical, kind="sas7bdat"), (), (".sas7bdat",)),
    ("a Stata file", partial(read_statistical, kind="dta"), (b"<stata_dta>",), (".dta",)),
    ("an SPSS file", partial(read_statistical, kind="sav"), (b"$FL2", b"$FL3"), (".sav", ".zsav")),
    ("an R file", read_r, (b"RDX2\n", b"RDX3\n"), (".rds", ".rdata", ".rda")),
)


def read_table(
    path: str | Path, *, missing: Collection[object] = (), categories: Collection[str] = (), **reading: Any
) -> pd.DataFrame:
    """Read delimited text, Excel, SAS, Stata, SPSS, R or Parquet, gzipped or not.

    Text in a column of numbers is refused, unless it is listed in `missing` or the column in `categories`.
    `reading` overrides what is worked out from the file: sheet, separator, decimal, encoding, header.
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as stream:
            table = _read(path.name, stream, Reading(**reading))
    except OSError as error:
        raise InputError(f"“{path}” could not be opened: {error.strerror}. Check the path.") from error
    if absent := set(categories) - set(table):
        raise InputError(f"“{path.name}” has no column called {quoted(absent)}. Check the spelling.")
    codes = tuple(map(str, missing))
    for name in table if codes or categories else table.select_dtypes(exclude="number"):
        column = without_codes(table[name], codes)
        if name in categories:
            column = column.astype("category")
        elif stray_text(column) or stray_text(table[name]):
            column = as_numbers(column)
        table[name] = column
    return table


def read_file(name: str, content: bytes, reading: Reading) -> pd.DataFrame:
    """As `read_table`, but a column with stray text stays text, so that the Data page can offer a fix."""
    table = _read(name, io.BytesIO(content), reading)
    for text in table.select_dtypes("str"):
        table[text] = table[text].mask(table[text] == "")  # how SAS, Stata and SPSS store a gap in text
    return table


def _read(name: str, stream: Any, reading: Reading) -> pd.DataFrame:
    what = "a table"
    try:
        refuse_large_file(stream.seek(0, io.SEEK_END))
        if _opening(stream).startswith(b"\x1f\x8b"):
            stream = _Unzipped(fileobj=stream)
        opening, ending = _opening(stream), name.lower().removesuffix(".gz")
        known = [form for form in _FORMATS if opening.startswith(form[2])]
        known += [form for form in _FORMATS if ending.endswith(form[3]) and opening and b"<!" not in opening]
        what, reader = known[0][:2] if known else (what, read_delimited)
        return _tidied(reader(stream, reading), has_raw_text=reader not in (read_delimited, read_workbook))
    except InputError as error:
        error.args = (f"“{name}” could not be read. {error}",)
        raise
    except (UnicodeError, LookupError) as error:
        if isinstance(error, KeyError | IndexError):
            raise _damaged(name, what, error) from error
        raise InputError(
            f"“{name}” could not be read. Its text is in another encoding. Choose that, such as cp1252."
        ) from error
    except (Cancelled, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise _damaged(name, what, error) from error


def _damaged(name: str, what: str, error: Exception) -> InputError:
    return InputError(
        f"“{name}” could not be read as {what} ({str(error)[:120] or type(error).__name__}). "
        "It may be damaged, cut short, zipped or locked with a password. Save it again, for example as CSV."
    )


class _Unzipped(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(partial(self.read, 2**24), b""))
        refuse_large_file(self.tell())
        return super().read(size)


def _opening(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    opening = stream.read(16)
    stream.seek(0)
    return opening


def _tidied(table: pd.DataFrame, has_raw_text: bool) -> pd.DataFrame:
    """Distinct names, plain types and tidy text, whichever library read the table."""
    if table.empty:
        raise InputError("It has no rows of data. Save it again, with its rows.")
    refuse_large_table(*table.shape)
    names, seen, repeated = [], Counter[str](), []
    for at, given in enumerate(table.columns):
        name = " ".join(unicodedata.normalize("NFC", str(given)).split())
        name = base = name or (f"column {at + 1}" if at or not any(table.columns) else "row")
        while name in seen:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        repeated += [base] * (name != base)
        seen[name] = 1
        names.append(name)
    table = table.set_axis(names, axis=1)
    notes, labelled = list[str](), codebook(table)["value_labels"]
    for name in table.select_dtypes(exclude=float):
        column = _plain(table[name])
        if has_raw_text and column.dtype == "str" and name not in labelled:
            column = _tidy_text(column, notes)
        table[name] = column
    if repeated:
        notes.append(
            f"More than one column is called {quoted(dict.fromkeys(repeated), 4)}; they were numbered."
        )
    return annotate(table, *notes)


def _tidy_text(column: pd.Series, notes: list[str]) -> pd.Series:
    """As in a text file, except that codes such as 250.1 and 250.10 stay apart."""
    tidy = _plain(typed(column, ".", notes))
    if tidy.dtype == "str":
        return tidy.mask(column == "", "")  # as R reads it
    texts = column.str.strip().where(tidy.notna())
    return texts if tidy.dtype == float and tidy.nunique() < texts.str.lower().nunique() else tidy


def _plain(column: pd.Series) -> pd.Series:
    """Whole numbers and truth values with gaps become floats, and objects numbers or text."""
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column)
        numeric = kind in ("empty", "boolean", "decimal", "integer", "floating", "mixed-integer-float")
        return column.astype(float) if numeric else column.map(str, na_action="ignore").astype("str")
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str")
    if column.dtype == np.float32:
        return pd.Series(as_typed(column), column.index, name=column.name)
    if hasattr(column.dtype, "numpy_dtype"):
        return column.astype(np.float64 if column.hasnans else column.dtype.numpy_dtype)
    return column
