"""Random DAGs with hidden variables, and brute-force answers about them."""

from functools import lru_cache
from itertools import combinations, product

import numpy as np

import equidag as ed
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.graph.reach import connected, reach


def hidden_dag(seed, size, degree=2.4, hidden=2):
    """A DAG whose observed nodes come first, in causal order, and the names of the hidden ones."""
    rng = np.random.default_rng(seed)
    seen, unseen = [f"X{i}" for i in range(size)], [f"U{i}" for i in range(hidden)]
    arrows = [(a, "-->", b) for a, b in combinations(seen, 2) if rng.random() < degree / (size - 1)]
    arrows += [(u, "-->", str(v)) for u in unseen for v in rng.choice(seen, 2, replace=False)]
    return ed.Graph(seen + unseen, arrows), unseen


def true_tiers(seed, size):
    """Tiers that agree with `hidden_dag`. Some variables are in none."""
    rng = np.random.default_rng(seed)
    tier, placed = np.sort(rng.integers(0, 3, size)), rng.random(size) < 0.85
    return ed.Knowledge([[f"X{i}" for i in range(size) if placed[i] and tier[i] == t] for t in range(3)])


def subsets(items):
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def separations(graph, size):
    seen = (1 << size) - 1
    for given in range(1 << size):
        yield from (connected(graph, 1 << x, given) & seen for x in range(size) if not given >> x & 1)


def mags_of(pag, dag, knowledge):
    """Every ancestral graph that fills in the circles, keeps the tiers, and has the DAG's independences."""
    size = len(pag.names)
    truth = list(separations(dag, size))
    choices = [
        [
            ends
            for ends in ((TAIL, ARROW), (ARROW, TAIL), (ARROW, ARROW))
            if a in (CIRCLE, ends[0]) and b in (CIRCLE, ends[1])
        ]
        for a, b in pag.marks.tolist()
    ]
    for marks in product(*choices):
        mag = ed.Graph.from_arrays(pag.names, pag.pairs, np.array(marks, np.int8).reshape(-1, 2), is_pag=True)
        heads, below = mag.joined([ARROW], range(3)), [reach(1 << a, mag.children) for a in range(size)]
        if any(heads[a] & below[a] for a in range(size)):
            continue
        if any(knowledge.is_earlier(b, a) for i, a in enumerate(pag.names) for b in pag.named(below[i])):
            continue
        if all(a == b for a, b in zip(separations(mag, size), truth, strict=True)):
            yield mag


@lru_cache(maxsize=4096)
def _back_door_graph(dag, names, x, y):
    causal = reach(1 << x, dag.children) & reach(1 << y, dag.parents, 1 << x) & ~(1 << x)
    cut = {(names[x], "-->", first) for first in dag.named(causal)}
    return ed.Graph(names, set(dag.edges()) - cut), reach(causal, dag.children)


def is_valid_in_dag(dag, x, y, given):
    """Shpitser's criterion. The same reading holds in a MAG whose causal paths start with visible edges."""
    graph, forbidden = _back_door_graph(dag, dag.names, x, y)
    return not given & forbidden and not connected(graph, 1 << x, given) >> y & 1


def is_amenable(mag, x, y):
    """By Zhang's definition of a visible edge, path by path."""
    heads, spouses = mag.joined([ARROW], range(3)), mag.joined([ARROW], [ARROW])

    def shown_by(path, child):
        if heads[path[-1]] & ~mag.neighbours[child] & ~(1 << child):
            return True
        onward = spouses[path[-1]] & mag.parents[child]
        return any(
            shown_by([*path, w], child) for w in range(len(heads)) if onward >> w & 1 and w not in path
        )

    firsts = mag.children[x] & reach(1 << y, mag.parents)
    return all(shown_by([x], child) for child in range(len(heads)) if firsts >> child & 1)
