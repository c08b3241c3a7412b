"""A table that holds a covariance or correlation matrix, whole or as one triangle."""

import numpy as np
import pandas as pd

from equidag.data.columns import as_numbers, holds_numbers
from equidag.data.covariance import Covariance
from equidag.errors import InputError, quoted


def looks_like_matrix(table: pd.DataFrame) -> bool:
    try:
        values, _ = _square(table)
    except InputError:
        return False
    return bool(len(values) > 1 and (np.diag(values) > 0).all() and np.allclose(values, values.T, atol=0.011))


def as_covariance(table: pd.DataFrame, n: int) -> Covariance:
    values, names = _square(table)
    return Covariance(values, n, names)


def _square(table: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    if table.shape[1] == len(table) + 1 and not holds_numbers(table.iloc[:, 0]):
        rows, table = [" ".join(str(name).split()) for name in table.iloc[:, 0]], table.iloc[:, 1:]
        if sorted(rows) == sorted(table):
            table = table.iloc[[rows.index(name) for name in table]]
        elif len(set(rows) & set(table)) > sum(row == name for row, name in zip(rows, table, strict=True)):
            raise InputError(
                f"Its rows and columns have different names: {quoted(sorted(set(rows) ^ set(table)))}. "
                "Give both the same names."
            )
    if table.shape[1] != len(table):
        raise InputError(
            f"A matrix is square, but this table has {len(table):,} rows and {table.shape[1]:,} columns. "
            "Give it one row and one named column for each variable."
        )
    values = np.column_stack([as_numbers(column) for _, column in table.items()])
    return np.where(np.isnan(values), values.T, values), list(table)
