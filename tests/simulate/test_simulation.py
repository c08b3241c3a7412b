from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import equidag as ed
from equidag import progress
from equidag.analysis import Analysis
from equidag.data.load import load_source
from equidag.errors import Cancelled
from equidag.examples import load_example
from equidag.output.chart_screen import plotly_figure
from equidag.simulate.results import Results
from equidag.simulate.scenario import scenario_of
from equidag.simulate.scores import score_graph, score_range
from equidag.simulate.settings import PRESETS, Simulation, preset_of
from equidag.simulate.trials import run_simulation
from equidag.study import Method
from equidag.study_file import read_study, study_text

SMALL = Simulation(ns=(200, 800), methods=("pc", "epc", "order", "penpc", "regressions"), trials=3)


def test_scores_of_a_graph_counted_by_hand():
    dag = ed.Graph("ABCDE", [("A", "-->", "C"), ("B", "-->", "C"), ("C", "-->", "D"), ("A", "-->", "E")])
    found = ed.Graph("EDCBA", [("A", "-->", "C"), ("C", "-->", "B"), ("A", "-->", "E"), ("B", "---", "E")])
    assert score_graph(found, dag) == pytest.approx((4, 3 / 4, 3 / 4, 1 / 6, 2, 2 / 3, 1 / 3, 4))
    assert np.isnan(score_graph(ed.Graph("ABCDE"), dag).precision)


def test_scores_of_a_range():
    assert score_range([0.1, 0.4], 0.3) == pytest.approx((0, 0.3))
    assert score_range([0.1, 0.4], 0.6) == pytest.approx((0.04, 0.3))
    assert score_range([0.2], -0.1) == pytest.approx((0.09, 0))


def test_table_1_of_the_e_pc_paper():
    """The numbers are the paper's, at n = 500 and 5,000."""
    means = run_simulation(replace(PRESETS["table1"].simulation, trials=100)).groupby(["method", "n"]).mean()
    assert means.loc["epc", "interval_error"].tolist() == pytest.approx([0.011, 0.005], abs=0.007)
    assert means.loc["pc", "interval_error"].tolist() == pytest.approx([0.028, 0.022], abs=0.012)
    assert means.loc["epc", "width"].tolist() == pytest.approx([0.16, 0.22], abs=0.08)
    assert (means.loc["complete", "recall"] == 1).all() and (means.loc["complete", "width"] > 0.3).all()


@pytest.mark.parametrize("name", ["figure3", "figure4"])
def test_penpc_beats_pc_on_a_smaller_copy_of_its_papers_designs(name):
    settings = replace(PRESETS[name].simulation, size=200, alphas=(), trials=2)
    hamming = run_simulation(settings).groupby("method")["hamming"].mean()
    assert hamming["penpc"] < min(hamming["pc"], hamming["regressions"])


def test_every_chart_is_drawn_and_the_seed_fixes_the_numbers():
    results = Results.of(SMALL)
    assert results.trials.equals(run_simulation(SMALL))
    assert not results.trials.equals(run_simulation(replace(SMALL, seed=1)))
    assert results.axes == ["n", "α", "δ", "trials"] and "Effect" in results.groups
    charts = [results.chart(group, axis, 800) for group in results.groups for axis in results.axes]
    assert all(
        plotly_figure(chart).data and len(chart.numbers) for chart in [*charts, results.roc_chart(800)]
    )
    recall = results.trials.query("method == 'epc' and threshold == 2 and n == 800")["recall"].mean()
    assert f"e-PC (δ = 2/√n) finds {recall:.0%}" in results.headline(800)
    own = results.trials.query("method == 'pc' and threshold == 0.05 and n == 800")
    assert f"{own['arrowhead_precision'].mean():.0%} of its arrowheads" in results.headline(800, "Arrows")
    assert f"Int-MSE of {own['interval_error'].mean():.2g}" in results.headline(800, "Effect")
    mean, band = own["recall"].mean(), results.chart("Edges", "α", 800).panels[0].layers[0]
    low = stats.t.interval(0.95, len(own) - 1, mean, own["recall"].sem())[0]
    assert band.y_range[0][band.x == 0.05].item() == pytest.approx(low)
    nearly = replace(results, trials=results.trials.assign(precision=0.998))
    assert "over 99% of its edges" in nearly.headline(800)


def test_a_sent_data_set_is_the_one_that_was_scored_and_its_study_reopens():
    study, files = scenario_of(SMALL).study(2, 800)
    assert read_study(study_text(study).encode()).study == study
    analysis = Analysis(study, load_source(study.source, files))
    scores = score_graph(analysis.found(study.main).graph, analysis.found(Method("truth")).graph)
    row = (
        run_simulation(SMALL).query("trial == 2 and n == 800 and method == 'epc' and threshold == 2").iloc[0]
    )
    assert (scores.edges, scores.hamming) == (row["edges"], row["hamming"])


def test_like_my_data_keeps_the_graph_the_correlations_and_the_question():
    data, study = load_example("nhefs_weight")
    analysis = Analysis(replace(study, main=Method("epc", c=1.64)), data)  # the complete graph fits exactly
    scenario = scenario_of(Simulation("mine"), analysis)
    name_of = {label: name for name, label in scenario.labels.items()}
    own = {name_of[label]: name for name, label in analysis.labels.items()}
    assert scenario.own_n == 1566 and [own[name] for name in scenario.question] == ["qsmk", "wt82_71"]
    assert all(scenario.knowledge.allows(a, b) for a, _, b in scenario.model(0).dag.edges())
    drawn = scenario.rows(scenario.model(0), 0, 100_000).rename(columns=own)
    real = analysis.prepared.searched.select_dtypes("number")
    np.testing.assert_allclose(drawn[real.columns].cov(), real.corr(), atol=0.02)


def test_like_my_data_with_a_baseline_categories_and_gaps():
    data, study = load_example("nhanes_cadmium")
    study = replace(study, settings=replace(study.settings, hidden_causes=True))
    results = Results.of(Simulation("mine", methods=("epc",), cs=(), trials=2), Analysis(study, data))
    assert results.scenario.size == 9 and results.trials["width"].notna().all()


def test_cancel_stops_the_trials():
    monitor = progress.Monitor()
    monitor.cancel()
    with progress.watched_by(monitor), pytest.raises(Cancelled):
        run_simulation(SMALL)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ns": ()}, "at least one sample size"),
        ({"ns": (5,)}, "sample size is 5"),
        ({"alphas": (2.0,)}, "α is 2"),
        ({"ns": (20,), "cs": (6.0,)}, "smaller C"),
        ({"size": 2000, "ns": (100_000,), "methods": ("pc",)}, "fewer rows"),
        ({"design": "mine"}, "needs data"),
        ({"size": 200}, "order search"),
    ],
)
def test_refusals_name_the_cause(changes, words):
    with pytest.raises(ed.InputError, match=words):
        run_simulation(Simulation(**changes))


def test_presets_are_recognised_whatever_their_trials():
    assert [preset_of(replace(one.simulation, trials=7, seed=3)) for one in PRESETS.values()] == list(PRESETS)
    assert preset_of(SMALL) is None
