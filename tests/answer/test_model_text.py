"""What the user is told about the model, and which level counts as the event."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import equidag as ed
from equidag.analysis import Analysis
from equidag.answer import fit_sets, headline, model_sentence
from equidag.answer.levels import with_last_level
from equidag.answer.mediation import mediation_of
from equidag.answer.model_text import cautions
from equidag.answer.rows import effect_rows, tables_of
from equidag.data.recipe import Level, Preparation, Variable
from equidag.effects.design import Design
from equidag.report.methods import methods_paragraphs
from equidag.study import Method, Settings, Study

EPC, ROWS = Method("epc"), 800


@pytest.fixture(scope="module")
def table():
    c, noise, further, last = np.random.default_rng(0).normal(size=(4, ROWS))
    x = c + noise
    m = x + further
    rows = np.arange(ROWS)
    return pd.DataFrame(
        {
            "C": c,
            "X": x,
            "M": m,
            "Y": c + m + last,
            "wave": rows % 4,
            "family": rows // 4,
            "T": 1.0 + rows % 5,
        }
    )


def study_of(table, *variables, missing="em", **design):
    described = {variable.name: variable for variable in variables}
    study = Study(
        preparation=Preparation(tuple(described.get(name, Variable(name)) for name in "CXMY")),
        exposure="X",
        outcome="Y",
        knowledge=ed.Knowledge([[name] for name in "CXMY"]),
        design=Design(**design),
        settings=Settings(missing=missing, bootstrap_runs=25),
    )
    return Analysis(study, table)


def test_the_event_is_named_and_can_be_changed(table):
    time = np.random.default_rng(1).exponential(np.exp(-0.7 * table["X"]))
    data = table.assign(T=time.clip(max=1), Y=np.where(time < 1, "A", "B"))
    named = Variable("Y", kind="binary", levels=(Level("A", "relapse"),))
    wrong = study_of(data, named, model="survival", time="T")
    assert "The event was Y = B" in model_sentence(wrong)
    right = wrong.with_study(replace(wrong.study, preparation=with_last_level(wrong, "Y", "relapse")))
    assert f"The event was Y = relapse ({np.mean(time < 1):.1%} of rows)" in model_sentence(right)
    (row,) = fit_sets(right, [["C"]]).itertuples()
    assert 1.5 < row.low < np.exp(0.7) < row.high


@pytest.mark.parametrize(("scale", "words"), [(50, "far beyond the data"), (0.002, "too small"), (1, "")])
def test_a_step_that_does_not_suit_the_exposure(table, scale, words):
    data = table.assign(X=table["X"] / scale, Y=table["Y"] > 0)
    said = cautions(study_of(data))
    assert len(said) == bool(words) and all(
        words in text and text in headline(study_of(data), EPC) for text in said
    )
    assert cautions(study_of(data, per=1 / scale)) == []


@pytest.mark.parametrize(
    ("is_binary", "design", "words"),
    [
        (False, {"group": "wave"}, ""),
        (True, {"group": "wave"}, "each level of wave has a fixed intercept instead"),
        (False, {"group": "wave", "weights": "T"}, "fixed intercept instead"),
        (True, {"group": "family"}, "clustered on family instead"),
        (False, {"cluster": "wave"}, "only 4 clusters"),
        (False, {"cluster": "family"}, ""),
    ],
)
def test_what_became_of_the_groups_is_said(table, is_binary, design, words):
    said = cautions(study_of(table.assign(Y=table["Y"] > 0) if is_binary else table, **design))
    assert len(said) == bool(words) and words in "".join(said)


def test_mediation_says_that_it_has_no_random_intercept(table):
    analysis = study_of(table, group="wave", mediator="M")
    assert "fixed intercept instead" in " ".join(mediation_of(analysis, EPC).sentences)
    methods = methods_paragraphs(analysis, False)[-1]
    for words in (
        "one set: C.",
        "with an exposure–mediator interaction",
        "25 bootstrap",
        "No random intercept",
    ):
        assert words in methods


def test_whole_groups_are_resampled_for_an_estimate_that_compares_them():
    rng = np.random.default_rng(0)
    family = np.arange(60).repeat(20)
    exposure, shared = rng.normal(size=(2, 60))[:, family]
    table = pd.DataFrame({"X": exposure, "Y": shared + 0.3 * rng.normal(size=1200), "family": family})
    study = Study(
        preparation=Preparation((Variable("X"), Variable("Y"))),
        exposure="X",
        outcome="Y",
        design=ed.Design(group="family"),
        settings=Settings(bootstrap_runs=300),
    )
    analysis = Analysis(study, table)
    stable, (row,) = analysis.stability(EPC), effect_rows(analysis, EPC).itertuples()
    assert stable.high - stable.low == pytest.approx(row.high - row.low, rel=0.15)


def test_a_count_is_not_imputed_without_its_follow_up_time(table):
    counts = pd.Series(np.random.default_rng(2).poisson(table["T"] * expit(table["X"])), dtype=float)
    data = table.assign(Y=counts.mask(table.index < 100), C=table["C"].mask(table.index % 7 == 0))
    analysis = study_of(data, missing="impute", model="count", time="T")
    assert tables_of(analysis)[0][["C", "Y"]].isna().sum().tolist() == [0, 100]
    assert "no outcome were left out" in model_sentence(analysis)


def test_rows_of_weight_zero_are_counted(table):
    assert "weight of zero (200)" in model_sentence(study_of(table, weights="wave"))
