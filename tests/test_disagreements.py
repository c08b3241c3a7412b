from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from equidag.analysis import Analysis
from equidag.disagreements import disagreements
from equidag.drawn.sources import read_dagitty
from equidag.examples import load_example
from equidag.study import Method, Settings, Study
from tests.shared import default_preparation

DRAWN, TRUTH = Method("drawn"), Method("truth")
TRUE_DAG = "c -> {x y}; x -> y; v -> w"


@pytest.fixture(scope="module")
def table():
    c, x, y, v, w = np.random.default_rng(0).standard_normal((5, 1000))
    return pd.DataFrame({"c": c, "x": c + x, "y": 2 * c + x + y, "v": v, "w": v + w})


def analysis_of(table, text):
    drawing, truth = read_dagitty(text)[0], read_dagitty(TRUE_DAG)[0]
    return Analysis(
        Study(
            preparation=default_preparation(table), exposure="x", outcome="y", drawing=drawing, truth=truth
        ),
        table,
    )


def bias(table):
    def slope(names):
        return np.linalg.lstsq(table[names].assign(one=1), table["y"])[0][0]

    return slope(["x"]) - slope(["x", "c"])


@pytest.mark.parametrize(
    ("text", "edge", "words"),
    [
        ("c -> y; x -> y; w -> v", "c → x", "adds c to the adjustment set"),
        ("c -> x -> y; w -> v", "c → y", "adds c to the minimal set"),
        ("x -> c -> y; x -> y; w -> v", "c → x", "adds c to the adjustment set"),
    ],
)
def test_the_edge_that_matters_comes_first_with_its_shift(table, text, edge, words):
    analysis = analysis_of(table, text)
    rows = disagreements(analysis, DRAWN, TRUTH)
    assert list(rows["second"]) == [edge, "v → w"]
    assert list(rows["change"]) == [words, ""]
    assert rows["shift"][0] == pytest.approx(-bias(table))
    back = disagreements(analysis, TRUTH, DRAWN)
    assert back["change"][0].startswith("takes c out")
    assert back["shift"][0] == pytest.approx(bias(table))


def test_a_variable_left_out_and_an_unmeasured_cause(table):
    rows = disagreements(analysis_of(table, "x -> y; v -> w"), DRAWN, TRUTH)
    assert (rows["second"][0], rows["shift"][0]) == ("c → x", pytest.approx(-bias(table)))
    rows = disagreements(analysis_of(table, TRUE_DAG + "; x <-> y"), DRAWN, TRUTH)
    assert list(rows["change"]) == ["makes adjustment possible"] * 2


def test_equal_graphs_and_no_question(table):
    assert disagreements(analysis_of(table, TRUE_DAG), DRAWN, TRUTH).empty
    analysis = analysis_of(table, "x -> y; v -> w")
    rows = disagreements(analysis.with_study(replace(analysis.study, exposure=None)), DRAWN, TRUTH)
    assert list(rows["changes_set"]) == [False, False]


@pytest.mark.parametrize("kind", ["epc", "order"])
def test_discovered_graphs_on_nhefs(kind):
    data, study = load_example("nhefs_weight")
    analysis, methods = Analysis(study, data), (Method("pc", alpha=0.3), Method(kind))
    rows = disagreements(analysis, *methods)
    skeletons = [analysis.found(method).graph.skeleton() for method in methods]
    assert set(map(frozenset, zip(rows["a"], rows["b"], strict=True))) >= skeletons[0] ^ skeletons[1]
    changing = rows[rows["changes_set"]]
    assert list(changing.index) == list(range(len(changing))) != []
    assert changing["shift"].abs().is_monotonic_decreasing
    assert all("qsmk" in pair for pair in zip(changing["a"], changing["b"], strict=True))


def test_no_shift_is_given_for_an_effect_that_is_not_identified():
    data, study = load_example("nhanes_cadmium")
    analysis = Analysis(replace(study, settings=Settings(hidden_causes=True)), data)
    differences = disagreements(analysis, Method("pc"), Method("epc"))
    assert len(differences) and differences["shift"].isna().all()
