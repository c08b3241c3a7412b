"""Parent sets, valid sets and roles, against the reference answers and against brute force."""

from itertools import combinations

import pytest

import equidag as ed
from equidag.effects.ida import optimal_sets, parent_sets
from equidag.effects.roles import ROLES
from equidag.graph.extensions import extendable
from tests.effects.brute_force import Listing, arrows, random_graph, share
from tests.shared import cases, graph_from


def as_sets(sets):
    listed = [frozenset(each) for each in sets]
    assert len(set(listed)) == len(listed)
    return set(listed)


@pytest.mark.parametrize("case", cases("adjust"))
def test_reference_sets_and_mediators(case):
    graph, expected = graph_from(case["variables"], case["graph"]), case["expected"]
    question = graph, case["exposure"], case["outcome"]
    assert as_sets(ed.adjustment_sets(*question, "all")) == as_sets(expected["valid_sets"])
    assert as_sets(ed.adjustment_sets(*question)) == as_sets(expected["minimal_sets"])
    best = expected["optimal_set"]
    assert ed.adjustment_sets(*question, "optimal") == ([] if best is None else [set(best)])
    assert ed.roles(*question)["mediator"].to_dict() == expected["mediator"]
    assert sum(1 for _ in extendable(graph).dags()) == expected["n_dags"]


@pytest.mark.parametrize("case", cases("ida"))
def test_reference_ida(case):
    graph, exposure, outcome = graph_from(case["variables"], case["graph"]), case["exposure"], case["outcome"]
    data, expected = ed.Covariance(case["cov"], 500, case["variables"]), case["expected"]["possibilities"]

    def estimates(sets):
        rows = ed.possible_effects(graph, data, exposure, outcome, sets=sets)
        return dict(zip(map(frozenset, rows["adjusted_for"]), rows["estimate"], strict=True))

    assert estimates("parents") == pytest.approx(
        {frozenset(each["parents"]): each["effect"] for each in expected}
    )
    best = {frozenset(key): held for key, held in optimal_sets(graph, exposure, outcome).items()}
    by_optimal = estimates("optimal")
    for each in expected:
        held = best[frozenset(each["parents"])]
        if each["optimal_set"] is None:
            assert held is None
        else:
            assert set(held) == set(each["optimal_set"])
            assert by_optimal[frozenset(held)] == pytest.approx(each["optimal_effect"])


def check_against_listing(found, dags):
    listings = [Listing(dag) for dag in dags]
    assert as_sets(parent_sets(found, "X")) == {frozenset(dag.pred["X"]) for dag in dags}
    valid = set.intersection(*(listing.valid for listing in listings))
    assert as_sets(ed.adjustment_sets(found, "X", "Y", "all")) == valid
    minimal = {held for held in valid if not any(other < held for other in valid)}
    assert as_sets(ed.adjustment_sets(found, "X", "Y")) == minimal
    assert as_sets(ed.adjustment_sets(found, "X", "Y", "optimal")) <= valid
    for name, row in ed.roles(found, "X", "Y").iterrows():
        expected = {role: share(listing.role(name) == role for listing in listings) for role in ROLES}
        expected["collider"] = share(listing.is_collider(name) for listing in listings)
        assert row.to_dict() == expected, name


@pytest.mark.parametrize("seed", range(120))
def test_general_graphs_against_brute_force(seed):
    check_against_listing(*random_graph(seed, 5 + seed % 2))


@pytest.mark.parametrize("seed", range(20))
def test_a_list_of_dags_against_brute_force(seed):
    dags = [random_graph(1000 * seed + each, 5)[1][0] for each in range(2)]
    graphs = tuple(graph_from(sorted(dag), list(dag.edges)) for dag in dags)
    check_against_listing(ed.Discovery(graphs[0], "order", dags=graphs), dags)


def test_a_confounder_and_its_child_are_each_enough():
    assert as_sets(ed.adjustment_sets(arrows("C>B B>X C>Y X>Y"), "X", "Y")) == as_sets(["B", "C"])


def test_no_adjustment_is_not_the_same_as_no_valid_set():
    assert ed.adjustment_sets(arrows("X>Y"), "X", "Y") == [set()]
    assert ed.adjustment_sets(arrows("X-Y"), "X", "Y") == []


def test_m_bias():
    table = ed.roles(arrows("A>X A>M B>M B>Y X>Y"), "X", "Y")
    assert table["collider"].to_dict() == {"A": "none", "B": "none", "M": "all"}


def test_latent_nodes_are_never_offered():
    found = ed.Discovery(arrows("U>B B>X U>Y X>Y"), "drawn", latent=("U",))
    assert (
        ed.adjustment_sets(found, "X", "Y", "all")
        == ed.adjustment_sets(found, "X", "Y", "optimal")
        == [{"B"}]
    )


def test_the_baseline_is_in_every_set():
    graph = arrows("X>Y A>X").with_baseline(["S"])
    assert ed.adjustment_sets(graph, "X", "Y", "all") == [{"S"}, {"A", "S"}]


@pytest.mark.parametrize("ask", [ed.adjustment_sets, ed.roles, lambda graph, x, _: parent_sets(graph, x)])
def test_a_cycle_is_named(ask):
    with pytest.raises(ed.InputError, match="A → B → X → A"):
        ask(arrows("A>B B>X X>A X>Y"), "X", "Y")


def test_non_colliders_that_no_dag_keeps_are_relaxed():
    assert len(parent_sets(arrows("X-A A-Y Y-B B-X"), "X")) == 4


def test_a_complete_graph_of_thirty():
    names = [f"V{i}" for i in range(30)]
    graph = ed.Graph(names, [(a, "---", b) for a, b in combinations(names, 2)])
    table = ed.roles(graph, "V0", "V1")
    assert (table[["mediator", "confounder", "instrument", "consequence", "collider"]] == "some").all(
        axis=None
    )
    assert (table[["predictor", "unrelated"]] == "none").all(axis=None)
    assert ed.adjustment_sets(graph, "V0", "V1") == []
    with pytest.raises(ed.InputError, match="too many to list"):
        parent_sets(graph, "V0")
