"""A covariance or correlation matrix that stands in for the rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from equidag.errors import InputError, quoted

ROUNDING = 0.01  # published matrices have two or three decimals, which can cost a little definiteness


class Covariance:
    """A covariance (or correlation) matrix, the number of rows behind it, and its variables' names."""

    def __init__(self, matrix: ArrayLike, n: int, names: Sequence[str]) -> None:
        self.names, self.n = tuple(map(str, names)), int(n)
        if isinstance(matrix, pd.DataFrame) and set(labels := matrix.rename(columns=str)) == set(self.names):
            order = labels.columns.get_indexer_for(self.names)  # its own labels count, and not their order
            matrix = matrix.iloc[order, order] if len(matrix) == matrix.shape[1] else matrix
        try:
            values = np.array(matrix, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError("The matrix must hold only numbers, in rows of equal length.") from error
        size = len(self.names)
        if values.shape != (size, size) or len(set(self.names)) < size:
            raise InputError(
                f"The matrix has shape {values.shape}, with {len(set(self.names))} different names. "
                "It must be square, with one name for each row."
            )
        if self.n < 5:
            raise InputError(f"n is {n}. Give the number of rows behind the matrix; at least 5 are needed.")
        self._refuse(~np.isfinite(values).all(axis=0), "has empty or infinite cells", "Fill them in.")
        self._refuse(np.diag(values) <= 0, "has no variance", "Leave it out.")
        scale = np.sqrt(np.diag(values))
        scaled = values / scale / scale[:, None]
        self._refuse((abs(scaled - scaled.T) > 1e-6).any(axis=0), "is not symmetric", "Check those cells.")
        self._refuse(
            (abs(scaled) > 1 + 1e-9).any(axis=0), "has a correlation beyond ±1", "Check those cells."
        )
        if size < self.n and np.linalg.eigvalsh(scaled)[0] < -ROUNDING:
            raise InputError(
                "No data could have this matrix: it is not positive definite. "
                "Check for typing errors, or compute it from the same rows throughout."
            )
        self.matrix: np.ndarray = (values + values.T) / 2

    def _refuse(self, faulty: np.ndarray, fault: str, fix: str) -> None:
        if faulty.any():
            names = quoted(self.names[i] for i in np.flatnonzero(faulty))
            raise InputError(f"The matrix {fault} at {names}. {fix}")

    def select(self, names: Sequence[str]) -> "Covariance":
        at = [self.names.index(name) for name in names]
        return Covariance(self.matrix[np.ix_(at, at)], self.n, names)
