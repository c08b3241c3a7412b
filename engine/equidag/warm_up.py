"""Compiles the kernels that every study uses, or loads them from numba's cache."""

import numpy as np

from equidag import progress
from equidag.effects.ida import possible_effects
from equidag.independence.choose import measure_of
from equidag.search.discover import discover
from equidag.simulate.generators import dense


def warm_up() -> None:
    table = dense(6, 3, seed=0).sample(200, seed=0)
    table.iloc[0, 0] = np.nan
    progress.report(0.05, "Compiling the handling of missing values")
    with progress.stage(0, 0):
        measure = measure_of(table)
    progress.report(0.25, "Compiling the search")
    with progress.stage(0, 0):
        found = discover(measure)
    progress.report(0.85, "Compiling the estimates")
    with progress.stage(0, 0):
        possible_effects(found, table, "X1", "X6")
    progress.report(1)
