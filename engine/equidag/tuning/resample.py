"""Measures of resampled rows. Partial correlation encodes the table once, and skips the checks."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.encode import encode
from equidag.errors import InputError
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.measure import Measure
from equidag.independence.missing import moments_of
from equidag.parallel import on_cluster, parallel_map, while_quick
from equidag.search.discover import measure_for

Result = TypeVar("Result")

RUNS_PER_TASK = 10
QUICK = 0.008  # seconds for one run


class Resampler:
    def __init__(self, table: object, whole: Measure, options: dict[str, Any]) -> None:
        """`whole` is the table's own measure. It is not kept, since a resampler may be sent to a cluster."""
        if not isinstance(table, pd.DataFrame):
            raise InputError("Resampling needs the rows, not a matrix. Load the data file itself.")
        self.names, self.baseline, self.options = whole.names, whole.baseline, options
        self.table = table.rename(columns=str)[[*whole.names, *whole.baseline]]
        self._is_fast = isinstance(whole, PartialCorrelation) and not options.get("ranks")
        encoded = encode(self.table)
        self._encoded = encoded._replace(values=np.ascontiguousarray(encoded.values))
        wide = np.flatnonzero(np.diff(encoded.start) > 1)
        self._codes = [pd.factorize(self.table.iloc[:, node])[0] + 1 for node in wide]  # 0 is a gap

    def measure(self, rows: np.ndarray) -> Measure:
        if not self._is_fast:
            return measure_for(self.table.iloc[rows], self.options)
        values, start, _ = self._encoded
        if all(np.bincount(codes[rows], minlength=codes.max() + 1)[1:].all() for codes in self._codes):
            values = values.take(rows, axis=0)
        else:  # a rare level is lost, and its dummy must go with it
            values, start, _ = encode(self.table.iloc[rows])
        moments = moments_of(values, start, len(self.names), self.options.get("missing", "em"))
        return PartialCorrelation(moments, self.names, self.baseline)


def map_runs(function: Callable[[range], list[Result]], runs: int, text: str) -> list[Result]:
    """Every run's result. Each run's seed is (seed, run), so it does not matter how they are grouped."""
    if runs < 1:
        raise InputError(f"The number of runs is {runs}. Choose at least 1.")
    singly = [] if on_cluster() else [range(run, run + 1) for run in range(runs)]
    first = while_quick(function, singly, text, QUICK)
    done = len(first)
    tasks = [range(run, min(run + RUNS_PER_TASK, runs)) for run in range(done, runs, RUNS_PER_TASK)]
    with progress.stage(done / runs, 1):
        return [result for part in first + parallel_map(function, tasks, text) for result in part]
