"""Reading a data file of any format."""

import io
from pathlib import Path

import pandas as pd

from equidag.data.recipe import Reading


def read_table(path: str | Path) -> pd.DataFrame:
    return pd.read_csv(path)


def read_file(name: str, content: bytes, reading: Reading) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content))
