from dataclasses import replace

import numpy as np
import pandas as pd

import equidag as ed
from equidag.analysis import Analysis
from equidag.carry_over import carried_over
from equidag.data.recipe import DataFile, Filter, Source
from equidag.examples import load_example
from equidag.study import Drawing, Method, Study

OLD, NEW = Source((DataFile("old.csv", "1"),)), Source((DataFile("new.csv", "2"),))
DATA = pd.DataFrame(np.random.default_rng(0).lognormal(size=(60, 5)), columns=list("abcde"))


def worked_on():
    study, _ = carried_over(Analysis(Study()), DATA, OLD)
    preparation = study.preparation.edited(
        replace(study.preparation.settings["a"], label="Lead", transform="log")
    )
    preparation = replace(preparation, filters=(Filter("d", ">", ("0.2",)), Filter("b", ">", ("0.2",))))
    knowledge = ed.Knowledge([["a", "d"], ["b"]], required=[("d", "b")])
    study = replace(study, preparation=preparation, exposure="a", outcome="d", knowledge=knowledge)
    return Analysis(replace(study, design=ed.Design(weights="d")), DATA)


def test_choices_stay_but_for_those_about_lost_columns():
    data = DATA.drop(columns="d").assign(c=[0, 1] * 30, f=DATA["d"])
    study, said = carried_over(worked_on(), data, NEW)
    assert (study.exposure, study.outcome, study.design.weights) == ("a", None, None)
    assert study.knowledge == ed.Knowledge([["a"], ["b"]])
    assert "“d”" in said
    after = Analysis(study, data)
    assert after.labels == {"a": "log Lead", "b": "b", "c": "c", "e": "e", "f": "f"}
    assert after.prepared.kinds["c"] == "binary"
    assert len(after.prepared.table) == (DATA["b"] > 0.2).sum()


def test_new_columns_stay_off_once_the_user_has_chosen_and_are_named():
    before = worked_on()
    chosen = replace(before.study, preparation=before.study.preparation.switched_off({"e"}))
    study, said = carried_over(before.with_study(chosen), DATA.assign(f=DATA["a"] ** 2), NEW)
    assert list(Analysis(study).labels) == list("abcd") and "switched off: “f”" in said


def test_an_unrelated_file_starts_afresh():
    study, said = carried_over(worked_on(), DATA.set_axis(list("avwxy"), axis=1), NEW)
    assert (study.exposure, study.preparation.settings["a"].transform, said) == (None, "none", "")


def test_the_true_graph_does_not_outlive_its_rows():
    before = worked_on()
    before = before.with_study(replace(before.study, truth=Drawing(("a", "b")), other=Method("truth")))
    study, _ = carried_over(before, DATA, NEW)
    assert (study.truth, study.other.kind) == (None, "pc")
    assert carried_over(before, DATA, OLD)[0].truth == before.study.truth


def test_an_example_lends_its_labels_to_no_file():
    data, example = load_example()
    study, _ = carried_over(Analysis(example, data), data[["sex", *example.knowledge.names[1:]]], NEW)
    assert study.preparation.settings["sex"].levels == ()


def test_a_matrix_takes_no_transform_or_filter():
    matrix = ed.Covariance(DATA.cov(), 60, list(DATA))
    study, _ = carried_over(worked_on(), matrix, NEW)
    assert Analysis(study, matrix).labels["a"] == "Lead"
    assert study.preparation.filters == ()
