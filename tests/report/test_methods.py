import re
from dataclasses import replace

import numpy as np
import pytest

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.data.recipe import Preparation, Variable
from equidag.effects.design import Design
from equidag.examples import load_example
from equidag.knowledge import Knowledge
from equidag.report.as_html import html_bytes
from equidag.report.contents import outline_of, report_of
from equidag.report.references import REFERENCES
from equidag.study import Drawing, Method, Settings, Study

DATA, STUDY = load_example("nhefs_weight")
NAMES = ("age", "wt71", "qsmk", "wt82_71")
DATA = DATA.assign(wt71=DATA["wt71"].mask(DATA.index % 9 == 0))
STUDY = replace(
    STUDY,
    preparation=replace(
        STUDY.preparation, variables=tuple(STUDY.preparation.settings[name] for name in NAMES)
    ),
)
DRAWING = Drawing(NAMES, (("age", "-->", "qsmk"), ("age", "-->", "wt82_71"), ("qsmk", "-->", "wt82_71")))


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        (
            {},
            [
                "PC-stable",
                "(2/√n, n = 1,",
                "α = 0.05",
                "2006) for e-PC and by the majority rule",
                "EM algorithm",
                "IDA",
                "HC3",
            ],
            ["FCI"],
        ),
        (
            {"main": Method("pc", 0.2), "other": Method("pc", 0.2)},
            ["α = 0.2."],
            ["Malinsky", "For comparison"],
        ),
        ({"main": Method(delta=0.08)}, ["smaller than δ = 0.08."], ["√n"]),
        ({"main": Method("order")}, ["BIC", "heuristic", "PC-stable"], ["same algorithm"]),
        ({"main": Method("drawn"), "drawing": DRAWING}, ["specified by the investigators"], ["thresholds"]),
        ({"settings": Settings(hidden_causes=True)}, ["FCI", "Zhang 2008", "conservative rule"], ["Meek"]),
        ({"settings": Settings(missing="testwise", max_depth=1)}, ["Witte", "at most 1 "], ["EM algorithm"]),
        (
            {"settings": Settings("covariance", colliders="conservative")},
            ["Shah", "Ramsey"],
            ["Fisher", "EM "],
        ),
        (
            {"knowledge": Knowledge(baseline=["age"])},
            ["included the baseline: Age", "No time order"],
            ["tiers"],
        ),
        ({"other": Method("drawn")}, ["PC-stable"], ["second graph"]),
        (
            {"settings": Settings(hidden_causes=True)},
            ["no set of measured variables was sure to identify"],
            ["total effect was estimated", "Estimates are given"],
        ),
        ({"design": Design(mediator="age")}, ["IDA"], ["mediation formula"]),
        ({"exposure": None}, ["4 tiers"], ["IDA", "exposure"]),
    ],
)
def test_the_methods_follow_the_settings(changes, said, unsaid):
    report = outline_of(Analysis(replace(STUDY, **changes), DATA), resample=False)
    text = " ".join(report.section("Methods").parts)
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in [*unsaid, "bootstrap"] if phrase in text] == []
    # Each year in the text belongs to a listed reference, and each reference is cited.
    cited = [citation for citation in REFERENCES if citation in text]
    assert report.section("References").parts == [REFERENCES[citation] for citation in cited]
    assert not re.search(r" (19|20)\d\d[);,]", re.sub("|".join(cited), "", text.partition("The causal")[2]))


def test_every_level_of_a_categorical_exposure_is_reported():
    _, study = load_example("nhefs_weight")
    preparation = STUDY.preparation.switched_on([study.preparation.settings["exercise"]])
    report = report_of(Analysis(replace(STUDY, preparation=preparation, exposure="exercise"), DATA), False)
    assert "1 more level" in report.section("Summary").parts[0]
    assert len(report.numbers["levels"]) == 2


def test_a_comparison_with_no_answer_leaves_the_main_one_standing():
    study = replace(STUDY, other=Method("drawn"), drawing=Drawing(("age", "wt71")))
    sources = set(report_of(Analysis(study, DATA), False).numbers["effects"]["source"])
    assert any(source.startswith("e-PC") for source in sources) and "Your DAG" not in sources


def test_a_matrix_gets_a_report_without_what_needs_rows():
    matrix = Covariance(0.5 ** abs(np.subtract.outer(range(3), range(3))), 500, list("abc"))
    study = Study(preparation=Preparation(tuple(map(Variable, "abc"))), exposure="a", outcome="c")
    html = html_bytes(report_of(Analysis(study, matrix), resample=False)).decode()
    assert "Table 1 needs the rows" in html and "classical intervals" in html and "Stability" not in html
