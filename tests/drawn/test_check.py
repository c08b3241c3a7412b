from dataclasses import replace
from itertools import chain, combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import equidag as ed
from equidag.analysis import Analysis
from equidag.drawn.check import (
    CANNOT_TELL,
    CONTRADICTED,
    NEGLIGIBLE,
    check_dag,
    check_drawing,
)
from equidag.drawn.claims import implied_independences
from equidag.drawn.sources import read_dagitty
from equidag.graph.orientation import cpdag
from equidag.output.chart_files import chart_bytes
from equidag.output.dag_check import check_chart, check_headline
from equidag.simulate.generators import dense
from equidag.study import Study
from tests.shared import default_preparation

CHAIN = ed.Graph("xyz", [("x", "-->", "y"), ("y", "-->", "z")])


def chain_data(n, direct, seed=0):
    x, e1, e2 = np.random.default_rng(seed).standard_normal((3, n))
    return pd.DataFrame({"x": x, "y": x + e1, "z": x + e1 + direct * x + e2})


@pytest.mark.parametrize("seed", range(60))
def test_a_separating_set_is_found_exactly_when_one_exists(seed):
    dag = dense(8, 3, seed).dag
    latent = set(np.random.default_rng(seed).choice(dag.names, seed % 4, replace=False))
    network = nx.DiGraph([(a, b) for a, _, b in dag.edges()])
    network.add_nodes_from(dag.names)
    measured = set(dag.names) - latent
    testable, no_claim, _ = implied_independences(dag, latent)
    claims = [*testable, *((a, b, None) for a, b in no_claim)]
    assert {frozenset(claim[:2]) for claim in claims} == set(
        map(frozenset, combinations(measured, 2))
    ) - dag.skeleton()
    for a, b, given in claims:
        if given is None:
            sets = chain.from_iterable(combinations(measured - {a, b}, size) for size in range(7))
            assert not any(nx.is_d_separator(network, a, b, set(each)) for each in sets)
        else:
            assert set(given) <= measured
            assert nx.is_d_separator(network, a, b, set(given))


def test_with_colliders_left_open_a_claim_holds_in_every_orientation():
    tested = undecided = 0
    for seed in range(40):
        dag = dense(7, 3, seed).dag
        arrows, loose = [(a, b) for a, _, b in dag.edges()[2:]], [(a, b) for a, _, b in dag.edges()[:2]]
        graph = ed.Graph(dag.names, dag.edges()[2:] + [(a, "---", b) for a, b in loose])
        graph.free_triples = np.array([[0, 1, 2]])
        claims = implied_independences(graph, ["X3"])
        tested, undecided = tested + len(claims.testable), undecided + len(claims.undecided)
        for ways in product(*((pair, pair[::-1]) for pair in loose)):
            network = nx.DiGraph([*arrows, *ways])
            network.add_nodes_from(dag.names)
            if nx.is_directed_acyclic_graph(network):
                assert all(
                    "X3" not in s and nx.is_d_separator(network, a, b, set(s)) for a, b, s in claims.testable
                )
    assert tested > 50 and undecided > 50


def test_a_cpdag_claims_only_what_its_dags_do():
    for seed in range(20):
        dag = dense(7, 2, seed).dag
        network = nx.DiGraph([(a, b) for a, _, b in dag.edges()])
        network.add_nodes_from(dag.names)
        assert all(
            nx.is_d_separator(network, a, b, set(s)) for a, b, s in implied_independences(cpdag(dag)).testable
        )


@pytest.mark.parametrize(
    ("n", "direct", "verdict", "significant"),
    [
        (2000, 0.5, CONTRADICTED, True),
        (2000, 0, NEGLIGIBLE, False),
        (60, 0, CANNOT_TELL, False),
        (100_000, 0.05, NEGLIGIBLE, True),
    ],
)
def test_verdicts(n, direct, verdict, significant):
    (row,) = check_dag(CHAIN, chain_data(n, direct)).tests.itertuples()
    assert (row.a, row.b, row.given, row.verdict, row.significant) == ("x", "z", ("y",), verdict, significant)


def test_intervals_are_bonferroni_corrected_fisher_intervals():
    model = dense(6, 2, 1)
    table = model.sample(400, 1)
    tests = check_dag(model.dag, table).tests
    assert len(tests) == 15 - len(model.pairs)
    for row in tests.itertuples():
        precision = np.linalg.inv(table[[row.a, row.b, *row.given]].cov())
        r, s = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]), (397 - len(row.given)) ** -0.5
        limits = np.tanh(stats.norm.interval(1 - 0.05 / len(tests), np.arctanh(r), s))
        assert (row.estimate, row.low, row.high) == pytest.approx((r, *limits))
        assert row.p == pytest.approx(min(1, 2 * len(tests) * stats.norm.sf(abs(np.arctanh(r)) / s)))


def test_the_true_dag_is_contradicted_no_more_often_than_stated():
    runs, wrong = 300, 0
    for seed in range(runs):
        model = dense(7, 3, seed)
        latent = model.names[: seed % 3]
        wrong += check_dag(model.dag, model.sample(200, seed), latent=latent).count(CONTRADICTED) > 0
    assert 0 < wrong <= stats.binom.ppf(0.99, runs, 0.05)


@pytest.mark.parametrize("strength", [0, 0.1, 0.2, 0.3, 0.6])
@pytest.mark.parametrize("n", [200, 5000])
def test_a_category_s_interval_agrees_with_its_verdict(n, strength):
    rng = np.random.default_rng(n)
    group = rng.integers(0, 4, n)
    table = pd.DataFrame({"g": group.astype(str), "y": strength * (group == 1) + rng.standard_normal(n)})
    (row,) = check_dag(ed.Graph(["g", "y"]), table).tests.itertuples()
    assert row.df == 3
    assert 0 <= row.low <= row.estimate <= row.high
    assert row.verdict == (NEGLIGIBLE if row.high <= 0.1 else CONTRADICTED if row.low > 0 else CANNOT_TELL)


def test_a_test_that_cannot_be_made_decides_nothing():
    table = chain_data(400, 1)
    table.loc[:199, "x"] = table.loc[200:, "z"] = np.nan
    with pytest.warns(UserWarning, match="never observed"):
        check = check_dag(CHAIN, table)
    assert list(check.tests["verdict"]) == [CANNOT_TELL]
    assert b"no test possible" in chart_bytes(check_chart(check, {}), "svg")


def test_the_study_s_drawing_with_baseline_latent_and_unknown_nodes():
    table = chain_data(3000, 0).rename(columns={"y": "=1+1"})
    study = Study(preparation=default_preparation(table), knowledge=ed.Knowledge(baseline=["=1+1"]))

    def checked(text):
        return check_drawing(Analysis(replace(study, drawing=read_dagitty(text)[0]), table))

    assert checked("x z").count(NEGLIGIBLE) == 1  # the baseline is adjusted for
    assert checked('x -> "=1+1" <- z').count(CONTRADICTED) == 1  # unless it is drawn
    for text in ("x <-> z", "x <- typo -> z"):
        assert checked(text).no_claim == [("x", "z")]
        assert "no missing edge" in check_headline(checked(text))
    check = checked('x -> z; "=1+1"')
    assert check_headline(check).startswith("The data contradict 2 of the 2 missing edges")
    assert b"=1+1" in chart_bytes(check_chart(check, {}), "svg")


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (ed.Graph("xyw"), {}, "“w”"),
        (ed.Graph("xyz", [*CHAIN.edges(), ("z", "-->", "x")]), {}, "cycle"),
        (ed.Graph("xyz", [("x", "o->", "y")]), {}, "Only a DAG"),
        (CHAIN, {"delta": 0}, "δ"),
        (CHAIN, {"alpha": 2}, "α"),
    ],
)
def test_refusals(graph, options, message):
    with pytest.raises(ed.InputError, match=message):
        check_dag(graph, chain_data(100, 0), **options)
