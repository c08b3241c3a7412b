"""The PAG criterion, LV-IDA and roles, against the true DAG and against every MAG listed by brute force."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest

import equidag as ed
from equidag.effects import pag_ida
from equidag.effects.pag import pag_possible_sets, pag_role_sets, pag_verdict
from equidag.effects.roles import ROLE_MARKS
from equidag.graph.graph import ARROW, CIRCLE
from equidag.graph.reach import reach, step
from equidag.simulate import generators
from tests.hidden import hidden_dag, is_amenable, is_valid_in_dag, mags_of, subsets, true_tiers


def oracle_pag(seed, size, degree=2.4):
    dag, hidden = hidden_dag(seed, size, degree)
    knowledge = true_tiers(seed, size) if seed % 2 else ed.Knowledge()
    return dag, knowledge, ed.discover(ed.Oracle(dag, hidden), "fci", knowledge=knowledge).graph


@cache
def classes(count=36):
    """Small PAGs, each with its MAGs."""
    made = (oracle_pag(seed, 6, 1.9) for seed in range(count))
    return [
        (pag, known, list(mags_of(pag, dag, known)))
        for dag, known, pag in made
        if (pag.marks == CIRCLE).sum() < 9
    ]


def test_every_set_called_valid_is_valid_in_the_true_dag():
    with_effect = 0
    for seed in range(300):
        dag, _, pag = oracle_pag(seed, 7)
        for x, y in np.sort(np.random.default_rng(seed).permutation(7)[:6].reshape(3, 2)).tolist():
            for found in ed.adjustment_sets(pag, pag.names[x], pag.names[y], "all"):
                assert is_valid_in_dag(dag, x, y, dag.node_set(found))
                with_effect += reach(1 << x, dag.children) >> y & 1
    assert with_effect > 300


def test_valid_sets_are_those_valid_in_every_mag():
    for pag, knowledge, mags in classes():
        for x, y in permutations(range(6), 2):
            names, valid = (pag.names[x], pag.names[y]), []
            if all(is_amenable(mag, x, y) for mag in mags):
                others = subsets([name for name in pag.names if name not in names])
                valid = [
                    set(s) for s in others if all(is_valid_in_dag(m, x, y, pag.node_set(s)) for m in mags)
                ]
            found = ed.adjustment_sets(pag, *names, "all")
            assert all(given in valid for given in found)
            if knowledge.tiers:  # marks cannot hold all that tiers say, so a valid set may be missed
                continue
            assert len(found) == len(valid)
            minimal = [s for s in valid if not any(other < s for other in valid)]
            assert sorted(map(sorted, ed.adjustment_sets(pag, *names))) == sorted(map(sorted, minimal))
            assert all(best in valid for best in ed.adjustment_sets(pag, *names, "optimal"))
            assert pag_verdict(pag, *names, []).valid == (set() in valid)


def d_sep(mag, x, y):
    """Maathuis and Colombo's back-door set in one MAG, or None if it is not valid."""
    ancestors = reach(1 << x | 1 << y, mag.parents)
    district = reach(1 << x, mag.joined([ARROW], [ARROW]), ~ancestors)
    found = (district | step(district, mag.parents)) & ~(1 << x)
    if found >> y & 1 or not (is_amenable(mag, x, y) and is_valid_in_dag(mag, x, y, found)):
        return None
    return mag.named(found & reach(1 << y, mag.neighbours, 1 << x))


def test_lv_ida_lists_the_set_of_each_mag():
    several = 0
    for pag, knowledge, mags in classes():
        for x, y in permutations(range(6), 2):
            possible = pag_possible_sets(pag, pag.names[x], pag.names[y])
            expected = {d_sep(mag, x, y) for mag in mags}
            assert not possible.limit
            if possible.identified:
                assert None not in expected
                assert pag_verdict(pag, pag.names[x], pag.names[y], possible.sets[0]).valid
            else:
                assert {None, *possible.sets} >= expected
                assert knowledge.tiers or {None, *possible.sets} == expected
                several += len(possible.sets) > 1
    assert several > 10


def test_roles_hold_in_the_mags():
    for pag, _, mags in classes():
        for x, y in permutations(range(6), 2):
            found = pag_role_sets(pag, pag.names[x], pag.names[y])
            for mag in mags:
                facts = (
                    reach(1 << x, mag.parents),
                    reach(1 << x, mag.children),
                    reach(1 << y, mag.parents, 1 << x),
                )
                for role, wanted in ROLE_MARKS.items():
                    nodes = 63 & ~(1 << x | 1 << y)
                    for fact, holds in zip(facts, wanted, strict=True):
                        nodes &= fact if holds else ~fact
                    assert not found[role][0] & ~nodes and not nodes & ~found[role][1]


Y_STRUCTURE = ed.Graph("ABXY", [("A", "o->", "X"), ("B", "o->", "X"), ("X", "-->", "Y")])


def test_a_y_structure_identifies_the_effect_and_the_baseline_joins_every_set():
    assert ed.adjustment_sets(Y_STRUCTURE, "X", "Y") == [set()]
    graph = Y_STRUCTURE.with_baseline(["age"])
    assert ed.adjustment_sets(graph, "X", "Y") == [{"age"}]
    assert pag_possible_sets(graph, "X", "Y").sets == [("age",)]
    assert "leaves out “age”" in pag_verdict(graph, "X", "Y", []).reason
    assert ed.roles(graph, "X", "Y").loc["age", "confounder"] == "all"


@pytest.mark.parametrize(
    ("symbol", "no_effect", "words"),
    [
        ("-->", "none", "may hide an unmeasured common cause"),
        ("o->", "some", "whether smoking affects Y or they share"),
        ("o-o", "some", "Y affects smoking"),
        ("<->", "all", "no causal path"),
    ],
)
def test_an_effect_that_is_not_identified_says_why(symbol, no_effect, words):
    possible = pag_possible_sets(
        ed.Graph("XY", [("X", symbol, "Y")], is_pag=True), "X", "Y", {"X": "smoking"}
    )
    assert (possible.sets, possible.identified, possible.no_effect) == ([], False, no_effect)
    assert words in possible.reason


def test_m_bias_is_named_with_its_path():
    graph = ed.Graph("VXCY", [("V", "o->", "X"), ("X", "-->", "Y"), ("X", "<->", "C"), ("C", "<->", "Y")])
    verdict = pag_verdict(graph, "X", "Y", ["C"])
    assert (verdict.valid, verdict.path) == (False, ("X", "C", "Y"))
    assert "X ↔ C ↔ Y" in verdict.reason
    assert ed.roles(graph, "X", "Y").loc["C", "collider"] == "all"


def test_improper_pags_from_samples_get_consistent_answers():
    for seed in range(16):
        table = generators.dense(10, 5, seed).sample(400, seed)
        graph = ed.discover(
            table, "fci", c=[None, 2.0][seed % 2], colliders=["single", "majority"][seed % 4 // 2]
        ).graph
        for x, y in (("X5", "X10"), ("X2", "X7"), ("X8", "X3")):
            possible, minimal = pag_possible_sets(graph, x, y), ed.adjustment_sets(graph, x, y)
            assert possible.identified == bool(minimal) and possible.reason
            assert all(pag_verdict(graph, x, y, found).valid for found in minimal)
            assert not any({x, y} & set(found) for found in possible.sets)


def test_a_listing_that_is_cut_short_says_so():
    clique = [f"C{i}" for i in range(12)]
    edges = [(a, "o-o", b) for a, b in permutations([*clique, "X"], 2) if a < b]
    edges += [(a, "o-o", "V") for a in (*clique, "X")] + [(a, "o-o", "Y") for a in (*clique, "X")]
    possible = pag_possible_sets(ed.Graph([*clique, *"VXY"], edges), "X", "Y")
    assert 0 < len(possible.sets) <= pag_ida.MOST_SETS
    assert "too many possible graphs" in possible.limit


def test_a_graph_that_no_mag_fits_is_relaxed_and_says_so():
    ring = [(a, "o-o", b) for a, b in ("XA", "AB", "BC", "CX", "BY")]
    assert "No graph fits" in pag_possible_sets(ed.Graph("XABCY", ring), "X", "Y").limit
