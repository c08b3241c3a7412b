from dataclasses import replace

import pytest

import equidag as ed
from equidag.analysis import Analysis
from equidag.data.load import load_source
from equidag.examples import EXAMPLES, load_example
from equidag.output import data_charts
from equidag.output.chart_files import chart_bytes
from equidag.study import Method
from tests.shared import real


def analysis_of(name):
    data, study = load_example(name)
    return Analysis(study, data)


@pytest.mark.parametrize("run", real("nhefs_weight")["runs"], ids=lambda run: f"{run['alpha']}-{run['C']}")
def test_nhefs_gives_the_reference_skeletons(run):
    analysis = analysis_of("nhefs_weight")
    method = Method("epc", c=run["C"]) if run["C"] else Method("pc", run["alpha"])
    edges = analysis.found(method).graph.edges()
    assert {frozenset((a, b)) for a, _, b in edges} == set(map(frozenset, run["skeleton"]))


@pytest.mark.parametrize(
    ("name", "key"), [("weight", "weight"), ("pressure", "mediation"), ("death", "death_logistic")]
)
def test_unused_columns_cost_no_row(name, key):
    analysis = analysis_of(f"nhefs_{name}")
    assert analysis.data.shape[1] == 67
    assert len(analysis.prepared.table.dropna()) == real(f"nhefs_{key}")["n"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_column_of_an_example_is_described(name):
    data, study = load_example(name)
    assert study.preparation.settings.keys() == set(load_source(study.source, {}))
    everything = study.preparation.switched_on(study.preparation.unused)
    assert Analysis(replace(study, preparation=everything), data).prepared.table.shape[1] == data.shape[1]


def test_nhanes_has_a_covariate_that_may_be_confounder_or_mediator():
    analysis = analysis_of("nhanes_cadmium")
    assert analysis.knowledge.allows("bmi", "cadmium") and analysis.knowledge.allows("cadmium", "bmi")
    roles = ed.roles(analysis.found(Method("pc")), "cadmium", "hba1c")
    assert roles.loc["bmi", ["mediator", "confounder"]].tolist() == ["some", "some"]


def test_charts_count_every_row():
    analysis = analysis_of("nhanes_cadmium")
    table = analysis.prepared.table
    cadmium = data_charts.distribution_chart(analysis, "cadmium")
    assert cadmium.numbers.groupby("scale")["rows"].sum().tolist() == [len(table)] * 2
    missing, flow = data_charts.missing_chart(analysis), data_charts.flow_chart(analysis)
    assert missing.numbers["rows"][0] == flow.numbers["Rows"].iloc[-1] == len(table.dropna())
    assert b"Income-to-poverty ratio" in chart_bytes(missing, "svg")
