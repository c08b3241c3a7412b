"""What must hold on any data: checked by brute force on seeded random graphs."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import equidag as ed
from equidag.errors import Cancelled
from equidag.graph.orientation import cpdag
from equidag.progress import Monitor, watched_by
from equidag.simulate.generators import dense, erdos_renyi


def arrows(graph):
    return {(a, b) for a, symbol, b in graph.edges() if symbol == "-->"}


def orientations(graph):
    """Every DAG that the graph stands for, from all orderings."""
    skeleton, fixed = graph.skeleton(), arrows(graph)
    free = {(frozenset((graph.names[a], graph.names[c])), graph.names[b]) for a, b, c in graph.free_triples}
    for order in permutations(graph.names):
        dag = {pair for pair in combinations(order, 2) if frozenset(pair) in skeleton}
        if fixed <= dag and colliders(dag, skeleton) <= colliders(fixed, skeleton) | free:
            yield dag


def colliders(dag, skeleton):
    meeting = ((frozenset((a, c)), b) for (a, b), (c, d) in combinations(dag, 2) if b == d)
    return {(ends, middle) for ends, middle in meeting if ends not in skeleton}


def test_cpdag_is_what_all_equivalent_dags_share():
    for seed in range(60):
        dag = erdos_renyi(6, 0.5, seed).dag
        skeleton, wanted = dag.skeleton(), colliders(arrows(dag), dag.skeleton())
        every = (
            {pair for pair in combinations(order, 2) if frozenset(pair) in skeleton}
            for order in permutations(dag.names)
        )
        assert arrows(cpdag(dag)) == set.intersection(
            *(each for each in every if colliders(each, skeleton) == wanted)
        )


def test_oracle_is_d_separation():
    rng = np.random.default_rng(0)
    for _ in range(300):
        dag = erdos_renyi(8, 0.3, rng).dag
        theirs = nx.DiGraph(dag.pairs.tolist())
        theirs.add_nodes_from(range(8))
        x, y, *given = rng.permutation(8)[: rng.integers(2, 7)].tolist()
        found = ed.Oracle(dag).association(x, y, tuple(sorted(given)))
        assert (found.t == 0) == nx.is_d_separator(theirs, x, y, set(given))


def test_oracle_pc_finds_the_cpdag():
    rng = np.random.default_rng(0)
    for trial in range(2000):
        dag = erdos_renyi(rng.integers(3, 9), rng.uniform(0.1, 0.6), rng).dag
        shuffled = ed.Graph(rng.permutation(dag.names).tolist(), dag.edges())
        rule = ["majority", "conservative", "single"][trial % 3]
        assert ed.discover(ed.Oracle(shuffled), colliders=rule).graph == cpdag(dag)


def random_knowledge(rng, names):
    placed = rng.permutation(names).tolist()
    pairs = [tuple(rng.choice(placed, 2, replace=False).tolist()) for _ in range(rng.integers(8))]
    return ed.Knowledge(
        [placed[:2], placed[2:4]],
        required=[(placed[0], placed[-1])],
        forbidden=set(pairs) - {(placed[0], placed[-1])},
    )


@pytest.mark.parametrize("rule", ["majority", "conservative", "single"])
def test_order_and_names_of_columns_do_not_matter(rule):
    rng = np.random.default_rng(1)
    for trial in range(100):
        table = dense(10, 7, rng).sample(300, rng)
        options = {
            "colliders": rule,
            "c": [None, 2][trial % 2],
            "knowledge": random_knowledge(rng, table.columns) if trial % 3 else None,
        }
        first, second = (
            ed.discover(t, **options).graph for t in (table, table[rng.permutation(table.columns)])
        )
        assert first == second
        assert disputes(first) == disputes(second)


def disputes(graph):
    return {
        frozenset((a, b))
        for (a, _, b), disputed in zip(graph.edges(), graph.disputed, strict=True)
        if disputed
    }


def test_a_result_always_stands_for_a_dag_that_keeps_the_knowledge():
    rng, disputed = np.random.default_rng(2), 0
    for trial in range(150):
        table = dense(6, 4, rng).sample(150, rng)
        knowledge = random_knowledge(rng, table.columns) if trial % 2 else ed.Knowledge()
        graph = ed.discover(
            table, c=2.2, knowledge=knowledge, colliders=["single", "majority"][trial % 4 > 1]
        ).graph
        dag = next(orientations(graph))
        assert all(knowledge.allows(*arrow) for arrow in dag)
        assert set(knowledge.required) <= arrows(graph)
        disputed += graph.disputed.any()
    assert disputed > 20


def test_a_search_that_explodes_can_be_cancelled_or_cut_short():
    table = dense(40, 30, 0).sample(2000, 0)

    class CancelsAtDepthFour(Monitor):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if (name, value) == ("depth", 4):
                self.cancel()

    with watched_by(CancelsAtDepthFour()), pytest.raises(Cancelled):
        ed.discover(table, c=1.6)
    found = ed.discover(table, c=1.646, max_depth=2)
    assert "depth limit" in " ".join(found.notes)
    assert "smallest sets" in " ".join(found.notes)
