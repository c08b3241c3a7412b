from functools import cache
from itertools import combinations, pairwise, permutations

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag import progress
from equidag.errors import Cancelled
from equidag.examples import load_example
from equidag.graph.orientation import cpdag
from equidag.graph.reach import find_cycle
from equidag.search import order
from equidag.search.order_evidence import order_evidence, order_summary, unsettled_pairs
from equidag.simulate.generators import dense, erdos_renyi
from equidag.study import Method


def family_scorer(table, baseline=()):
    """The BIC of a variable on given parents, by least squares on the rows."""
    blocks = {name: pd.get_dummies(table[[name]], drop_first=True).to_numpy(float) for name in table}
    n = len(table) - sum(blocks[name].shape[1] for name in baseline)

    @cache
    def score(name, parents):
        design = np.column_stack([np.ones(len(table)), *(blocks[other] for other in (*parents, *baseline))])
        residual = blocks[name] - design @ np.linalg.lstsq(design, blocks[name])[0]
        coefficients = blocks[name].shape[1] * sum(blocks[other].shape[1] for other in parents)
        return n * np.linalg.slogdet(residual.T @ residual)[1] + coefficients * np.log(n)

    return score


def brute_force(table, knowledge, slack):
    """The DAG of every ordering within the slack, as sets of (variable, parents)."""
    score = family_scorer(table, knowledge.baseline)

    @cache
    def best(name, earlier):
        pool = sorted(other for other in earlier if knowledge.allows(other, name))
        needed = {a for a, b in knowledge.required if b == name}
        sets = (s for size in range(len(pool) + 1) for s in combinations(pool, size) if needed <= set(s))
        return min((score(name, s), s) for s in sets)

    scored = {}
    for names in permutations(name for name in table if name not in knowledge.baseline):
        if not any(
            knowledge.is_earlier(b, a) or (b, a) in knowledge.required for a, b in combinations(names, 2)
        ):
            fits = {name: best(name, frozenset(names[:at])) for at, name in enumerate(names)}
            scored[frozenset((name, fit[1]) for name, fit in fits.items())] = sum(f[0] for f in fits.values())
    lowest = min(scored.values())
    return {dag for dag, total in scored.items() if total <= lowest + slack + 1e-6}


def families(dag):
    dag = dag.without_baseline()
    return frozenset((name, tuple(sorted(dag.named(dag.parents[v])))) for v, name in enumerate(dag.names))


def all_families(found):
    return frozenset().union(*map(families, found.dags))


def random_case(seed, size):
    rng = np.random.default_rng(seed)
    table = dense(size, rng.uniform(1, size - 1), rng).sample(int(rng.choice([60, 300, 2000])), rng)
    names = list(map(str, rng.permutation(table.columns)))
    if seed % 3 == 0:
        for name, levels in zip(names, (3, 4), strict=False):
            table[name] = pd.qcut(table[name], levels, labels=list("qbxa"[:levels])).astype(str)
    if seed % 2 == 0:
        return table, ed.Knowledge()
    baseline = [names.pop()] if seed % 4 == 1 and size > 4 else []
    return table, ed.Knowledge(
        [names[:1], names[2:4]],
        baseline,
        [(names[1], names[3])],
        [(names[0], names[2]), (names[2], names[3])],
    )


@pytest.mark.parametrize("seed", range(48))
def test_exact_search_equals_brute_force(seed):
    table, knowledge = random_case(seed, 4 + seed // 12)
    found = ed.discover(table, "order", knowledge=knowledge, slack=[None, 0, 3, 15, None][seed % 5])
    dags = brute_force(table, knowledge, found.slack)
    assert set(map(families, found.dags)) <= dags
    assert all_families(found) == frozenset().union(*dags)
    assert families(found.dags[0]) in brute_force(table, knowledge, 0)

    arrows = [{(parent, name) for name, parents in dag for parent in parents} for dag in dags]
    graph = found.graph.without_baseline()
    assert graph.skeleton() == set.intersection(*({frozenset(arrow) for arrow in dag} for dag in arrows))
    assert {(a, b) for a, symbol, b in graph.edges() if symbol == "-->"} == set.intersection(*arrows)


@pytest.mark.parametrize("seed", range(12))
def test_local_search_reaches_the_exact_optimum_and_obeys_knowledge(seed):
    table, knowledge = random_case(seed, 9)
    score = family_scorer(table, knowledge.baseline)
    exact = ed.discover(table, "order", knowledge=knowledge)
    local = ed.discover(table, "order", knowledge=knowledge, exact_up_to=0)
    best = sum(score(*family) for family in families(exact.dags[0]))
    totals = [sum(score(*family) for family in families(dag)) for dag in local.dags]
    assert totals[0] == pytest.approx(best, abs=1e-5)
    assert max(totals) <= best + local.slack + 1e-5
    assert len(all_families(local) & all_families(exact)) >= 0.7 * len(all_families(exact))
    for dag in local.dags:
        arrows = {(a, b) for a, _, b in dag.edges()}
        assert not find_cycle(dag.children)
        assert arrows >= set(knowledge.required)
        assert all(knowledge.allows(*arrow) for arrow in arrows)
    assert "local" in local.limits[0]


@pytest.mark.parametrize("exact_up_to", [0, 18])
def test_no_slack_gives_the_true_cpdag_on_plenty_of_rows(exact_up_to):
    model = erdos_renyi(10, 0.25, 3)
    found = ed.discover(model.sample(100_000, 3), "order", slack=0, exact_up_to=exact_up_to)
    assert found.graph == cpdag(model.dag)


@pytest.mark.parametrize("size", [8, 22])
def test_columns_order_names_and_level_codes_are_immaterial(size):
    table, _ = random_case(6, size)
    other = table.replace({"a": "z"}).sample(frac=1, axis=1, random_state=1).rename(columns=lambda n: n[::-1])
    first, second = ed.discover(table, "order"), ed.discover(other, "order")
    restored = [
        ed.Graph(table.columns, [(a[::-1], s, b[::-1]) for a, s, b in dag.edges()]) for dag in second.dags
    ]
    assert list(first.dags) == restored


@pytest.mark.parametrize("exact_up_to", [0, 18])
def test_a_sweep_scores_once_and_equals_separate_searches(exact_up_to, monkeypatch):
    table = dense(seed=1).sample(500, 1)
    alone = ed.discover(table, "order", exact_up_to=exact_up_to)
    calls, search = [], order._search
    monkeypatch.setattr(order, "_search", lambda *given: calls.append(1) or search(*given))
    measure = ed.measure_of(table)
    swept = [
        ed.discover(measure, "order", slack=s, exact_up_to=exact_up_to) for s in order.slack_steps(500)[::-1]
    ]
    assert len(calls) == 1
    assert swept[order.STEPS].dags == alone.dags
    assert all(all_families(wide) >= all_families(narrow) for wide, narrow in pairwise(swept))


def test_cancelling_effects_keep_their_edge():
    x, e1, e2 = np.random.default_rng(0).standard_normal((3, 2000))
    table = pd.DataFrame({"x": x, "m": x + e1, "y": e1 + e2})  # y = m − x + noise
    knowledge = ed.Knowledge([["x"], ["m"], ["y"]])
    assert ("x", "-->", "y") not in ed.discover(table, knowledge=knowledge).graph.edges()
    assert ("x", "-->", "y") in ed.discover(table, "order", knowledge=knowledge).graph.edges()


def test_nhefs_keeps_weight_change_to_blood_pressure():
    from equidag.analysis import Analysis

    data, study = load_example("nhefs_pressure")
    found = Analysis(study, data).found(Method("order"))
    assert ("wt82_71", "-->", study.outcome) in found.graph.edges()


def test_evidence_in_words():
    x, e1, e2, w = np.random.default_rng(0).standard_normal((4, 2000))
    table = pd.DataFrame({"x": x, "y": x + e1, "z": x + e1 + e2, "w": w})
    found = ed.discover(table, "order", slack=np.log(2000))
    assert found.graph == ed.Graph("xyzw", [("x", "---", "y"), ("y", "---", "z")])
    assert "equally well" in order_evidence(found, "x", "y")
    assert "not ruled out" in order_evidence(found, "x", "z")
    assert order_evidence(found, "x", "w", str.upper).endswith("has no edge between X and W.")
    assert unsettled_pairs(found) == [("x", "z")]
    assert "x – z" in order_summary(found)
    required = ed.discover(table, "order", knowledge=ed.Knowledge(required=[("w", "x")]))
    assert "You required w → x" in order_evidence(required, "x", "w")
    assert required.graph.assumed.sum() == 1


def test_a_full_list_and_many_gaps_are_reported(monkeypatch):
    monkeypatch.setattr(order, "MOST_DAGS", 3)
    table = dense(seed=2).sample(300, 2)
    table.loc[:150, "X4"] = np.nan
    found = ed.discover(table, "order", slack=30)
    assert len(found.dags) == 3
    assert "limit of 3 graphs" in found.limits[0]
    assert "X4" in found.limits[1]


def test_local_search_can_be_cancelled():
    measure, watcher = ed.measure_of(dense(25, 3, 0).sample(200, 0)), progress.Monitor()
    watcher.cancel()
    with progress.watched_by(watcher), pytest.raises(Cancelled):
        ed.discover(measure, "order")
    assert ed.discover(measure, "order").dags


@pytest.mark.parametrize(
    ("size", "rows", "options", "message"),
    [
        (101, 300, {}, "up to 100 variables"),
        (20, 30, {}, "twice as many rows"),
        (3, 100, {"slack": -1}, "0 or more"),
        (3, 100, {"slack": np.nan}, "0 or more"),
        (3, 100, {"measure": "covariance"}, "linear models"),
    ],
)
def test_refusals(size, rows, options, message):
    with pytest.raises(ed.InputError, match=message):
        ed.discover(dense(size, 1, 0).sample(rows, 0), "order", **options)


def test_an_oracle_is_refused():
    with pytest.raises(ed.InputError, match="one correlation matrix"):
        ed.discover(ed.Oracle(dense(4, 2, 0).dag), "order")
