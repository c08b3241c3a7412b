"""PenPC's speed: step 1 against skglm, all of it against the correlation matrix, and at scale.

python -m benchmarks.penpc_speed [GENES ...]. Each size runs in a new process, for its peak memory. The
default is the paper's 8,261, and 20,000 takes a few minutes and about 4 GB.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.parallel import CORES
from equidag.search.log_penalty import DECADES, STEPS
from equidag.search.neighbourhoods import selections, solution_paths
from equidag.simulate.scale_free import unit_erdos_renyi

SKGLM_NODES = 5


def against_skglm() -> dict[str, object]:
    """skglm solves every point of the grid for a few nodes, and its time is scaled up to all of them."""
    from skglm.datafits import Quadratic
    from skglm.penalties import LogSumPenalty
    from skglm.solvers import AndersonCD

    values = unit_erdos_renyi(1000, 0.002, 0).sample(300, 0).to_numpy()
    x = (values - values.mean(axis=0)) / values.std(axis=0)
    matrix, solver = x.T @ x / 300, AndersonCD(fit_intercept=False)

    def skglm_seconds(node: int) -> float:
        others, paths = np.asfortranarray(np.delete(x, node, axis=1)), solution_paths(matrix, 300, node)
        start = time.process_time()
        for path in paths:
            lambdas = path.lambdas[0] * np.logspace(0, -DECADES, STEPS)
            penalty = LogSumPenalty(lambdas[0], path.tau)
            solver.path(others, x[:, node].copy(), Quadratic(), penalty, lambdas)
        return time.process_time() - start

    with threadpool_limits(1):
        skglm_seconds(0)
        theirs = 1000 * np.mean([skglm_seconds(node) for node in range(100, 1000, 1000 // SKGLM_NODES)])
    ours = cpu_seconds(lambda: selections(np.corrcoef(x.T), 300))
    endless = cpu_seconds(lambda: solution_paths(matrix, 300, 500, patience=np.inf)) * 1000
    return {
        "step 1, p = 1,000, n = 300 (s)": ours,
        "skglm, scaled up (s)": round(theirs),
        "times as fast": round(theirs / ours),
        "step 1 with no early end, scaled up (s)": endless,
    }


def against_correlation() -> dict[str, object]:
    table = unit_erdos_renyi(4000, 2 / 4000, 0).sample(550, 0)
    values = table.to_numpy()
    floor = cpu_seconds(lambda: np.corrcoef(values, rowvar=False))
    ours = cpu_seconds(lambda: ed.discover(table, "penpc", 0.01))
    return {"PenPC, p = 4,000, n = 550 (s)": ours, "numpy's corrcoef (s)": floor, "ratio": ours / floor}


def at_scale(size: int) -> dict[str, object]:
    ed.discover(unit_erdos_renyi(50, 0.05, 0).sample(100, 0), "penpc")
    model = unit_erdos_renyi(size, 3 / size, 0)  # 1.5 edges a gene, as the paper found
    table = model.sample(550, 0)
    wall, cpu = time.perf_counter(), time.process_time()
    graph = ed.discover(table, "penpc", 0.001).graph
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "genes, n = 550": size,
        f"wall on {CORES} cores (s)": wall,
        "CPU (s)": cpu,
        "peak memory (GB)": peak / 1e9,
        "true edges": len(model.pairs),
        "wrong edges": len(graph.skeleton() ^ model.dag.skeleton()),
    }


def main() -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(list(pool.map(at_scale, [int(size) for size in sys.argv[1:]] or [8261])))
    if not sys.argv[1:]:
        print_table([against_skglm()])
        print_table([against_correlation()])


if __name__ == "__main__":
    main()
