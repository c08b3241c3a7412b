"""The order search against e-PC: error and width of the range of effects, and speed.

Int-MSE is the mean squared distance from the true effect of X5 on X10 to the range of estimates.
"""

import argparse
from functools import partial

import numpy as np

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.analysis import Analysis
from equidag.effects.ida import parent_sets
from equidag.examples import load_example
from equidag.simulate.generators import Noise, dense
from equidag.simulate.scores import score_range

TIERS = ed.Knowledge([["X1", "X2"], ["X3", "X4", "X5", "X6", "X7"], ["X8", "X9"], ["X10"]])
NO_TIERS = ed.Knowledge()
DESIGNS: dict[str, tuple[float, ed.Knowledge, Noise]] = {
    "Table 1": (7, TIERS, "normal"),
    "sparse (degree 2)": (2, TIERS, "normal"),
    "no tiers": (7, NO_TIERS, "normal"),
    "sparse, no tiers": (2, NO_TIERS, "normal"),
    "t5 noise": (7, TIERS, "t5"),
    "exponential noise": (7, TIERS, "exponential"),
}
PAPER_C = 1.68


def miss_and_width(found: ed.Discovery, covariance: np.ndarray, dag: ed.Graph) -> tuple[float, float]:
    def estimate(parents: tuple[str, ...]) -> float:
        at = [dag.node(name) for name in ("X5", *parents)]
        slopes = np.linalg.solve(covariance[np.ix_(at, at)], covariance[at, dag.node("X10")])
        return 0.0 if "X10" in parents else slopes[0]

    (true_parents,) = parent_sets(dag, "X5")
    return score_range(list(map(estimate, parent_sets(found, "X5"))), estimate(true_parents))[:2]


def accuracy(design: str, n: int, trials: int, seed: int) -> dict[str, object]:
    degree, knowledge, noise = DESIGNS[design]
    rng, scores = np.random.default_rng([seed, n, list(DESIGNS).index(design)]), []
    for _ in range(trials):
        model = dense(10, degree, rng)
        table = model.sample(n, rng, noise)
        search = partial(ed.discover, ed.measure_of(table), knowledge=knowledge)
        known = np.cov(table.to_numpy().T), model.dag
        scores.append([miss_and_width(found, *known) for found in (search(c=PAPER_C), search("order"))])
    (epc_error, epc_width), (error, width) = np.mean(scores, axis=0)
    misses = np.array(scores)[:, :, 0]
    spread = np.std(misses[:, 1] - error / epc_error * misses[:, 0]) / epc_error / trials**0.5
    return {
        "design": design,
        "n": n,
        "trials": trials,
        "e-PC Int-MSE / width": f"{epc_error:.4f} / {epc_width:.3f}",
        "order Int-MSE / width": f"{error:.4f} / {width:.3f}",
        "Int-MSE ratio (SE)": f"{error / epc_error:.2f} ({spread:.2f})",
        "width ratio": f"{width / epc_width:.2f}",
    }


def speed() -> list[dict[str, object]]:
    data, study = load_example("nhefs_pressure")
    nhefs = Analysis(study, data)
    cases = {"NHEFS": (nhefs.prepared.searched, nhefs.knowledge)}
    for size, degree in ((18, 7), (30, 3), (30, 7), (60, 4), (100, 4)):
        cases[f"{size} variables, degree {degree}"] = dense(size, degree, size).sample(2000, size), NO_TIERS
    return [
        {"data": name, "CPU seconds": cpu_seconds(partial(ed.discover, table, "order", knowledge=knowledge))}
        for name, (table, knowledge) in cases.items()
    ]


def local_against_exact(trials: int, seed: int) -> list[dict[str, object]]:
    rng, rows = np.random.default_rng(seed), []
    for degree in (2, 7):
        optimal, covered = [], []
        for _ in range(trials):
            measure = ed.measure_of(dense(18, degree, rng).sample(1000, rng))
            exact, local = (ed.discover(measure, "order", exact_up_to=size) for size in (18, 0))
            wanted, got = (
                {pair for dag in f.dags for pair in enumerate(dag.parents)} for f in (exact, local)
            )
            optimal.append(exact.dags[0].skeleton() == local.dags[0].skeleton())
            covered.append(len(wanted & got) / len(wanted))
        rows.append(
            {
                "18 variables, degree": degree,
                "best skeleton": np.mean(optimal),
                "parent sets": np.mean(covered),
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=300, help="for each design; Table 1 has ten times as many"
    )
    parser.add_argument("--seed", type=int, default=2027)
    given = parser.parse_args()
    trials = {design: given.trials * (10 if design == "Table 1" else 1) for design in DESIGNS}
    print_table([accuracy(design, n, trials[design], given.seed) for design in DESIGNS for n in (500, 5000)])
    print_table(local_against_exact(20, given.seed))
    print_table(speed())


if __name__ == "__main__":
    main()
