"""The choice of δ and the bootstrap: their time, and how often the interval covers the truth."""

import time
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.analysis import Analysis
from equidag.examples import load_example
from equidag.simulate.generators import dense
from equidag.tuning.sweep import c_steps

TIERS = ed.Knowledge([["X1", "X2"], ["X3", "X4", "X5", "X6", "X7"], ["X8", "X9"], ["X10"]])
TRIALS, RUNS = 150, 200


def waiting_times() -> None:
    jobs: dict[str, Callable[[Analysis], object]] = {
        "the slider's whole sweep": lambda analysis: analysis.sweep(analysis.study.main),
        "choosing δ, 100 subsamples": Analysis.delta_choice,
        "1,000 bootstrap runs, with effects": lambda analysis: analysis.stability(analysis.study.main),
    }
    rows = []
    for example, (name, job) in product(("nhefs_weight", "nhefs_death", "nhanes_cadmium"), jobs.items()):
        data, study = load_example(example)
        job(Analysis(study, data))
        wall, cpu = time.perf_counter(), time.process_time()
        job(Analysis(study, data))
        times = {"wall, s": time.perf_counter() - wall, "CPU, s": time.process_time() - cpu}
        rows.append({"example": example, "work": name, **times})
    print_table(rows)


def large_study() -> None:
    """A biobank's size, where each test counts its own rows."""
    rng = np.random.default_rng(0)
    table = dense(25, 4, rng).sample(500_000, rng)
    gaps = rng.random(table.shape) < rng.choice([0, 0, 0.003, 0.01, 0.03, 0.06], 25)
    gaps[:, ::5] |= rng.random((len(table), 1)) < 0.12  # a visit that was missed
    rows = []
    for name, data in {"no gaps": table, "with gaps": table.mask(gaps)}.items():
        measure = ed.measure_of(data)
        slider = partial(ed.sweep, measure, cs=c_steps(measure.n), colliders="conservative")
        times = cpu_seconds(partial(ed.measure_of, data)), cpu_seconds(slider)
        rows.append({"500,000 × 25": name, "summary, CPU s": times[0], "slider, CPU s": times[1]})
    print_table(rows)


def coverage() -> None:
    rows = []
    for name, threshold in (("PC, α = 0.05", {"alpha": 0.05}), ("e-PC, C = 2", {"c": 2.0})):
        limits = []
        for trial in range(TRIALS):
            model = dense(seed=10_000 + trial)
            table = model.sample(500, trial)
            fits = ed.possible_effects(ed.discover(table, knowledge=TIERS, **threshold), table, "X5", "X10")
            stable = ed.stability(table, "X5", "X10", RUNS, trial, knowledge=TIERS, **threshold)
            both = [[fits.low.min(), fits.high.max()], [stable.low, stable.high]]
            limits.append(np.array(both) - model.total_effect("X5", "X10"))
        for kind, (low, high) in zip(("naive", "bootstrap"), np.transpose(limits, (1, 2, 0)), strict=True):
            covered = float(np.mean((low <= 0) & (high >= 0)))
            rows.append({"method": name, "interval": kind, "coverage": covered, "width": np.mean(high - low)})
    print_table(rows)


if __name__ == "__main__":
    waiting_times()
    large_study()
    coverage()
