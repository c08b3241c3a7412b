import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.effects.ida import parent_sets
from equidag.independence.choose import measure_of
from equidag.networks import ida
from equidag.networks.genes import Genes
from equidag.networks.hubs import comparison, hubs, neighbours, surroundings, undirected
from equidag.networks.ida import effects_from, effects_on
from equidag.networks.network import Network, methods_text
from equidag.networks.overlap import ALPHAS, overlap, reference_of
from equidag.networks.settings import NetworkSettings
from equidag.output.chart_files import chart_bytes
from equidag.output.network_charts import bic_chart, degree_chart, overlap_chart, path_chart
from equidag.search.discovery import Discovery
from equidag.search.neighbourhoods import solution_paths
from equidag.search.penpc import regression_moments
from equidag.simulate.generators import dense, erdos_renyi
from equidag.simulate.scale_free import barabasi_albert
from tests.shared import cases, graph_from

STAR = ed.Graph("HABCDE", [("H", "-->", "A"), ("B", "-->", "H"), ("H", "---", "C"), ("C", "---", "D")])


@pytest.mark.parametrize("case", [case for case in cases("ida") if case.values[0]["graph_type"] == "cpdag"])
def test_effects_match_the_reference(case):
    names, exposure, outcome = case["variables"], case["exposure"], case["outcome"]
    measure = measure_of(ed.Covariance(case["cov"], 1000, names))
    found = Discovery(graph_from(names, case["graph"]), "penpc", measure=measure)
    spread = dict(zip(names, np.sqrt(np.diag(case["cov"])), strict=True))
    effects = [
        row["effect"] * spread[exposure] / spread[outcome] for row in case["expected"]["possibilities"]
    ]
    expected = [min(effects, key=abs), min(effects), max(effects), len(effects)]
    for table, other in ((effects_from(found, exposure), outcome), (effects_on(found, outcome), exposure)):
        assert table.smallest.abs().is_monotonic_decreasing
        assert table.set_index("variable").loc[other].tolist()[:4] == pytest.approx(expected, abs=1e-9)


def test_effects_on_a_discovered_graph_cover_every_possible_parent_set():
    table = erdos_renyi(25, 0.15, 2).sample(120, 2)
    found, scaled = ed.discover(table, "penpc"), (table - table.mean()) / table.std()
    ranked = effects_on(found, "X25").set_index("variable")
    for exposure in ranked.index:
        for parents in parent_sets(found, exposure):
            effect = (
                0 if "X25" in parents else np.linalg.lstsq(scaled[[exposure, *parents]], scaled.X25)[0][0]
            )
            assert ranked.lowest[exposure] - 1e-9 <= effect <= ranked.highest[exposure] + 1e-9


def test_paths_follow_the_arrows():
    found = Discovery(STAR, "penpc", measure=measure_of(ed.Covariance(np.eye(6), 100, STAR.names)))
    assert set(effects_from(found, "H").query("path").variable) == set("ACD")
    assert set(effects_on(found, "H").query("path").variable) == set("BCD")


def test_hubs_and_surroundings():
    assert hubs(STAR).iloc[0].tolist() == ["H", 3, 1, 1, 1] and hubs(STAR).gene.iloc[-1] == "E"
    matrix = np.eye(6)
    matrix[0, 1:5] = matrix[1:5, 0] = [0.1, -0.5, 0.3, 0.6]
    measure = measure_of(ed.Covariance(matrix, 100, STAR.names))
    assert surroundings([STAR], "H", measure) == (list("HBCA"), 0)
    assert surroundings([STAR], "H", measure, steps=2, most=3) == (list("HBC"), 2)
    assert neighbours(STAR, "H", measure)["suggested as"].tolist() == ["cause", "either", "effect"]


def test_a_reference_needs_no_header_and_ignores_direction_case_and_other_columns():
    rows = [["h", "binds", "A"], ["D", "binds", "E"], ["E", "binds", "unknown"], ["B", "binds", "B"]]
    reference = reference_of(pd.DataFrame(rows, columns=["C", "binds", "H"]), STAR.names)
    assert reference.pairs.tolist() == [[0, 1], [0, 3], [4, 5]]
    assert overlap({"PenPC": [STAR]}, reference, [0.01]).iloc[0].tolist() == ["PenPC", 0.01, 4, 2, 0.8]
    assert reference_of(pd.DataFrame({"a": [7157], "b": [672.0]}), ["672", "7157"]).pairs.tolist() == [[0, 1]]
    with pytest.raises(ed.InputError, match="No row"):
        reference_of(pd.DataFrame({"from": ["x"], "to": ["y"]}), STAR.names)


@pytest.mark.parametrize("settings", [NetworkSettings(), NetworkSettings(penalty="lasso", c=2.5, ranks=True)])
def test_from_a_table_to_charts(settings):
    model = barabasi_albert(80, 1, "children", 0)
    network = Network(Genes(model.sample(200, 0)))
    graphs = {method: network.graph(settings, method) for method in ("step 1", "penpc", "pc")}
    compared = comparison(graphs, "penpc").set_index("method")
    assert compared["shared with penpc"]["step 1"] == compared.edges["penpc"] < compared.edges["step 1"]
    assert f"{compared.edges['penpc']} edges" in methods_text(network.genes, settings, graphs["penpc"])

    reference = reference_of(pd.DataFrame(model.dag.edges()), model.names)
    table = overlap({"PenPC": network.sweep(settings, "penpc", ALPHAS)}, reference)
    assert (table["in the reference"] > 10 * table["by chance"]).all()
    paths = solution_paths(*regression_moments(network.measure(settings)), 70, settings.penalty)
    charts = (
        degree_chart(graphs),
        overlap_chart(table),
        path_chart("X71", paths, model.names),
        bic_chart("X71", paths),
    )
    assert all(b"<svg" in chart_bytes(chart, "svg") for chart in charts)


def test_too_many_parent_sets_are_sampled_and_flagged(monkeypatch):
    model = dense(8, 7, 0)
    table = model.sample(200, 0)
    found = Discovery(undirected(model.names, model.pairs), "pc", measure=measure_of(table))
    exact = effects_from(found, "X4").set_index("variable")
    monkeypatch.setattr(ida, "MOST_SETS", 32)
    sampled = effects_from(found, "X4").set_index("variable").loc[exact.index]
    assert exact.complete.all() and set(exact.sets) == {128}
    assert not sampled.complete.any() and set(sampled.sets) == {32}
    assert (exact.lowest <= sampled.lowest + 1e-12).all() and (sampled.highest <= exact.highest + 1e-12).all()


def test_a_copied_gene_has_no_effect_of_its_own():
    table = erdos_renyi(30, 0.05, 0).sample(20, 0).assign(copy=lambda table: table.X1)
    found = Discovery(ed.Graph(table.columns, [("X1", "-->", "copy")]), "pc", measure=measure_of(table))
    last = effects_on(found, "X9").iloc[-1]
    assert last.variable == "copy" and np.isnan(last.smallest) and not last.complete
