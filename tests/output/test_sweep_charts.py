from dataclasses import replace

import numpy as np
import pytest

import equidag as ed
from equidag.analysis import Analysis
from equidag.answer import effect_rows
from equidag.examples import load_example
from equidag.independence.rule import matching_alpha
from equidag.output import graph_words, tuning_charts
from equidag.output.chart import Guide
from equidag.output.chart_files import chart_bytes
from equidag.output.sweep_axis import dense_first, place_of
from equidag.output.sweep_chart import change_points, common_axis_chart, sweep_chart
from equidag.study import Method, Settings

PC, EPC = Method("pc"), Method("epc")


@pytest.fixture(scope="module")
def nhefs():
    data, study = load_example("nhefs_weight")
    return Analysis(replace(study, settings=Settings(bootstrap_runs=40)), data)


def test_every_row_of_the_picture_agrees_with_a_single_run(nhefs):
    chart, steps = sweep_chart(nhefs, EPC), dense_first(nhefs, EPC)
    panel, name = chart.panels[-1], {label: name for name, label in nhefs.labels.items()}
    pairs = [tuple(map(name.get, label.split(" – "))) for label in panel.y.labels]
    cells = panel.layers[0]
    for column in range(0, len(steps), 6):
        options = {"knowledge": nhefs.knowledge, "colliders": nhefs.colliders(EPC)}
        graph = ed.discover(nhefs.prepared.searched, c=steps[column].c, **options).graph
        states = {
            pair: cells.levels[int(value)][0]
            for pair, value in zip(pairs, cells.values[:, column], strict=True)
            if not np.isnan(value)
        }
        assert set(map(frozenset, states)) == graph.skeleton()
        drawn = {pair for pair, state in states.items() if "→" in state}
        drawn |= {pair[::-1] for pair, state in states.items() if "←" in state}
        assert drawn == {(a, b) for a, symbol, b in graph.edges() if symbol == "-->"}
        assert chart.numbers["edges"][column] == len(graph.pairs)
        assert chart.numbers["effect_high"][column] == effect_rows(nhefs, steps[column])["estimate"].max()


@pytest.mark.parametrize("method", [PC, EPC, Method("epc", delta=0.07)])
def test_sweeps_run_from_dense_to_sparse(nhefs, method):
    steps = dense_first(nhefs, method)
    assert method in steps and (np.diff([place_of(nhefs, step) for step in steps]) > 0).all()
    assert len(nhefs.found(steps[0]).graph.pairs) > 45 > 20 > len(nhefs.found(steps[-1]).graph.pairs)


def test_matching_thresholds_share_a_place_on_the_common_axis(nhefs):
    assert place_of(nhefs, EPC) == pytest.approx(place_of(nhefs, Method("pc", matching_alpha(2.0))))
    assert place_of(nhefs, EPC) == pytest.approx(place_of(nhefs, Method(delta=2 / 1566**0.5)))
    chart = common_axis_chart(nhefs, [PC, EPC])
    assert "δ 0.051\nα 0.72" in chart.panels[-1].x.labels
    assert set(chart.numbers["method"]) == {"PC", "e-PC"}


def test_change_points_are_the_steps_at_which_the_graph_changes(nhefs):
    graphs, table = [nhefs.found(step).graph for step in dense_first(nhefs, PC)], change_points(nhefs, PC)
    assert {i for i in range(1, len(graphs)) if graphs[i] != graphs[i - 1]} <= set(table["step"])
    for row in table.itertuples():
        before, after = graphs[row.step - 1].skeleton(), graphs[row.step].skeleton()
        listed = [len(text.split("; ")) if text else 0 for text in (row.went, row.came)]
        assert listed == [len(before - after), len(after - before)]
        assert row.went or row.came or row.turned or row.roles


def test_an_effect_that_is_not_identified_is_left_out(nhefs):
    hidden = nhefs.with_study(replace(nhefs.study, settings=Settings(hidden_causes=True)))
    identified = [effect_rows(hidden, step)["identified"].all() for step in dense_first(hidden, EPC)]
    assert not all(identified)
    assert list(sweep_chart(hidden, EPC).numbers["effect_low"].notna()) == identified
    assert "not identified under either" in graph_words.effect_comparison(hidden, [PC, EPC])


def test_a_study_without_a_question_still_has_its_edges(nhefs):
    plain = nhefs.with_study(replace(nhefs.study, exposure=None))
    assert [panel.title for panel in sweep_chart(plain, PC).panels] == ["Number of edges", "Edges"]
    assert graph_words.graph_summary(plain, PC) == "PC (α = 0.05) keeps 23 of 55 possible edges."


def test_a_dropped_edge_has_its_interval_inside_the_margin(nhefs):
    found = nhefs.found(EPC)
    for pair, dropped in ((("sex", "wt82_71"), True), (("qsmk", "wt82_71"), False)):
        *guides, point = (
            tuning_charts.evidence_chart({"e-PC": ed.evidence(found, *pair).test}).panels[0].layers
        )
        (band,) = (guide for guide in guides if isinstance(guide, Guide) and guide.to)
        assert band.to == pytest.approx(2 / 1566**0.5)
        assert (band.at < point.x_range[0][0] and point.x_range[1][0] < band.to) == dropped


def test_arrows_that_tiers_fix_never_turn_in_the_bootstrap(nhefs):
    numbers = tuning_charts.edge_stability_chart(nhefs, EPC).numbers
    across = numbers[numbers["in_graph"] & numbers["edge"].str.endswith(("Quit smoking", "Weight change"))]
    assert len(across) > 10 and np.allclose(across["present"], across["same_arrow"])
    assert numbers["in_graph"].sum() == 37


def test_the_comparison_is_summed_up(nhefs):
    text = graph_words.difference_summary(nhefs, [PC, EPC])
    assert "share 23 edges" in text and "e-PC alone has 14 edges." in text and text.count("alone") == 1
    assert "3.20 kg under PC and 3.35 kg under e-PC" in graph_words.effect_comparison(nhefs, [PC, EPC])


@pytest.mark.parametrize(
    "build",
    [
        lambda analysis: sweep_chart(analysis, EPC, mark=EPC),
        tuning_charts.delta_chart,
        lambda analysis: tuning_charts.role_stability_chart(analysis, EPC),
        lambda analysis: tuning_charts.effect_stability_chart(analysis, EPC),
    ],
)
def test_charts_export_with_their_numbers(nhefs, build):
    chart = build(nhefs)
    assert chart.panels[-1].x.title.encode() in chart_bytes(chart, "svg")
    assert len(chart_bytes(chart, "csv").splitlines()) == len(chart.numbers) + 1


def test_of_too_many_edges_the_longest_lived_are_drawn(nhefs, monkeypatch):
    monkeypatch.setattr("equidag.output.sweep_chart.MOST_ROWS", 20)
    chart = sweep_chart(nhefs, EPC, effects=False)
    lives, drawn = (chart.numbers.filter(like=" – ") != "").sum(), list(chart.panels[-1].y.labels)
    assert len(drawn) == 20 and lives[drawn].min() >= lives.drop(drawn).max()
