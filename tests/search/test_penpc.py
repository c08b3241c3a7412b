from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag import progress
from equidag.errors import Cancelled
from equidag.graph.orientation import cpdag
from equidag.graph.orientation_kernel import adjacency
from equidag.independence.choose import measure_of
from equidag.independence.measure import POOL, TARGET
from equidag.search import penpc
from equidag.search.penpc_sets import edge_sets
from equidag.simulate.generators import erdos_renyi
from equidag.simulate.scale_free import barabasi_albert, unit_erdos_renyi


def plain_sets(graph, i, j):
    """A, C and the spare members of A, read straight from their definition."""
    rest = nx.restricted_view(graph, [i, j], [])
    of_i, of_j = set(graph[i]) - {j}, set(graph[j]) - {i}
    linked = {x: nx.node_connected_component(rest, x) for x in of_i | of_j}
    on_path = {x for x in linked if linked[x] & of_i and linked[x] & of_j}
    small, large = sorted([of_i & on_path, of_j & on_path], key=len)
    needed = small if len(large) >= 2 * len(small) + 4 else on_path
    spare = {x: j if x in of_i else i for x in set(linked) - needed}
    return set(linked), {x for x in linked if linked[x] & of_i & of_j}, spare


@pytest.mark.parametrize("seed", range(6))
def test_candidate_sets_match_their_definition(seed):
    pairs = (barabasi_albert(50, 2, seed=seed) if seed % 2 else erdos_renyi(40, 0.07, seed)).pairs
    graph = nx.Graph(pairs.tolist())
    first, member, role, far_end = edge_sets(*adjacency(50, pairs)[:2], pairs, np.full(50, -1))
    for (i, j), at, end in zip(pairs.tolist(), first, first[1:], strict=False):
        assert (member[at], role[at]) == (j, TARGET)
        spare = {member[entry]: far_end[entry] for entry in range(at, end) if far_end[entry] >= 0}
        found = set(member[at + 1 : end]), set(member[at:end][role[at:end] & POOL > 0]), spare
        assert found == plain_sets(graph, i, j)


@pytest.mark.parametrize("candidates", ["adaptive", "paper"])
@pytest.mark.parametrize("seed", range(3))
def test_step_two_matches_a_plain_loop(seed, candidates):
    table = erdos_renyi(14, 0.22, seed).sample(300, seed)
    measure, matrix = measure_of(table), table.corr().to_numpy()

    def independent(i, j, given):
        inverse = np.linalg.inv(matrix[np.ix_([i, j, *given], [i, j, *given])])
        r = inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        return abs(np.arctanh(r)) * np.sqrt(297 - len(given)) <= 2.5758293

    graph = nx.Graph([(i, j) for i, j in penpc.step_one(measure).tolist() if not independent(i, j, [])])
    for size in range(4):
        frozen = graph.copy()
        for i, j in frozen.edges:
            given, pool, spare = plain_sets(frozen, i, j)
            if candidates == "adaptive":
                given -= {x for x, far_end in spare.items() if not independent(x, far_end, [])}
            if any(independent(i, j, given - set(out)) for out in combinations(pool & given, size)):
                graph.remove_edge(i, j)
    found = ed.discover(measure, "penpc", 0.01, max_depth=3, candidates=candidates)
    assert found.graph.pairs.tolist() == sorted(map(sorted, graph.edges))


@pytest.mark.parametrize("candidates", ["adaptive", "paper"])
def test_with_an_oracle_no_edge_is_lost_and_few_are_extra(candidates):
    rng, extra = np.random.default_rng(1), 0
    for _ in range(400):
        size = rng.integers(5, 13)
        dag = erdos_renyi(size, rng.uniform(1, 3.5) / (size - 1), rng).dag
        graph = ed.discover(ed.Oracle(dag), "penpc", candidates=candidates).graph
        assert graph.skeleton() >= dag.skeleton()
        if graph.skeleton() == dag.skeleton():
            assert graph == cpdag(dag)
        else:
            extra += 1
    assert extra < 8


def test_an_oracles_first_step_is_the_moral_graph():
    model = erdos_renyi(12, 0.25, 3)
    moral = nx.moral_graph(nx.DiGraph(model.pairs.tolist()))
    assert penpc.step_one(ed.Oracle(model.dag)).tolist() == sorted(map(sorted, moral.edges))


def wrong_edges(model, table, search="penpc", **options):
    return len(ed.discover(table, search, 0.01, **options).graph.skeleton() ^ model.dag.skeleton())


def test_it_beats_pc_on_a_random_graph_and_the_papers_rule_on_regulators():
    model = unit_erdos_renyi(300, 0.01, 0)
    measure = measure_of(model.sample(200, 0))
    assert wrong_edges(model, measure) < 0.5 * wrong_edges(model, measure, "pc", max_depth=3)
    model = barabasi_albert(300, 1, "parents", 0)
    measure = measure_of(model.sample(200, 0))
    assert wrong_edges(model, measure) < 0.7 * wrong_edges(model, measure, candidates="paper")


@pytest.fixture(scope="module")
def wide():
    return barabasi_albert(120, 2, "children", 0).sample(80, 0)


@pytest.mark.parametrize("options", [{}, {"c": 2.5}, {"colliders": "majority"}, {"penalty": "lasso"}])
def test_the_order_of_the_columns_changes_nothing(wide, options):
    graph = ed.discover(wide, "penpc", **options).graph
    assert len(graph.pairs) > 30
    assert ed.discover(wide.sample(frac=1, axis=1, random_state=0), "penpc", **options).graph == graph


def test_a_matrix_stands_in_for_the_rows(wide):
    matrix = ed.Covariance(wide.cov(), len(wide), wide.columns)
    assert ed.discover(matrix, "penpc").graph == ed.discover(wide, "penpc").graph


def test_step_one_runs_once_along_a_sweep(wide, monkeypatch):
    calls, selections = [], penpc.selections
    monkeypatch.setattr(penpc, "selections", lambda *given: calls.append(1) or selections(*given))
    measure = measure_of(wide)
    strict, loose = (ed.discover(measure, "penpc", alpha).graph for alpha in (1e-4, 0.05))
    assert len(calls) == 1 and len(strict.pairs) < len(loose.pairs)


def test_ranks_ignore_monotone_distortion(wide):
    distorted = np.exp(3 * wide / wide.std())
    assert ed.discover(distorted, "penpc", ranks=True).graph == ed.discover(wide, "penpc", ranks=True).graph


def test_a_batch_in_the_baseline_makes_no_edges():
    rng = np.random.default_rng(0)
    batch = rng.integers(3, size=150)
    table = pd.DataFrame(rng.normal(size=(150, 40)) + 3 * rng.normal(size=(3, 40))[batch]).add_prefix("g")
    assert len(ed.discover(table, "penpc").graph.pairs) > 20
    table["batch"] = np.array(list("abc"))[batch]
    found = ed.discover(table, "penpc", knowledge=ed.Knowledge(baseline=["batch"]))
    assert len(found.graph.without_baseline().pairs) < 4


def test_knowledge_is_kept():
    dag = ed.Graph("ABCDE", [("A", "-->", "B"), ("B", "-->", "C"), ("C", "-->", "D")])
    knowledge = ed.Knowledge([["A"], ["B"]], required=[("E", "A")], forbidden=[("C", "D"), ("D", "C")])
    edges = ed.discover(ed.Oracle(dag), "penpc", knowledge=knowledge).graph.edges()
    assert set(edges) == {("E", "-->", "A"), ("A", "-->", "B"), ("B", "-->", "C")}


def test_categories_and_gaps():
    rng = np.random.default_rng(0)
    group, noise = rng.integers(3, size=600), rng.normal(size=(3, 600))
    table = pd.DataFrame(
        {"G": np.array(list("abc"))[group], "Y": 2.0 * (group == 1) + noise[0], "W": noise[1]}
    )
    table["Z"] = (table.Y + noise[2]).mask(rng.random(600) < 0.2)
    assert ed.discover(table, "penpc", 0.01).graph.skeleton() == {frozenset("GY"), frozenset("YZ")}


def test_a_collider_whose_parents_step_one_leaves_apart_is_still_found(monkeypatch):
    monkeypatch.setattr(penpc, "selections", lambda *_: np.array([[0, 2], [1, 2]]))
    matrix = ed.Covariance([[1, 0, 1], [0, 1, 1], [1, 1, 3]], 200, "ABC")
    assert ed.discover(matrix, "penpc").graph.edges() == [("A", "-->", "C"), ("B", "-->", "C")]


def test_edges_that_reach_the_budget_are_kept_and_reported(monkeypatch):
    dag = ed.Graph("ABCDEF", [(a, "-->", b) for a, b in combinations("ABCDEF", 2)])
    assert not ed.discover(ed.Oracle(dag), "penpc").limits
    monkeypatch.setattr(penpc, "BUDGET", 6)
    found = ed.discover(ed.Oracle(dag), "penpc")
    assert len(found.graph.pairs) == 15 and found.limits[0].startswith("15 of the edges")


def test_unrelated_columns_give_an_empty_graph():
    assert ed.discover(ed.Covariance(np.eye(5), 100, "ABCDE"), "penpc").graph.edges() == []


def test_cancelling_stops_step_one():
    measure, monitor = measure_of(unit_erdos_renyi(400, 0.005, 0).sample(50, 0)), progress.Monitor()
    monitor.cancel()
    with progress.watched_by(monitor), pytest.raises(Cancelled):
        ed.discover(measure, "penpc")


@pytest.mark.parametrize("options", [{"penalty": "ridge"}, {"candidates": "all"}, {"measure": "covariance"}])
def test_other_options_are_refused(options):
    with pytest.raises(ed.InputError):
        ed.discover(erdos_renyi(4, 0.5, 0).sample(100, 0), "penpc", **options)
