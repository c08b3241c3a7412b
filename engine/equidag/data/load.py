"""The data that a study's source describes."""

from collections.abc import Mapping

import pandas as pd

from equidag.data.covariance import Covariance
from equidag.data.read import read_file, read_table
from equidag.data.recipe import Source
from equidag.errors import InputError
from equidag.paths import ASSETS


def example_table(stem: str) -> pd.DataFrame:
    files = {path.name: path for path in (ASSETS / "examples").glob("*.csv.gz")}
    if f"{stem}.csv.gz" not in files:
        raise InputError(f"The study uses the example data “{stem}”, which this version does not have.")
    return read_table(files[f"{stem}.csv.gz"])


def load_source(source: Source, contents: Mapping[str, bytes]) -> pd.DataFrame | Covariance:
    """`contents` holds the bytes of each of the source's files, by name."""
    if source.example:
        return example_table(source.example)
    file = source.files[0]
    return read_file(file.name, contents[file.name], file.reading)
