from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.graph.marks import Marks
from equidag.graph.reach import connected, reach
from equidag.independence.measure import Association, Measure
from equidag.simulate import generators
from tests.hidden import hidden_dag, mags_of, subsets, true_tiers
from tests.shared import cases, data_file, graph_from, real

ORACLE = [case for case in cases("fci") if case.values[0]["kind"] == "oracle"]
SAMPLE = [case for case in cases("fci") if case.values[0]["kind"] == "sample"]


def oracle_of(case):
    return ed.Oracle(graph_from(case["variables"] + case["latent"], case["dag"]), case["latent"])


def pag_of(case):
    left, right = {"tail": "-", "arrow": "<", "circle": "o"}, {"tail": "-", "arrow": ">", "circle": "o"}
    edges = [(e["a"], f"{left[e['mark_a']]}-{right[e['mark_b']]}", e["b"]) for e in case["expected"]["pag"]]
    return ed.Graph(case["variables"], edges)


@pytest.mark.parametrize("case", ORACLE)
def test_oracle_pags_match_pcalg(case):
    for options in ({}, {"colliders": "majority"}, {"selection_bias": True}):
        found = ed.discover(oracle_of(case), "fci", **options)
        assert found.graph == pag_of(case)
        assert found.graph.is_pag and not found.limits and not found.graph.disputed.any()
    assert all(found.reasons.explain(edge).endswith(".") for edge in range(len(found.graph.pairs)))


@pytest.mark.parametrize("case", SAMPLE)
def test_sample_skeletons_match_pcalg(case):
    data = ed.Covariance(np.array(case["corr"]), case["n"], case["variables"])
    found = ed.discover(data, "fci", case["test"]["alpha"], case["test"].get("delta"))
    assert found.graph.skeleton() == set(map(frozenset, case["expected"]["skeleton"]))


def test_a_pair_dropped_by_possible_d_sep_has_its_separating_set():
    case = ORACLE[0].values[0]
    oracle = oracle_of(case)
    found = ed.discover(oracle, "fci")
    ((a, b),) = ed.discover(oracle).graph.skeleton() - found.graph.skeleton()
    a, b = found.graph.node(a), found.graph.node(b)
    assert oracle.association(a, b, found.skeleton.separating_set(a, b)).t == 0


def test_a_budget_that_is_reached_is_reported_and_keeps_edges():
    oracle = oracle_of(ORACLE[0].values[0])
    found = ed.discover(oracle, "fci", budget=8)
    assert found.graph.skeleton() > ed.discover(oracle, "fci").graph.skeleton()
    assert "budget of 8 sets" in found.limits[0] and found.limits[0] in found.notes


def test_circles_are_exactly_the_marks_that_equivalent_graphs_disagree_on():
    for seed in range(40):
        dag, hidden = hidden_dag(seed, 5, 1.8)
        pag = ed.discover(ed.Oracle(dag, hidden), "fci").graph
        blank = ed.Graph.from_arrays(pag.names, pag.pairs, np.full_like(pag.marks, CIRCLE))
        if len(pag.pairs) <= 6:
            marks = np.array([mag.marks for mag in mags_of(blank, dag, ed.Knowledge())])
            assert (pag.marks == np.where((marks == marks[0]).all(axis=0), marks[0], CIRCLE)).all()


def test_with_true_knowledge_every_edge_and_mark_is_true():
    for seed in range(150):
        dag, hidden = hidden_dag(seed, 7, hidden=3)
        arrows = [(a, b) for a, _, b in dag.edges() if a not in hidden]
        knowledge = ed.Knowledge(true_tiers(seed, 7).tiers, required=arrows[: seed % 3])
        pag = ed.discover(ed.Oracle(dag, hidden), "fci", knowledge=knowledge).graph
        for a, b in combinations(range(7), 2):
            others = [1 << node for node in range(7) if node not in (a, b)]
            inseparable = all(connected(dag, 1 << a, sum(given)) >> b & 1 for given in subsets(others))
            assert inseparable == bool(pag.neighbours[a] >> b & 1)
        for a in range(7):
            below = reach(1 << a, dag.children)
            assert not pag.joined([TAIL], range(3))[a] & ~below
            assert not pag.joined([ARROW], range(3))[a] & below


def noise(seed, count):
    return np.random.default_rng(seed).standard_normal((count, 2000))


def test_a_tier_gives_an_arrowhead_and_never_a_tail():
    u, a, b = noise(0, 3)
    found = ed.discover(pd.DataFrame({"A": u + a, "B": u + b}), "fci", knowledge=ed.Knowledge([["A"], ["B"]]))
    assert found.graph.edges() == [("A", "o->", "B")]
    assert found.reasons.explain(0).startswith("By your knowledge, B does not cause A. Nothing settles")


def test_a_hidden_cause_across_tiers_is_found():
    u, v, w, a, b = noise(1, 5)
    table = pd.DataFrame({"W": w, "A": w + u + a, "V": v, "B": u + v + b})
    found = ed.discover(table, "fci", knowledge=ed.Knowledge([["W", "A"], ["V", "B"]]))
    assert set(found.graph.edges()) == {("W", "o->", "A"), ("A", "<->", "B"), ("V", "o->", "B")}


def test_forbidding_an_edge_makes_no_collider_and_no_instrument():
    v, u, x, y = noise(2, 4)
    table = pd.DataFrame({"V": v, "X": v + u + x, "Y": v + 3 * u + x + y})
    knowledge = ed.Knowledge([["V"], ["X"], ["Y"]], required=[("X", "Y")], forbidden=[("V", "Y"), ("Y", "V")])
    found = ed.discover(table, "fci", knowledge=knowledge)
    assert set(found.graph.edges()) == {("V", "o->", "X"), ("X", "-->", "Y")}
    assert ed.adjustment_sets(found, "X", "Y") == []


def test_a_required_arrow_that_overrules_a_collider_is_not_taken_as_unconfounded():
    v, u, x, y = noise(3, 4)
    table = pd.DataFrame({"V": v, "X": v + u + x, "Y": u + y})
    found = ed.discover(table, "fci", knowledge=ed.Knowledge([["V"], ["X"], ["Y"]], required=[("X", "Y")]))
    assert set(found.graph.edges()) == {("V", "o->", "X"), ("X", "-->", "Y")}
    assert ed.adjustment_sets(found, "X", "Y") == []


class Selected(ed.Oracle):
    """Every test is also given S."""

    def __init__(self, dag):
        super().__init__(dag, hidden=[name for name in dag.names if name.startswith("S")])

    def association(self, x, y, given):
        fixed = self.dag.node_set([*self.hidden, *(self.names[node] for node in given)])
        return Association(float(connected(self.dag, 1 << x, fixed) >> y & 1), 1.0, self.n)


def test_selection_bias_gives_undirected_edges():
    ring = ["AB", "BC", "CD", "DA"]
    arrows = [(end, "-->", f"S{pair}") for pair in ring for end in pair] + [
        ("A", "-->", "E"),
        ("E", "-->", "F"),
    ]
    oracle = Selected(ed.Graph([*"ABCDEF", *(f"S{pair}" for pair in ring)], arrows))
    found = ed.discover(oracle, "fci", selection_bias=True)
    expected = [(a, "---", b) for a, b in ring] + [("A", "--o", "E"), ("E", "--o", "F")]
    assert found.graph == ed.Graph("ABCDEF", expected)
    assert ed.adjustment_sets(found, "E", "F") == []


@pytest.mark.parametrize("colliders", ["single", "majority", "conservative"])
def test_dense_samples_give_ancestral_graphs_whatever_the_column_order(colliders):
    disputed = 0
    for seed in range(25):
        table = generators.dense(11, 6, seed).sample(500, seed).iloc[:, 1:]
        options = {"colliders": colliders, "c": [None, 2.0][seed % 2]}
        if seed % 3:
            options["knowledge"] = ed.Knowledge(
                [["X2", "X3"], ["X5", "X6", "X7"], ["X11"]], required=[("X4", "X9")]
            )
        graph = ed.discover(table, "fci", **options).graph
        assert graph == ed.discover(table.sample(frac=1, axis=1, random_state=seed), "fci", **options).graph
        assert not Marks.of(graph).impossible_tails()
        assert {symbol for _, symbol, _ in graph.edges()} <= {"-->", "<->", "o->", "o-o"}
        disputed += graph.disputed.sum()
    assert disputed


class Plain(Measure):
    """The same tests as another measure, but with no screen: every subset is tried."""

    def __init__(self, inner):
        self.inner, self.names, self.n = inner, inner.names, inner.n
        self.separate, self.equivalence_rule = inner.separate, inner.equivalence_rule

    def association(self, x, y, given):
        return self.inner.association(x, y, given)


@pytest.mark.parametrize("kind", ["complete", "gaps", "category"])
def test_the_screen_leaves_the_skeleton_of_an_exhaustive_search(kind):
    dropped = 0
    for seed in range(24):
        table = generators.erdos_renyi(18, 0.25, seed).sample(300, seed).iloc[:, 2:]
        if kind == "gaps":
            table = table.mask(np.random.default_rng(seed).random(table.shape) < 0.03)
        if kind == "category":
            table["X9"] = pd.qcut(table["X9"], 3, labels=list("bca")).astype(str)
        measure, options = ed.measure_of(table), [{}, {"c": 2.6}, {"max_depth": 3}][seed % 3]
        found = ed.discover(measure, "fci", **options)
        assert not found.limits
        assert (
            found.graph.skeleton()
            == ed.discover(Plain(measure), "fci", budget=2**16, **options).graph.skeleton()
        )
        dropped += len(ed.discover(measure, **options).graph.pairs) - len(found.graph.pairs)
    assert dropped > 20


def test_large_pools_do_not_depend_on_the_column_order():
    for seed in range(6):
        table = generators.erdos_renyi(33, 0.12, seed).sample(1000, seed).iloc[:, 3:]
        assert ed.discover(table, "fci").graph == ed.discover(table.iloc[:, ::-1], "fci").graph


def test_nhanes_pfna_as_in_the_papers_section_8():
    """The paper: e-FCI at C = 2 drops the edges that e-PC does, and orients only what knowledge imposes."""
    case = real("nhanes_pfna")
    table = pd.read_csv(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv")).drop(columns="SEQN")
    table = table.assign(**{name: np.log(table[name]) for name in case["logged"]})
    earlier = [name for name in table if name not in (*case["baseline"], "hba1c")]
    knowledge = ed.Knowledge([earlier, ["hba1c"]], case["baseline"])
    options = {
        "c": 2.0,
        "knowledge": knowledge,
        "missing": "pairwise",
        "colliders": "conservative",
        "max_depth": 5,
    }
    found = ed.discover(table, "fci", **options)
    assert found.graph.skeleton() == ed.discover(table, **options).graph.skeleton()
    assert ("pfna", "o->", "hba1c") in found.graph.edges()
    assert ed.adjustment_sets(found, "pfna", "hba1c") == []
    assert not ed.possible_effects(found, table, "pfna", "hba1c")["identified"].all()
