"""PC and e-PC against pcalg and tpc."""

from itertools import combinations

import pytest

import equidag as ed
from equidag.graph.orientation import cpdag
from tests.shared import cases, graph_from


def knowledge_of(case):
    """A case's knowledge. tpc's context variables are required and forbidden arrows here."""
    names, tier = case["variables"], case.get("tiers") or {}
    context = [*case.get("context_all", []), *case.get("context_tier", [])]
    required, forbidden = list(case.get("required", [])), list(case.get("forbidden", []))
    for cause in context:
        for other in set(names) - {cause}:
            joined = other not in context and (cause in case["context_all"] or tier[other] == tier[cause])
            required += [(cause, other)] * joined
            forbidden += [(cause, other), (other, cause)] * (not joined)
    tiers = [[name for name in names if tier[name] == number] for number in sorted(set(tier.values()))]
    return ed.Knowledge(tiers, required=required, forbidden=forbidden)


def has_extension(graph):
    """By Dor and Tarsi: nodes that can come last are taken away until none is left."""
    arrows = {(a, b) for a, symbol, b in graph.edges() if symbol == "-->"}
    joined, left = graph.skeleton(), set(graph.names)
    free = {tuple(graph.names[node] for node in triple) for triple in graph.free_triples}

    def can_be_last(b):
        around = [a for a in graph.names if a in left and frozenset((a, b)) in joined]
        return not any((b, a) in arrows for a in around) and all(
            frozenset((a, c)) in joined or {(a, b), (c, b)} <= arrows or (a, b, c) in free
            for a, c in combinations(around, 2)
        )

    while last := next(filter(can_be_last, left), None):
        left.remove(last)
    return not left


def search(case, colliders):
    return ed.discover(
        ed.Covariance(case["corr"], case["n"], case["variables"]),
        alpha=case["test"]["alpha"],
        delta=case["test"].get("delta"),
        colliders=colliders,
        knowledge=knowledge_of(case),
        max_depth=case["max_cond_size"],
    )


@pytest.mark.parametrize("colliders", ["majority", "conservative"])
@pytest.mark.parametrize("case", cases("pc") + cases("epc") + cases("tiers"))
def test_sample_cases(case, colliders):
    found, expected = search(case, colliders), case["expected"][colliders]
    written = expected["graph"]
    assert found.graph.skeleton() == {frozenset(edge) for edges in written.values() for edge in edges}
    if expected["extendable"]:
        assert found.graph == graph_from(case["variables"], written)
        assert not found.graph.disputed.any()
    assert has_extension(found.graph)
    assert {symbol for _, symbol, _ in found.graph.edges()} <= {"-->", "---"}


@pytest.mark.parametrize("case", cases("oracle"))
def test_oracle_cases(case):
    names, expected = case["variables"], case["expected"]
    dag = graph_from(names, case["dag"])
    assert cpdag(dag) == graph_from(names, expected["cpdag"])
    assert ed.discover(ed.Oracle(dag), colliders="single").graph == graph_from(names, expected["cpdag"])
    found = ed.discover(ed.Oracle(dag), knowledge=knowledge_of(case))
    assert found.graph == graph_from(names, expected["mpdag"])
