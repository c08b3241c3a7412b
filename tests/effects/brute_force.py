"""Answers by listing every DAG and every path, with none of the engine's graph code."""

from itertools import combinations, pairwise, permutations, product

import networkx as nx
import numpy as np

import equidag as ed


def arrows(text, names=None):
    """A graph from words such as "C>X X-Y"."""
    edges = [(word[0], "-->" if word[1] == ">" else "---", word[2]) for word in text.split()]
    return ed.Graph(names or sorted({name for a, _, b in edges for name in (a, b)}), edges)


def dags_of(graph):
    edges = graph.edges()
    arrows = [(a, b) for a, kind, b in edges if kind == "-->"]
    loose = [(a, b) for a, kind, b in edges if kind == "---"]
    free = {(frozenset((graph.names[a], graph.names[c])), graph.names[b]) for a, b, c in graph.free_triples}
    dags = []
    for flips in product((1, -1), repeat=len(loose)):
        dag = nx.DiGraph([*arrows, *(edge[::flip] for edge, flip in zip(loose, flips, strict=True))])
        dag.add_nodes_from(graph.names)
        new_colliders = (
            (a, b, c)
            for b in dag
            for a, c in combinations(dag.pred[b], 2)
            if not (dag.has_edge(a, c) or dag.has_edge(c, a) or {(a, b), (c, b)} <= set(arrows))
            and (frozenset((a, c)), b) not in free
        )
        if nx.is_directed_acyclic_graph(dag) and not any(new_colliders):
            dags.append(dag)
    return dags


def random_graph(seed, size=6):
    """A partly directed graph that need not be closed under any rule, and the DAGs that it stands for."""
    rng = np.random.default_rng(seed)
    while True:
        names = [str(name) for name in rng.permutation(list("XYABCDEF"[:size]))]
        density, directed, freedom = rng.uniform(0.35, 0.8), rng.uniform(0.1, 0.9), rng.choice([0, 0.4, 1])
        pairs = [pair for pair in combinations(names, 2) if rng.random() < density]
        graph = ed.Graph(
            sorted(names), [(a, "-->" if rng.random() < directed else "---", b) for a, b in pairs]
        )
        joined = {frozenset(map(graph.node, pair)) for pair in pairs}
        triples = [
            (a, b, c)
            for a, b, c in permutations(range(size), 3)
            if a < c and {a, b} in joined and {b, c} in joined and {a, c} not in joined
        ]
        free = np.array([triple for triple in triples if rng.random() < freedom], np.int64).reshape(-1, 3)
        graph = ed.Graph.from_arrays(graph.names, graph.pairs, graph.marks, free_triples=free)
        if sum(kind == "---" for _, kind, _ in graph.edges()) <= 7 and (dags := dags_of(graph)):
            return graph, dags


def subsets(names):
    return [frozenset(some) for size in range(len(names) + 1) for some in combinations(sorted(names), size)]


class Listing:
    """Everything about the effect of X on Y in one DAG."""

    def __init__(self, dag, x="X", y="Y"):
        self.dag, self.x, self.y = dag, x, y
        self.below = {node: nx.descendants(dag, node) | {node} for node in dag}
        paths = list(nx.all_simple_paths(dag.to_undirected(), x, y))
        self.causal = [path for path in paths if all(dag.has_edge(*edge) for edge in pairwise(path))]
        self.biasing = [path for path in paths if path not in self.causal]
        self.forbidden = {node for path in self.causal for on in path[1:] for node in self.below[on]}
        self.covariates = set(dag) - {x, y}
        self.leaky = {
            given for given in subsets(self.covariates) if any(self.is_open(p, given) for p in self.biasing)
        }
        self.valid = {given for given in subsets(self.covariates - self.forbidden) if given not in self.leaky}

    def is_open(self, path, given):
        return all(
            self.below[b] & given if self.dag.has_edge(a, b) and self.dag.has_edge(c, b) else b not in given
            for a, b, c in zip(path, path[1:], path[2:], strict=False)
        )

    def role(self, node):
        if any(node in path for path in self.causal):
            return "mediator"
        if self.x in self.below[node]:
            around = nx.has_path(self.dag.subgraph(set(self.dag) - {self.x}), node, self.y)
            return "confounder" if around else "instrument"
        if node in self.below[self.x]:
            return "consequence"
        return "predictor" if self.y in self.below[node] else "unrelated"

    def is_collider(self, node):
        return any(given | {node} in self.leaky for given in self.valid)


def share(flags):
    flags = list(flags)
    return "all" if all(flags) else "some" if any(flags) else "none"
