"""Speed of roles and estimates, and the e-PC paper's Table 1: `python -m benchmarks.effects [trials]`."""

import sys
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import statsmodels.api as sm

import equidag as ed
from benchmarks.timing import cpu_seconds, print_table
from equidag.analysis import Analysis
from equidag.answer import headline
from equidag.answer.advice import advice_for
from equidag.effects.estimator import Estimator
from equidag.effects.ida import parent_sets
from equidag.effects.known import knowledge_graph
from equidag.effects.roles import role_sets
from equidag.examples import EXAMPLES, load_example
from equidag.output.forest import forest_chart
from equidag.simulate.generators import dense
from equidag.simulate.scores import RangeScores, score_range
from equidag.study import Study

TIERS = ed.Knowledge([["X1", "X2"], ["X3", "X4", "X5", "X6", "X7"], ["X8", "X9"], ["X10"]])


def linear_sets() -> None:
    table = dense(14, 9, seed=0).sample(1566, seed=0)
    *names, exposure, outcome = table.columns
    sets = [some for size in range(13) for some in combinations(names, size)]
    values, y = sm.add_constant(table[[exposure, *names]].to_numpy()), table[outcome].to_numpy()
    results = {}

    def ours() -> None:
        results["ours"] = (
            Estimator(table, exposure, outcome, names).table(sets)[["estimate", "se"]].to_numpy()
        )

    def loop() -> None:
        fits = (
            sm.OLS(y, values[:, [0, 1, *(2 + names.index(name) for name in some)]]).fit(cov_type="HC3")
            for some in sets
        )
        results["loop"] = np.array([(fit.params[1], fit.bse[1]) for fit in fits])

    fast, slow = cpu_seconds(ours), cpu_seconds(loop)
    row = {"4,096 linear sets, HC3": "n = 1,566", "Equidag (s)": fast, "statsmodels on arrays (s)": slow}
    print_table(
        [row | {"ratio": slow / fast, "largest difference": abs(results["ours"] - results["loop"]).max()}]
    )


def graph_work() -> None:
    names = [f"V{i}" for i in range(30)]
    complete = ed.Graph(names, [(a, "---", b) for a, b in combinations(names, 2)])
    found = ed.discover(dense(30, 15, seed=0).sample(5000, seed=0), c=2)
    data, study = load_example()
    small, question = Analysis(study, data).found(study.main), (str(study.exposure), str(study.outcome))
    work = {
        "roles, complete graph of 30": partial(ed.roles, complete, "V0", "V1"),
        f"roles, e-PC graph of 30 with {len(found.graph.pairs)} edges": partial(
            ed.roles, found, "X15", "X30"
        ),
        "role_sets, NHEFS": partial(role_sets, small, *question),
        "parent_sets, NHEFS": partial(parent_sets, small, question[0]),
    }
    for name in EXAMPLES:
        work[f"search and first screen of the Effects page, {name}"] = partial(
            first_screen, *load_example(name)
        )
    print_table([{"Work": name, "CPU (ms)": 1000 * cpu_seconds(each, 0.5)} for name, each in work.items()])


def first_screen(data: pd.DataFrame, study: Study) -> None:
    analysis = Analysis(study, data)
    methods = [analysis.study.main, analysis.study.other]
    headline(analysis, methods[0])
    advice_for(analysis, methods[0]).sentences()
    forest_chart(analysis, methods)


def table_one(trials: int) -> None:
    """As in the paper, Int-MSE is measured from the estimate that adjusts for the true parents."""
    rows = []
    for n in (500, 5000):
        ranges: dict[str, list[RangeScores]] = {}
        for trial in range(trials):
            model = dense(seed=np.random.SeedSequence([0, trial]))
            table = model.sample(n, np.random.SeedSequence([n, trial]))
            graphs = {
                "PC, α = 0.2": ed.discover(table, alpha=0.2, knowledge=TIERS),
                "e-PC, C = 1.68": ed.discover(table, delta=1.68 / n**0.5, knowledge=TIERS),
                "Knowledge alone": knowledge_graph(TIERS, model.names, "X5"),
            }
            (oracle,) = ed.possible_effects(model.dag, table, "X5", "X10")["estimate"]
            for name, found in graphs.items():
                estimates = ed.possible_effects(found, table, "X5", "X10")["estimate"]
                ranges.setdefault(name, []).append(score_range(estimates.dropna(), oracle))
        for name, each in ranges.items():
            errors, widths = np.array(each).T
            rows.append(
                {
                    "Method": name,
                    "n": n,
                    "Int-MSE": errors.mean(),
                    "its standard error": errors.std() / trials**0.5,
                    "mean width": widths.mean(),
                    "trials with no answer": int(np.isnan(widths).sum()),
                }
            )
    print_table(rows)


if __name__ == "__main__":
    linear_sets()
    graph_work()
    table_one(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
