"""The files of SAS, Stata, SPSS, R and Excel, and Parquet, each read by its own library."""

import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from equidag.data.codebook import annotate
from equidag.data.columns import holds_numbers, value_text
from equidag.data.delimited import read_grid
from equidag.data.limits import FEWEST_ROWS, refuse_large_table
from equidag.data.recipe import Reading
from equidag.errors import InputError, quoted

_ABOUT_THE_DATA = re.compile(
    r"code ?book|dictionary|read ?me|legend|^(notes?|about|info|key|variables)$", re.I
)


class SheetError(InputError):
    """One sheet cannot be read, though another may be."""

    def __init__(self, refusal: InputError, sheet: str, sheets: list[str]) -> None:
        others = f" This is the sheet “{sheet}”; the workbook has {quoted(sheets)}." * (len(sheets) > 1)
        super().__init__(f"{refusal}{others}")
        self.sheets = sheets


def read_workbook(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(stream)
    names, sheet_called = book.sheet_names, cache(partial(book.get_sheet_by_name, load_merged_cells=False))
    visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    tables = (
        name
        for fewest in (FEWEST_ROWS, 0)
        for name in sorted(visible, key=lambda name: bool(_ABOUT_THE_DATA.search(name)))
        if sheet_called(name).width > 1 and sheet_called(name).height > fewest
    )
    name = _chosen(reading.sheet or next(tables, names[0]), names)
    sheet = sheet_called(name)
    refuse_large_table(sheet.height, sheet.width)
    rows = (
        [
            int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
            for cell in row
        ]
        for row in sheet.to_python(skip_empty_area=False)
    )
    try:
        table = read_grid(rows, reading)
    except InputError as refusal:
        raise SheetError(refusal, name, names) from refusal
    return _noting_choice(annotate(table, *_error_cells(stream)), name, names)


def _error_cells(stream: IO[bytes]) -> list[str]:
    """A note on cells such as #DIV/0!, which calamine reads as empty."""
    if not zipfile.is_zipfile(stream):
        return []
    with zipfile.ZipFile(stream) as parts:
        sheets = (parts.read(name) for name in parts.namelist() if name.startswith("xl/worksheets/"))
        count = sum(sheet.count(b' t="e"') for sheet in sheets)
    return [f"Cells with an error such as #DIV/0! were read as gaps; the workbook has {count:,}."] * bool(
        count
    )


def read_parquet(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    refuse_large_table(file.metadata.num_rows, file.metadata.num_columns)
    # Column by column, so that Arrow's copy and pandas' are never both whole.
    names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    columns = [file.read([name]).column(0).to_pandas(date_as_object=False).copy() for name in names]
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=len(names) > 100)


def read_statistical(stream: IO[bytes], reading: Reading, kind: str) -> pd.DataFrame:
    """`kind` is pyreadstat's name for the format."""
    import pyreadstat

    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        stream.seek(0)
        return getattr(pyreadstat, f"read_{kind}")(stream, encoding=encoding, **options)

    # A transport file does not say how its text is encoded, and SAS writes this one.
    encoding = reading.encoding or ("cp1252" if kind == "xport" else None)
    _, about = read(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))
    refuse_large_table(about.number_rows or 1, about.number_columns)
    try:
        table, _ = read(dates_as_pandas_datetime=True)
    except OverflowError as error:
        raise InputError(
            "It holds a date outside the years 1 to 9999. Correct or remove that date."
        ) from error
    for name, stored in about.readstat_variable_types.items():
        if stored == "float" and table[name].dtype == float:
            table[name] = as_typed(table[name])
    described = {
        name: _Description(
            about.column_names_to_labels.get(name) or "",
            about.variable_value_labels.get(name, {}),
            [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, [])],
            about.variable_measure.get(name) == "ordinal",
        )
        for name in table
    }
    return _labelled(table, described)


def as_typed(column: pd.Series) -> np.ndarray:
    """Stata keeps 6.1 in single precision. Taken as 6.0999999, it would fail a filter "≥ 6.1"."""
    single = column.to_numpy(np.float32)
    decimal = pa.array(single).cast(pa.string()).cast(pa.float64()).to_numpy()
    return np.where(single == single.round(), single, decimal)


def read_r(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that need no special handling
        parsed = rdata.parser.parse_data(stream.read())
        converter = rdata.conversion.SimpleConverter(default_encoding="utf_8")
        objects = converter.convert(parsed)
        stored = parsed.object.info.type == rdata.parser.RObjectType.LIST  # .RData holds several objects
        sources = _r_pairs(parsed.object, converter.convert) if stored else {"": parsed.object}
        objects = objects if stored else {"": objects}
        names = [str(name) for name, value in objects.items() if getattr(value, "ndim", 0) == 2]
        if not names:
            raise InputError("It holds no data frame or matrix. In R, save one with saveRDS().")
        name = _chosen(reading.sheet or names[0], names)
        table, described = objects[name], {}
        if isinstance(table, pd.DataFrame):
            for column, source in zip(list(table), sources[name].value, strict=True):
                table[column], described[str(column)] = _r_column(table[column], source, converter.convert)
        else:
            table = pd.DataFrame(table) if isinstance(table, np.ndarray) else table.to_pandas()
    table = table.rename(columns=str).reset_index(
        names="", drop=all(str(row).isdecimal() for row in table.index)
    )
    return _noting_choice(_labelled(table, described), name, names)


@dataclass(frozen=True)
class _Description:
    label: str = ""
    value_labels: dict[Any, str] = field(default_factory=dict)
    missing: list[tuple[Any, Any]] = field(default_factory=list)  # ranges of codes
    ordinal: bool = False


def _r_pairs(pairs: Any, convert: Callable[[Any], Any]) -> dict[str, Any]:
    """The members of an R pair list by name, unconverted, since conversion drops their attributes."""
    members = {}
    while pairs is not None and pairs.tag is not None:
        name, (member, pairs) = str(convert(pairs.tag)), pairs.value
        members[name] = member
    return members


def _r_column(
    values: pd.Series, source: Any, convert: Callable[[Any], Any]
) -> tuple[pd.Series, _Description]:
    """Dates, and the labels and missing codes that the package haven attaches."""
    attributes = _r_pairs(source.attributes, convert)
    about = {name: convert(value) for name, value in attributes.items()}
    classes = list(about.get("class", []))
    if "Date" in classes or "POSIXct" in classes:
        values = pd.to_datetime(values.astype(float), unit="D" if "Date" in classes else "s")
    labels = {}
    if "labels" in about:
        names = convert(_r_pairs(attributes["labels"].attributes, convert)["names"])
        labels = dict(zip(np.asarray(about["labels"]).tolist(), map(str, names), strict=True))
    missing = [(code, code) for code in about.get("na_values", [])]
    missing += [tuple(about["na_range"])] if "na_range" in about else []
    for low, high in missing:
        values = values.mask(values.between(low, high))
    return values, _Description(str(about.get("label", [""])[0]), labels, missing)


def _labelled(table: pd.DataFrame, described: dict[str, _Description]) -> pd.DataFrame:
    """Record the labels. A column whose every value has one becomes a category of its codes."""
    value_labels, missing_codes = {}, {}
    for name, about in described.items():
        if about.missing:
            missing_codes[name] = [
                " to ".join(dict.fromkeys(map(value_text, span))) for span in about.missing
            ]
        if about.value_labels:
            tag = "." if holds_numbers(table[name]) else ""  # Stata's .a is stored as "a"
            value_labels[name] = {
                tag * isinstance(code, str) + value_text(code): label
                for code, label in about.value_labels.items()
            }
            codes = np.sort(table[name].dropna().unique())
            if len(codes) and set(codes) <= set(about.value_labels):
                table[name] = pd.Categorical(table[name], codes, ordered=about.ordinal)
    notes = [f"Codes that the file declares missing were read as gaps in {quoted(missing_codes, 4)}."]
    labels = {name: about.label.strip() for name, about in described.items() if about.label}
    return annotate(
        table,
        *notes * bool(missing_codes),
        labels=labels,
        value_labels=value_labels,
        missing_codes=missing_codes,
    )


def _chosen(name: str, names: list[str]) -> str:
    if name not in names:
        raise InputError(f"It has no sheet or table called “{name}”. Choose from {quoted(names)}.")
    return name


def _noting_choice(table: pd.DataFrame, name: str, names: list[str]) -> pd.DataFrame:
    if len(names) < 2:
        return table
    return annotate(table, f"It holds {len(names)} tables, of which “{name}” was read.", sheets=names)
