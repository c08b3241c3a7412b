"""IDA for many variables: from one to all others, or from all to one (Maathuis, Kalisch and Bühlmann 2009).

An effect is the exposure's coefficient given a possible set of its parents. It is read from the correlation
matrix, so it is in standard deviations per standard deviation, after the baseline is regressed out.
"""

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.encode import columns_of
from equidag.errors import InputError
from equidag.graph.graph import ARROW, members
from equidag.graph.orientation_kernel import adjacency
from equidag.graph.reach import reach
from equidag.independence.correlation import PartialCorrelation
from equidag.search.constraints import is_among
from equidag.search.discovery import Discovery

MOST_SETS = 4096  # for one exposure; beyond, a sample of this many stands for them
CHUNK = 1024  # outcomes at a time


def effects_from(found: Discovery, exposure: str) -> pd.DataFrame:
    """The possible effects of one variable on each other, ranked by the smallest in size."""
    ida = _Ida(found, exposure)
    return ida.ranked(ida.effects(ida.node, ida.others), ida.graph.children)


def effects_on(found: Discovery, outcome: str) -> pd.DataFrame:
    """The possible effects of each variable on one outcome, ranked by the smallest in size."""
    ida, rows = _Ida(found, outcome), [np.zeros((0, 5))]
    for done, node in enumerate(ida.others.tolist()):
        progress.report(done / len(ida.others))
        rows.append(ida.effects(node, np.array([ida.node])))
    return ida.ranked(np.concatenate(rows), ida.graph.parents)


class _Ida:
    def __init__(self, found: Discovery, name: str) -> None:
        measure = getattr(found, "measure", None)
        if not isinstance(measure, PartialCorrelation) or found.graph.is_pag:
            raise InputError("Ranked effects need the result of PenPC or PC with partial correlation.")
        self.graph = graph = found.graph.without_baseline()
        self.moments, self.size = measure.moments, len(graph.names)
        self.node, self.widths = graph.node(name), np.diff(measure.moments.start)
        if self.widths[self.node] > 1:
            raise InputError(f"“{name}” has unordered categories, so no single effect. Choose another.")
        self.others = np.setdiff1d(np.flatnonzero(self.widths == 1), [self.node])
        self.start, self.neighbour, _ = adjacency(self.size, graph.pairs)
        a, b = graph.pairs.T
        both_ways = np.concatenate([self._key(b, a), self._key(a, b)])
        self.joined, self.arrows = np.sort(both_ways), np.sort(both_ways[graph.marks.T.ravel() == ARROW])
        a, b, c = np.concatenate([graph.free_triples, graph.free_triples[:, ::-1]]).T
        self.free = np.sort(self._key(self._key(b, a), c))

    def _key(self, a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        return np.asarray(a * self.size + b)

    def parent_sets(self, node: int) -> tuple[np.ndarray, np.ndarray, bool]:
        """Its possible parents, a row marking each possible set of them, and whether those are all the sets.

        A set must make no new collider at the node and no cycle with two of its neighbours. That is exact in
        a CPDAG, and unlike `Pdag.around` it costs no more in a large graph. With knowledge or disputed edges
        it can admit a set that a longer cycle rules out.
        """
        near = self.neighbour[self.start[node] : self.start[node + 1]]
        # By strength, so that a sample of the sets does not depend on the order of the columns.
        start = self.moments.start
        near = near[np.argsort(abs(self.moments.correlation[start[node], start[near]]))]
        is_parent = is_among(self._key(near, node), self.arrows)
        is_open = ~is_parent & ~is_among(self._key(node, near), self.arrows)
        sets, settled, complete = is_parent[None], ~is_open, True
        if is_open.any():
            pair = self._key(near[:, None], near)
            causes = is_among(pair, self.arrows)
            clash = ~is_among(pair, self.joined) & ~is_among(node * self.size**2 + pair, self.free)
        for new in np.flatnonzero(is_open):
            as_parent = ~sets[:, clash[new]].any(axis=1) & sets[:, causes[:, new] & settled].all(axis=1)
            as_child = ~sets[:, causes[new]].any(axis=1)
            sets = np.concatenate([sets[as_child], sets[as_parent] | (np.arange(len(near)) == new)])
            settled[new] = True
            if len(sets) > MOST_SETS:  # the first and last, the smallest and largest sets, always stay
                drawn = 1 + np.random.default_rng(new).permutation(len(sets) - 2)[: MOST_SETS - 2]
                sets, complete = sets[np.r_[0, drawn, -1]], False
        possible = sets.any(axis=0)
        return near[possible], sets[:, possible], complete

    def effects(self, node: int, outcomes: np.ndarray) -> np.ndarray:
        """For each outcome: the effect nearest to 0, lowest, highest, how many, and whether that is all."""
        near, sets, complete = self.parent_sets(node)
        start, matrix = self.moments.start, self.moments.correlation
        columns = columns_of(start, [node, *near])
        weights = _residual_weights(matrix[columns[:, None], columns], sets.repeat(self.widths[near], axis=1))
        known = ~np.isnan(weights).any(axis=1)
        weights, sets = weights[known], sets[known]
        summary = np.tile([np.nan, np.nan, np.nan, len(sets), complete and known.all()], (len(outcomes), 1))
        for first in range(0, len(outcomes) if len(sets) else 0, CHUNK):
            some = outcomes[first : first + CHUNK]
            effects = weights @ matrix[columns[:, None], start[some]]
            among, outcome = np.nonzero(near[:, None] == some)
            effects[:, outcome] *= ~sets[:, among]  # exactly 0 where the outcome is a parent
            nearest = effects[abs(effects).argmin(axis=0), np.arange(len(some))]
            summary[first : first + CHUNK, :3] = (
                np.column_stack([nearest, effects.min(0), effects.max(0)]) + 0.0
            )
        return summary

    def ranked(self, summary: np.ndarray, arrows: list[int]) -> pd.DataFrame:
        """`arrows` lead away from the chosen variable in the direction that is asked about."""
        steps = [directed | open_ for directed, open_ in zip(arrows, self.graph.siblings, strict=True)]
        reached = np.isin(self.others, list(members(reach(1 << self.node, steps))))
        table = pd.DataFrame(summary, columns=["smallest", "lowest", "highest", "sets", "complete"])
        table = table.astype({"sets": int, "complete": bool}).assign(path=reached)
        table.insert(0, "variable", [self.graph.names[node] for node in self.others])
        return table.sort_values("smallest", key=abs, ascending=False, ignore_index=True)


def _residual_weights(block: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """For each set, the weights that turn the columns' correlations with any outcome into the effect.

    The exposure is the block's first column. A row is NaN if its set leaves the exposure no variation.
    """
    width = sets.sum(axis=1).max(initial=0)
    at = np.argsort(~sets, axis=1)[:, :width]  # each set's members, padded with others
    used = np.take_along_axis(sets, at, axis=1)
    among = np.where(used[:, :, None] & used[:, None, :], block[1:, 1:][at[:, :, None], at[:, None, :]], 0)
    among[:, np.arange(width), np.arange(width)] = 1 + 1e-12  # so that copied columns can be solved for
    slopes = np.linalg.solve(among, np.where(used, block[0, 1:][at], 0)[:, :, None])[:, :, 0]
    weights = np.zeros((len(sets), len(block)))
    weights[:, 0] = 1
    np.put_along_axis(weights, at + 1, -slopes, axis=1)
    left = weights @ block[0]
    return weights / np.where(left > 1e-8, left, np.nan)[:, None]
