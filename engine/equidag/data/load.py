"""The data that a study's source describes."""

from collections.abc import Mapping, Sequence

import pandas as pd

from equidag import progress
from equidag.data.combine import combined
from equidag.data.covariance import Covariance
from equidag.data.matrix import as_covariance
from equidag.data.read import read_file, read_table
from equidag.data.recipe import Source
from equidag.errors import InputError
from equidag.paths import ASSETS


def example_table(stem: str) -> pd.DataFrame:
    files = {path.name: path for path in (ASSETS / "examples").glob("*.csv.gz")}
    if f"{stem}.csv.gz" not in files:
        raise InputError(f"The study uses the example data “{stem}”, which this version does not have.")
    table = read_table(files[f"{stem}.csv.gz"])
    table.attrs = {}  # how an example was read is no news
    return table


def load_source(source: Source, contents: Mapping[str, bytes]) -> pd.DataFrame | Covariance:
    """`contents` holds the bytes of each of the source's files, by name."""
    if source.example:
        return example_table(source.example)
    if not source.files:
        raise InputError("The study names no data file. Open one on the Data page, and save the study again.")
    return assembled(source, read_files(source, contents))


def read_files(source: Source, contents: Mapping[str, bytes]) -> list[pd.DataFrame]:
    tables = []
    for number, file in enumerate(source.files):
        with progress.stage(number / len(source.files), (number + 1) / len(source.files)):
            progress.report(0, file.name)
            tables.append(read_file(file.name, contents[file.name], file.reading))
    return tables


def assembled(source: Source, tables: Sequence[pd.DataFrame]) -> pd.DataFrame | Covariance:
    table = combined(source, tables)
    return table if source.matrix_n is None else as_covariance(table, source.matrix_n)
