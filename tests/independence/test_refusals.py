"""Data that no search could use are refused by name."""

import numpy as np
import pandas as pd
import pytest

import equidag as ed


@pytest.fixture(params=["whole", "gaps"])
def table(request):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "c"])
    if request.param == "gaps":
        table.loc[:20, "a"] = np.nan
    return table


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(same=0.1), "“same” is constant"),
        (lambda t: t.assign(same="x"), "“same” is constant"),
        (lambda t: t.assign(empty=np.nan), "“empty” has no values"),
        (lambda t: t.assign(b=t.b.mask(t.index == 50, np.inf)), "“b” has infinite"),
        (lambda t: t.assign(b=t.b.mask(t.index == 0, -np.inf)), "“b” has infinite"),
        (lambda t: t.assign(change=t.b - t.a), "“a”, “b” and “change” are exactly related"),
        (lambda t: t.assign(low=t.c < 0, high=t.c >= 0), "“low” and “high” are exactly related"),
        (lambda t: t.assign(id=[f"P{i}" for i in t.index]), "“id” has 200 categories"),
        (
            lambda t: t.assign(b=t.b.astype(str).mask(t.index == 3, "<0.1")),
            "“b” holds numbers, but also the text “<0.1”",
        ),
        (lambda t: t.assign(day=pd.date_range("2020", periods=200)), "“day” holds dates"),
        (lambda t: t.rename(columns={"b": "a"}), "More than one column is called “a”"),
        (lambda t: t[["a"]], "at least two variables"),
        (lambda t: t.head(3), "too few rows"),
        (lambda t: t.to_numpy(), "DataFrame"),
    ],
)
def test_bad_tables(table, change, message):
    with pytest.raises(ed.InputError, match=message):
        ed.discover(change(table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "α"),
        ({"delta": -0.1}, "δ"),
        ({"delta": 1.5}, "below 1"),
        ({"search": "ges"}, "search"),
        ({"colliders": "vote"}, "colliders"),
        ({"missing": "drop"}, "missing"),
        ({"max_depth": -1}, "max_depth"),
        ({"seed": -1}, "seed"),
        ({"delta": 0.1, "c": 2}, "only one"),
        ({"slack": 3}, "order search"),
        ({"knowledge": {"tiers": [["a"], ["b"]]}}, "Knowledge"),
    ],
)
def test_bad_options(table, options, message):
    with pytest.raises(ed.InputError, match=message):
        ed.discover(table, **options)


def test_a_threshold_is_never_silently_ignored(table):
    assert any("makes no tests" in note for note in ed.discover(table, "order", delta=0.1).notes)
    assert [found.slack for found in ed.sweep(table, slacks=[1, 2])] == [1, 2]
    with pytest.raises(ed.InputError, match="slacks"):
        ed.sweep(table, alphas=[0.1], search="order")


def test_a_near_relation_only_warns(table):
    noise = np.random.default_rng(1).normal(0, 0.01, 200)
    with pytest.warns(UserWarning, match="“a”, “b” and “sum” are almost exactly related"):
        found = ed.discover(table.assign(sum=table.a + table.b + noise))
    assert "almost exactly" in found.notes[0]


def test_units_do_not_matter(table):
    table = table.assign(d=table.b + table.c + np.random.default_rng(1).normal(size=200))
    assert ed.discover(table * [1e-9, 1, 1e9, 1] + [0, 1e9, 0, 0]).graph == ed.discover(table).graph


def test_more_columns_than_rows_with_a_duplicate():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30))).assign(copy=lambda t: t[0])
    found = ed.discover(table, alpha=0.2)
    assert frozenset(["0", "copy"]) in found.graph.skeleton()
    assert found.skeleton.untestable


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.5], [0.2, 1]], "not symmetric"),
        ([[1, 2], [2, 1]], "beyond ±1"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], "positive definite"),
        ([[1, np.nan], [np.nan, 1]], "empty"),
    ],
)
def test_bad_matrices(matrix, message):
    with pytest.raises(ed.InputError, match=message):
        ed.Covariance(matrix, 100, list("abc")[: len(matrix)])


def test_a_labelled_matrix_follows_its_labels(table):
    matrix = table.assign(c=table.b + table.c).cov()
    assert ed.discover(ed.Covariance(matrix, 200, ["c", "b", "a"]), alpha=0.001).graph.skeleton() == {
        frozenset("bc")
    }
