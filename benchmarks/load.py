"""From a file of 1,000,000 rows and 50 columns to a graph: time and memory, against only reading it.

    python -m benchmarks.load [ROWS]

Each run has a process of its own, so that its peak memory is its own.
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv, parquet

import equidag as ed
from benchmarks.timing import print_table
from equidag.analysis import Analysis
from equidag.carry_over import guesses_of
from equidag.data.checks import check
from equidag.data.read import read_file
from equidag.data.recipe import Preparation, Reading
from equidag.study import Method, Study

COLUMNS = 50


def write_files(folder: Path, rows: int) -> None:
    """A chain of variables, to six decimals."""
    values = np.random.default_rng(0).normal(size=(COLUMNS, rows))
    for column in range(1, COLUMNS):
        values[column] += 0.5 * values[column - 1]
    table = pa.table({f"x{at}": column.round(6) for at, column in enumerate(values)})
    csv.write_csv(table, folder / "table.csv")
    csv.write_csv(table.slice(0, 500), folder / "small.csv")
    parquet.write_table(table, folder / "table.parquet")
    parquet.write_table(table.slice(0, 500), folder / "small.parquet")


def pandas_alone(path: Path) -> Callable[[], object] | None:
    (pd.read_csv if path.suffix == ".csv" else pd.read_parquet)(path)
    return None


def script(path: Path) -> Callable[[], object]:
    measure = ed.measure_of(ed.read_table(path))
    ed.discover(measure)
    return lambda: ed.discover(measure, alpha=0.01)


def app(path: Path) -> Callable[[], object]:
    """The app's work: it keeps the uploaded bytes, guesses the types and runs the checks."""
    content = path.read_bytes()
    analysis = Analysis(Study(), read_file(path.name, content, Reading()))
    guesses = guesses_of(analysis)
    preparation = Preparation(tuple(guess.variable for guess in guesses.values()))
    analysis = analysis.with_study(Study(preparation=preparation))
    assert analysis.data is not None
    check(analysis.data, preparation, guesses)
    analysis.found(Method("pc"))
    return lambda: analysis.found(Method("pc", alpha=0.01))


def measured(work: Callable[[Path], Callable[[], object] | None], path: Path) -> tuple[float, int, float]:
    """CPU seconds, peak bytes above those at the start, and the CPU seconds of a second search."""
    work(path.with_stem("small"))  # imports and compiled kernels
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.process_time()
    again = work(path)
    first = time.process_time()
    done.set()
    if again:
        again()
    return first - start, max(sizes) - sizes[0], time.process_time() - first if again else np.nan


def main(rows: int) -> None:
    results = []
    ways = {"pandas, reading only": pandas_alone, "read_table and discover": script, "the app's steps": app}
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(write_files, Path(folder), rows).result()
        for path in sorted(Path(folder).glob("table.*")):
            runs = {name: pool.submit(measured, work, path).result() for name, work in ways.items()}
            results += [
                {
                    "File": f"{path.suffix[1:]}, {path.stat().st_size / 1e6:.0f} MB",
                    "Work": name,
                    "CPU s": f"{seconds:.2f}",
                    "× reading": f"{seconds / runs['pandas, reading only'][0]:.2f}",
                    "Peak memory, × the table": f"{peak / (8 * rows * COLUMNS):.2f}",
                    "Next search, ms": "" if np.isnan(later) else f"{1000 * later:.0f}",
                }
                for name, (seconds, peak, later) in runs.items()
            ]
    print_table(results)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
