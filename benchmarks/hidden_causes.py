"""How often FCI's verdict on an effect is wrong, by collider rule: python -m benchmarks.hidden_causes.

Dense graphs of twelve variables, two of them hidden, with only the outcome known to come last.
"""

from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import equidag as ed
from benchmarks.timing import print_table
from equidag.effects.pag import PagCriterion
from equidag.graph.graph import ARROW
from equidag.graph.reach import reach
from equidag.simulate.generators import dense

TRIALS, ROWS, EXPOSURE, OUTCOME = 200, 2_000, "X6", "X12"


def verdicts(rule: dict[str, float], colliders: str) -> dict[str, float]:
    denied, biased, identified, wrong_heads = [], [], [], []
    for seed in range(TRIALS):
        model = dense(12, 7, seed)
        table = model.sample(ROWS, seed).drop(columns=["X1", "X3"])
        knowledge = ed.Knowledge([list(table.columns[:-1]), [OUTCOME]])
        graph = ed.discover(table, "fci", colliders=colliders, knowledge=knowledge, **rule).graph
        criterion, effect = PagCriterion(graph, EXPOSURE, OUTCOME).core, model.total_effect(EXPOSURE, OUTCOME)
        if abs(effect) > 0.1:
            denied.append(not criterion.causal)
        identified.append(bool(criterion.causal) and criterion.identified)
        if identified[-1]:
            biased.append(
                abs(ed.possible_effects(graph, table, EXPOSURE, OUTCOME)["estimate"][0] - effect) > 0.1
            )
        dag = model.dag
        for node, others in enumerate(graph.joined([ARROW], range(3))[:-1]):
            below = dag.named(reach(1 << dag.node(graph.names[node]), dag.children))
            wrong_heads += [name in below for name in graph.named(others)]
    return {
        "arrowheads from data, per graph": len(wrong_heads) / TRIALS,
        "of those, false": float(np.mean(wrong_heads)),
        "effects above 0.1 called absent": float(np.mean(denied)),
        "called identified": float(np.mean(identified)),
        "identified, yet off by over 0.1": sum(biased) / TRIALS,
    }


if __name__ == "__main__":
    rules = {"FCI, α = 0.05": {"alpha": 0.05}, "e-FCI, C = 2": {"c": 2.0}}
    with threadpool_limits(1):
        print_table(
            [
                {"method": name, "colliders": colliders} | verdicts(rules[name], colliders)
                for name, colliders in product(rules, ("single", "majority", "conservative"))
            ]
        )
