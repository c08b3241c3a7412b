from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import equidag as ed
from equidag.analysis import Analysis
from equidag.examples import load_example
from equidag.simulate.generators import dense
from equidag.study import Method
from equidag.tuning.accidents import accidents


def example(name):
    data, study = load_example(name)
    return Analysis(study, data)


@pytest.mark.parametrize(
    ("grid", "values"), [("delta", np.linspace(0.07, 0.2, 30)), ("alpha", np.linspace(0.01, 0.9, 30))]
)
def test_each_step_of_a_sweep_is_a_single_run(grid, values):
    table, knowledge = dense(10, 7, 0).sample(500, 0), ed.Knowledge([["X2"], ["X3", "X4"]], ["X1"])
    swept = ed.sweep(table, knowledge=knowledge, **{f"{grid}s": values})
    assert [step.graph for step in swept] == [
        ed.discover(table, knowledge=knowledge, **{grid: v}).graph for v in values
    ]
    assert len({step.graph for step in swept}) > 10


@pytest.mark.parametrize(
    "method", [Method("pc", alpha=0.033), Method("epc", c=2.123), Method("epc", delta=0.06), Method("order")]
)
def test_the_slider_includes_the_current_method(method):
    analysis = example("nhefs_weight")
    swept = dict(analysis.sweep(method))
    assert (
        swept[method].graph
        == ed.discover(analysis.prepared.searched, **analysis.search_options(method)).graph
    )
    assert len(swept) > 20


@pytest.mark.parametrize(("n", "delta"), [(500, 0.077), (5000, 0.024)])
def test_the_papers_delta(n, delta):
    table = dense(10, 7, n).sample(n, n)
    choice = ed.select_delta(table, seed=0, subsamples=30)
    assert choice.delta == pytest.approx(delta, abs=0.0005)
    assert choice.curve.equals(ed.select_delta(table, seed=0, subsamples=30).curve)


@pytest.fixture
def collider():
    a, b, e, f = np.random.default_rng(0).normal(size=(4, 2000))
    return pd.DataFrame({"A": a, "B": b, "C": a + b + e, "D": a + b + e + f})


def test_evidence_gives_the_decisive_test_and_the_reason_for_an_arrow(collider):
    found = ed.discover(collider, delta=0.1)
    dropped = ed.evidence(found, "A", "B")
    r = stats.pearsonr(collider.A, collider.B)
    assert (dropped.joined, dropped.test.given, dropped.test.n) == (False, (), 2000)
    assert (dropped.test.estimate, dropped.test.low, dropped.test.high) == pytest.approx(
        (r.statistic, *r.confidence_interval(0.9))
    )
    assert "C" in ed.evidence(found, "A", "D").test.given
    assert "collider “A” → “C” ← “B”" in ed.evidence(found, "C", "A").direction
    assert "rule 1" in ed.evidence(found, "C", "D").direction
    # Of the sets tried for A − C, D weakens it most.
    assert ed.evidence(found, "A", "C").test.given == ("D",)
    tiered = ed.discover(collider, knowledge=ed.Knowledge([["C"], ["D"]], required=[("A", "D")]))
    assert "“C” comes before “D”" in ed.evidence(tiered, "D", "C").direction
    assert "required" in ed.evidence(tiered, "A", "D").presence


def test_evidence_agrees_with_the_graph_for_every_pair():
    found = ed.discover(dense(10, 7, 3).sample(500, 3), c=2)
    for i, a in enumerate(found.graph.names):
        for b in found.graph.names[:i]:
            shown = ed.evidence(found, a, b)
            assert shown.joined == (not shown.test.separates) == (frozenset((a, b)) in found.graph.skeleton())
            assert shown.test.separates == (
                -shown.test.margin <= shown.test.low and shown.test.high <= shown.test.margin
            )


@pytest.mark.parametrize("method", [Method("pc"), Method("epc")])
def test_weight_change_and_blood_pressure_is_flagged(method):
    flagged = {(each.a, each.b): each for each in accidents(example("nhefs_pressure").found(method))}
    assert flagged["wt82_71", "sbp"].recheck.estimate == pytest.approx(0.11, abs=0.01)
    assert flagged["wt82_71", "sbp"].directed


def test_true_independence_is_not_flagged(collider):
    assert accidents(ed.discover(collider, knowledge=ed.Knowledge([["A", "B"], ["C", "D"]]))) == []


def test_stability_of_a_clear_graph_is_the_ordinary_bootstrap(collider):
    options = {"runs": 300, "alpha": 0.001, "knowledge": ed.Knowledge([["A", "B"], ["C"], ["D"]])}
    stable = ed.stability(collider, "C", "D", **options)
    forward = stable.edges.set_index(["a", "b"]).forward
    assert set(forward.index[forward > 0.9]) == {("A", "C"), ("B", "C"), ("C", "D")}
    assert stable.roles.set_index(["variable", "role"]).in_all["A", "instrument"] > 0.9
    (row,) = ed.possible_effects(
        ed.discover(collider, knowledge=options["knowledge"]), collider, "C", "D"
    ).itertuples()
    assert (stable.low, stable.high) == pytest.approx((row.low, row.high), abs=0.015)
    assert (ed.stability(collider, "C", "D", **options).ranges == stable.ranges).all()


def test_resampling_clusters_widens_the_interval_for_repeated_rows(collider):
    repeated, clusters = pd.concat([collider[:200]] * 9, ignore_index=True), np.tile(np.arange(200), 9)
    by_row, by_cluster = (
        ed.stability(repeated[["A", "C"]], "A", "C", 200, clusters=c, knowledge=ed.Knowledge([["A"], ["C"]]))
        for c in (None, clusters)
    )
    assert (by_cluster.high - by_cluster.low) / (by_row.high - by_row.low) == pytest.approx(3, rel=0.3)


def test_a_rare_level_does_not_spoil_the_resamples(collider):
    table = collider.assign(site=["rare", *np.resize(["x", "y"], 1999)])
    edges = ed.stability(table, runs=40, alpha=0.001).edges
    assert edges[edges.b == "site"].present.sum() < 0.5


def test_stability_of_a_study():
    analysis = example("nhefs_weight")
    study = replace(analysis.study, settings=replace(analysis.study.settings, bootstrap_runs=100))
    stable = analysis.with_study(study).stability(study.main)
    assert 2 < stable.low < 3.35 < stable.high < 4.7


@pytest.mark.parametrize("method", [Method("pc"), Method("epc")])
def test_the_slider_ends_where_the_search_would_explode(monkeypatch, method):
    analysis = example("nhefs_weight")
    whole = [step for step, _ in analysis.sweep(method)]
    assert whole == analysis.steps(method)
    monkeypatch.setattr("equidag.tuning.sweep.STEP_BUDGET", 0)
    at = whole.index(method)
    assert [step for step, _ in analysis.sweep(method)] == (
        whole[: at + 1] if method.kind == "pc" else whole[at:]
    )


def test_a_sweep_is_the_same_on_one_thread_or_several(monkeypatch):
    table, cs = dense(8, 4, 0).sample(400, 0), np.linspace(1.7, 4, 12)
    graphs = []
    for quick in (0, np.inf):
        monkeypatch.setattr("equidag.tuning.sweep.QUICK", quick)
        graphs.append([found.graph for found in ed.sweep(table, cs=cs)])
    assert graphs[0] == graphs[1] and len(set(graphs[0])) > 2
