"""Knowledge in the search, on the inputs where other tools go wrong."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.examples import load_example
from tests.shared import real


def noise(columns, seed=0):
    return np.random.default_rng(seed).normal(size=(columns, 2000))


@pytest.fixture
def chain():
    return pd.DataFrame(noise(3).cumsum(axis=0).T, columns=list("XYZ"))


@pytest.mark.parametrize("colliders", ["majority", "conservative", "single"])
@pytest.mark.parametrize("options", [{}, {"delta": 0.01}], ids=["separated", "never separated"])
def test_forbidding_an_edge_makes_no_collider(chain, colliders, options):
    knowledge = ed.Knowledge(forbidden=[("X", "Z"), ("Z", "X")])
    found = ed.discover(chain, knowledge=knowledge, colliders=colliders, **options)
    assert found.graph.edges() == [("X", "---", "Y"), ("Y", "---", "Z")]


def test_forbidding_one_direction_keeps_the_edge(chain):
    found = ed.discover(chain[["X", "Y"]], knowledge=ed.Knowledge(forbidden=[("Y", "X")]))
    assert found.graph.edges() == [("X", "-->", "Y")]


def test_a_required_arrow_is_assumed(chain):
    graph = ed.discover(chain, knowledge=ed.Knowledge(required=[("X", "Z")])).graph
    assert [edge for edge, assumed in zip(graph.edges(), graph.assumed, strict=True) if assumed] == [
        ("X", "-->", "Z")
    ]


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"required": [("X", "Y"), ("Y", "Z"), ("Z", "X")]}, "X → Y → Z → X"),
        ({"required": [("X", "Y"), ("Y", "X")]}, "cycle"),
        ({"required": [("X", "Y")], "forbidden": [("X", "Y")]}, "X → Y is both"),
        ({"required": [("Z", "Y"), ("Y", "X")], "tiers": [["X"], ["Z"]]}, "from “Z” to “X”"),
        ({"required": [("Y", "X")], "baseline": ["X"]}, "from “Y” to “X”"),
        ({"tiers": [["X"], ["X", "Y"]]}, "“X” is in more than one tier"),
        ({"tiers": [["X"], ["W"]]}, "“W”"),
        ({"baseline": ["W"]}, "“W”"),
        ({"tiers": ["X", "Y"]}, "list of names"),
    ],
)
def test_contradictions_are_named(chain, knowledge, message):
    with pytest.raises(ed.InputError, match=message):
        ed.discover(chain, knowledge=ed.Knowledge(**knowledge))


def test_knowledge_wins_and_the_user_is_told():
    a, b, e = noise(3)
    table = pd.DataFrame({"A": a, "B": b, "C": a + b + e})
    found = ed.discover(table, knowledge=ed.Knowledge([["C"], ["A", "B"]]))
    assert set(found.graph.edges()) == {("C", "-->", "A"), ("C", "-->", "B")}
    (note,) = found.notes
    assert note.startswith(
        "The data disagree with your knowledge, which was kept: “A” and “B” look unrelated"
    )
    assert ed.discover(table, knowledge=ed.Knowledge([["A", "B"], ["C"]])).notes == []


def test_forbidden_arrows_cannot_force_a_cycle(chain):
    found = ed.discover(
        chain, delta=0.01, knowledge=ed.Knowledge(forbidden=[("Y", "X"), ("Z", "Y"), ("X", "Z")])
    )
    assert found.graph.edges() == [("X", "-->", "Y"), ("Y", "-->", "Z")]
    assert "“X” and “Z”" in found.notes[-1]


def test_the_baseline_is_in_every_test_and_a_parent_of_all():
    site = np.resize(["north", "south", "east"], 2000)
    a, b = noise(2) + 2 * (site == "south")
    table = pd.DataFrame({"site": site, "A": a, "B": b})
    found = ed.discover(table, knowledge=ed.Knowledge(baseline=["site"]), max_depth=0)
    assert found.graph.edges() == [("site", "-->", "A"), ("site", "-->", "B")]


def test_odd_names_stay_as_they_are():
    names = ["BMI (kg/m²)", "age at entry", "graph", "=1+1", "<b>x</b>", "$a$"]
    table = pd.DataFrame(noise(6).cumsum(axis=0).T, columns=names)
    found = ed.discover(table, alpha=0.001, knowledge=ed.Knowledge([[name] for name in names]))
    assert found.graph.edges() == [(a, "-->", b) for a, b in pairwise(names)]


@pytest.mark.parametrize("run", real("nhefs_weight")["runs"], ids=lambda run: f"C={run['C']}")
def test_nhefs(run):
    tiers = real("nhefs_weight")["tiers"]
    table = load_example("nhefs_weight")[0][[name for tier in tiers for name in tier]].dropna().astype(float)
    found = ed.discover(table, c=run["C"], knowledge=ed.Knowledge(tiers))
    assert found.graph.skeleton() == set(map(frozenset, run["skeleton"]))
    (row,) = ed.possible_effects(found, table, "qsmk", "wt82_71").itertuples()
    assert set(row.adjusted_for) == set(run["parents_of_exposure"])
    assert row.estimate == pytest.approx(run["estimate"])
