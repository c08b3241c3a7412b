"""IDA for many variables: from one to all others, or from all to one (Maathuis, Kalisch and Bühlmann 2009).

An effect is the exposure's coefficient given a possible set of its parents. It is read from the correlation
matrix, so it is in standard deviations per standard deviation, after the baseline is regressed out.
"""

from collections import defaultdict
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.encode import columns_of
from equidag.errors import InputError
from equidag.graph.extensions import extendable
from equidag.graph.graph import ARROW, Graph, members
from equidag.graph.orientation_kernel import adjacency
from equidag.graph.reach import reach
from equidag.independence.correlation import PartialCorrelation
from equidag.search.discovery import Discovery

MOST_SETS = 512  # for one exposure. With more it gets no estimate, since the smallest could be among the rest


def effects_from(found: Discovery, exposure: str) -> pd.DataFrame:
    """The possible effects of one variable on each other, ranked by the smallest in size."""
    ida = _Ida(found, exposure)
    effects = ida.effects(ida.node, ida.others)
    return ida.ranked(_summary(effects), ida.graph.children)


def effects_on(found: Discovery, outcome: str) -> pd.DataFrame:
    """The possible effects of each variable on one outcome, ranked by the smallest in size."""
    ida, rows = _Ida(found, outcome), [np.zeros((0, 4))]
    for done, node in enumerate(ida.others.tolist()):
        progress.report(done / len(ida.others))
        rows.append(_summary(ida.effects(node, np.array([ida.node]))))
    return ida.ranked(np.concatenate(rows), ida.graph.parents)


def _summary(effects: np.ndarray) -> np.ndarray:
    """For each column: the effect nearest to 0, the lowest, the highest, and their number."""
    nearest = np.take_along_axis(effects, abs(effects).argmin(axis=0)[None], axis=0)[0]  # NaN if any is
    return np.column_stack([nearest, effects.min(0), effects.max(0), np.isfinite(effects).sum(0)])


class _Ida:
    def __init__(self, found: Discovery, name: str) -> None:
        if not isinstance(getattr(found, "measure", None), PartialCorrelation) or found.graph.is_pag:
            raise InputError(
                "Effects for all variables need the result of PenPC or PC with partial correlation."
            )
        assert isinstance(found.measure, PartialCorrelation)
        self.graph, self.moments = found.graph.without_baseline(), found.measure.moments
        self.node, single = self.graph.node(name), np.diff(self.moments.start) == 1
        if not single[self.node]:
            raise InputError(f"“{name}” has unordered categories, so no single effect. Choose another.")
        self.others = np.setdiff1d(np.flatnonzero(single), [self.node])
        self.start, self.neighbour, self.edge = adjacency(len(single), self.graph.pairs)

    @cached_property
    def free_triples(self) -> dict[int, list[list[int]]]:
        by_middle = defaultdict(list)
        for triple in self.graph.free_triples.tolist():
            by_middle[triple[1]].append(triple)
        return by_middle

    def parent_sets(self, node: int) -> list[list[int]]:
        """From the edges among its neighbours alone, so that the cost does not grow with the graph.

        That is exact in a CPDAG. Elsewhere it can admit a set that a distant cycle rules out.
        """
        graph, own = self.graph, slice(self.start[node], self.start[node + 1])
        near, marks = self.neighbour[own], graph.marks[self.edge[own]]
        if (marks == ARROW).any(axis=1).all():
            return [near[marks[np.arange(len(near)), (near < node).astype(int)] == ARROW].tolist()]
        nodes = np.sort(np.append(near, node))
        edges = np.concatenate([self.edge[self.start[x] : self.start[x + 1]] for x in nodes])
        edges, ends = np.unique(edges, return_counts=True)
        edges, inside = edges[ends == 2], set(nodes.tolist())
        free = [triple for x in inside for triple in self.free_triples[x] if inside.issuperset(triple)]
        local = Graph.from_arrays(
            [graph.names[x] for x in nodes],
            nodes.searchsorted(graph.pairs[edges]),
            graph.marks[edges],
            free_triples=nodes.searchsorted(np.array(free, np.int64).reshape(-1, 3)),
        )
        sets = islice(extendable(local).around(int(nodes.searchsorted(node))), MOST_SETS + 1)
        return [nodes[list(members(parents))].tolist() for parents in sets]

    def effects(self, node: int, outcomes: np.ndarray) -> np.ndarray:
        """(parent sets, outcomes). NaN where the parents leave the exposure no variation."""
        sets, moments = self.parent_sets(node), self.moments
        if len(sets) > MOST_SETS:
            return np.full((1, len(outcomes)), np.nan)
        effects, targets = np.full((len(sets), len(outcomes)), np.nan), moments.start[outcomes]
        for row, parents in zip(effects, sets, strict=True):
            columns = columns_of(moments.start, [node, *parents])
            block = moments.correlation[columns[:, None], columns]
            if not np.isfinite(block).all():
                continue
            weights = np.append(1, -np.linalg.lstsq(block[1:, 1:], block[1:, 0])[0])
            if (left := weights @ block[0]) > 1e-8:
                row[:] = weights @ moments.correlation[columns[:, None], targets] / left
            row[(outcomes[:, None] == parents).any(axis=1)] = 0
        return effects

    def ranked(self, summary: np.ndarray, arrows: list[int]) -> pd.DataFrame:
        """`arrows` lead away from the chosen variable in the direction that is asked about."""
        steps = [directed | open_ for directed, open_ in zip(arrows, self.graph.siblings, strict=True)]
        reached = np.isin(self.others, list(members(reach(1 << self.node, steps))))
        table = pd.DataFrame(summary, columns=["smallest", "lowest", "highest", "sets"]).astype({"sets": int})
        table.insert(0, "variable", [self.graph.names[node] for node in self.others])
        return table.assign(path=reached).sort_values("smallest", key=abs, ascending=False, ignore_index=True)
