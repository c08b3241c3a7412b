"""Timing and printing for the benchmarks. Speed is CPU time, with BLAS on one thread for both sides."""

import time
from collections.abc import Callable, Mapping, Sequence

from threadpoolctl import threadpool_limits


def cpu_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median CPU time of warm runs, repeated for about `budget` seconds."""
    with threadpool_limits(1):
        work()
        times: list[float] = []
        while sum(times) < budget:
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return sorted(times)[len(times) // 2]


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0])]
    lines += [[f"{v:.3g}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
    print(*("| " + " | ".join(line) + " |" for line in lines), "", sep="\n", flush=True)
