"""PenPC's wrong edges on its paper's designs, beside PC-stable, and its second step under an oracle.

python -m benchmarks.penpc_accuracy [--trials 5] [--seed N] [--dags 3000]. Without --seed the seeds are new.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import equidag as ed
from benchmarks.timing import print_table
from equidag.independence.choose import measure_of
from equidag.simulate.generators import LinearModel, Noise, erdos_renyi
from equidag.simulate.scale_free import Hubs, barabasi_albert, unit_erdos_renyi

ALPHA = 0.01
Design = tuple[str, int, Callable[..., LinearModel]]  # a name, n, and the model given a seed
METHODS: dict[str, dict] = {
    "PenPC": {"search": "penpc"},
    "paper's rule": {"search": "penpc", "candidates": "paper"},
    "lasso": {"search": "penpc", "penalty": "lasso"},
    "PC-stable, depth 3": {"max_depth": 3, "colliders": "single"},
}


def er(size: int, n: int, probability: float) -> Design:
    return f"ER {probability}", n, partial(unit_erdos_renyi, size, probability)


def ba(size: int, n: int, edges: int, hubs: Hubs) -> Design:
    return f"BA e = {edges}, hubs as {hubs}", n, partial(barabasi_albert, size, edges, hubs)


def wrong_edges(design: Design, noise: Noise, trials: int, rng: np.random.Generator) -> dict[str, object]:
    name, n, make = design
    wrong, true = np.zeros((trials, len(METHODS))), 0
    for row in wrong:
        model = make(rng)
        measure, truth = measure_of(model.sample(n, rng, noise)), model.dag.skeleton()
        row[:] = [
            len(ed.discover(measure, alpha=ALPHA, **m).graph.skeleton() ^ truth) for m in METHODS.values()
        ]
        true += len(truth)
    means = {method: f"{mean:,.1f}" for method, mean in zip(METHODS, wrong.mean(axis=0), strict=True)}
    sizes = {
        "p": len(model.names),
        "n": n,
        "noise": noise,
        "trials": trials,
        "true edges": round(true / trials),
    }
    return {"design": name, **sizes, **means}


def under_an_oracle(candidates: str, dags: int, rng: np.random.Generator) -> dict[str, object]:
    lost = extra = 0
    for _ in range(dags):
        size = int(rng.integers(5, 16))
        dag = erdos_renyi(size, rng.uniform(1, 4) / (size - 1), rng).dag
        found = ed.discover(ed.Oracle(dag), "penpc", candidates=candidates).graph.skeleton()
        lost, extra = lost + bool(dag.skeleton() - found), extra + bool(found - dag.skeleton())
    return {
        "rule": candidates,
        "DAGs": dags,
        "with a lost edge": lost,
        "with an extra edge": f"{extra / dags:.2%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5, help="for each of the four main designs")
    parser.add_argument("--dags", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(10**6)))
    options = parser.parse_args()
    rng, trials = np.random.default_rng(options.seed), options.trials
    both: tuple[Hubs, Hubs] = ("parents", "children")
    main_designs = [er(1000, 300, 0.002), er(1000, 300, 0.005), *(ba(1000, 300, 1, hubs) for hubs in both)]
    large = [er(1000, 300, 0.01), *(ba(1000, 300, 2, hubs) for hubs in both)]
    small = [er(11, 100, 0.2), *(er(100, 30, probability) for probability in (0.02, 0.03, 0.04, 0.05))]
    small += [ba(size, n, e, hubs) for size, n in ((11, 100), (100, 30)) for e in (1, 2) for hubs in both]

    print(f"Mean wrong edges at α = {ALPHA}, seed {options.seed}\n")
    print_table([wrong_edges(design, "normal", trials, rng) for design in main_designs])
    print_table(
        [wrong_edges(design, "t5", -(-trials // 3), rng) for design in main_designs]
        + [wrong_edges(design, "normal", -(-trials // 5), rng) for design in large]
        + [wrong_edges(design, "normal", 4 * trials, rng) for design in small]
    )
    print("Step 2 with an oracle and the true moral graph: 5 to 15 nodes, expected degree 1 to 4\n")
    print_table([under_an_oracle(candidates, options.dags, rng) for candidates in ("adaptive", "paper")])


if __name__ == "__main__":
    main()
