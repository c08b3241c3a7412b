"""Partial correlation: t = atanh r and s = 1/√(n − |S| − 3), or a likelihood ratio for categories."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from equidag import progress
from equidag.data.encode import columns_of
from equidag.errors import InputError
from equidag.independence.correlation_kernel import SINGULAR, Limits, correlated_pairs, running_cost, walk
from equidag.independence.measure import (
    UNTESTABLE,
    Answer,
    Association,
    Batch,
    Measure,
    Votes,
    empty_votes,
)
from equidag.independence.moments import Moments
from equidag.independence.rule import Rule
from equidag.memo import Memo
from equidag.parallel import thread_map

Result = TypeVar("Result")

GRID = 129  # points at which the rule's limit is tabulated for the kernel
PIECE = 4e6  # tests in one task: a few milliseconds, well above the cost of handing it to a thread
MOST_PIECES = 400
_NO_VOTES = (np.zeros(0, np.int64),) * 3
_NO_ANSWER = np.zeros(0), np.zeros((0, 0), np.int64)


def fisher_t(correlation: np.ndarray, wx: int, wy: int, free: int) -> np.ndarray:
    """t from a correlation matrix (or a stack of them) of a conditioning set's columns, then x's, then y's.

    `free` is n − |S| − 3. For blocks, t √free is the root of Bartlett's likelihood-ratio statistic.
    """
    own, failed = wx + wy, np.full(correlation.shape[:-2], np.nan)
    try:
        factor = np.linalg.cholesky(correlation)
    except np.linalg.LinAlgError:
        return failed
    if free < own - 1 or not factor.diagonal(axis1=-2, axis2=-1).min() ** 2 > SINGULAR:
        return failed
    through_x, rest = factor[..., -wy:, -own:-wy], factor[..., -wy:, -wy:]
    if own == 2:
        return np.arcsinh(through_x[..., 0, 0] / rest[..., 0, 0])
    scaled = np.linalg.solve(rest, through_x)
    return np.sqrt((free + 2 - (own + 1) / 2) * np.linalg.slogdet(np.eye(wy) + scaled @ scaled.mT)[1] / free)


class FisherScale(Measure):
    """Measures whose t is atanh r, so that δ is a correlation."""

    label = "partial correlation"

    @staticmethod
    def _estimate(
        correlation: np.ndarray, start: np.ndarray, nodes: list[int], n: int, adjusted: int = 0
    ) -> list[Association]:
        """For each matrix of a stack, the association of the last two nodes given the rest."""
        columns = columns_of(start, nodes)
        wx, wy = (int(start[node + 1] - start[node]) for node in nodes[-2:])
        free = n - adjusted - (len(columns) - wx - wy) - 3
        t = fisher_t(correlation[:, columns[:, None], columns], wx, wy, free)
        return [
            UNTESTABLE if np.isnan(one) else Association(one, free**-0.5, n, wx * wy) for one in t.tolist()
        ]

    def margin(self, rule: Rule, x: int, y: int) -> float:
        if rule.delta is not None and rule.delta >= 1:
            raise InputError(f"δ is {rule.delta:.3g}, but it is a correlation. Choose a value below 1.")
        return math.atanh(rule.delta or 0.0)

    def natural(self, t: float) -> float:
        return math.tanh(t)


class PartialCorrelation(FisherScale):
    """Answers whole batches in one jitted call."""

    vote_budget = 2**16

    def __init__(self, moments: Moments, names: tuple[str, ...], baseline: tuple[str, ...] = ()) -> None:
        self.moments, self.names, self.baseline, self.n = moments, names, baseline, moments.n
        self._memo = Memo()
        self._sample = (
            moments.correlation,
            moments.start,
            *moments.others,
            moments.complete,
            moments.adjusted,
        )
        self._kinds = tuple(sorted(set((moments.start[1:] - moments.start[:-1]).tolist())))
        spare = moments.complete - moments.adjusted - 3  # the range of n − |S| − 3 over all tests follows
        self._free = max(spare - len(moments.correlation), 1), max(spare + moments.others.rows, 2)

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Keeps work that does not depend on the threshold, such as PenPC's first step, along a sweep."""
        return self._memo.get("derived", key, compute)

    def __reduce__(self) -> tuple[Any, ...]:
        return PartialCorrelation, (self.moments, self.names, self.baseline)

    def association(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        moments, nodes = self.moments, [*given, x, y]
        rows = moments.rows_with(nodes)
        return self._estimate(moments.correlation[None], moments.start, nodes, rows, moments.adjusted)[0]

    def separates(self, rule: Rule, x: int, y: int, found: Association) -> bool:
        """EM also learns from rows that lack the conditioning set, so its statistic holds less noise than the
        test's n implies. With many degrees of freedom that would pass for equivalence, so the most that can
        be lacking is put back.
        """
        if rule.is_equivalence and found.df > 1:
            noise = found.df * (1 - found.n / self.moments.rows_with([x, y]))
            found = found._replace(t=math.sqrt(found.score**2 + noise) * found.s)
        return super().separates(rule, x, y, found)

    def candidate_pairs(self, rule: Rule) -> np.ndarray:
        if self._kinds != (1,) or (free := self.moments.complete - self.moments.adjusted - 3) < 1:
            return super().candidate_pairs(rule)
        # With gaps, a pair goes here only if it would go at any n that its test can have.
        cut = min(
            rule.limit(self.margin(rule, 0, 0) * root) / root for root in (free**0.5, self._free[1] ** 0.5)
        )
        return correlated_pairs(self.moments.correlation, math.tanh(cut))

    def separate(self, rule: Rule, batch: Batch, size: int) -> Answer:
        score, chosen = np.empty(len(batch.member)), np.zeros((len(batch.member), size), np.int64)
        largest = np.empty(len(batch.node), np.int64)
        score.fill(np.inf)
        largest.fill(size)
        return Answer(score, chosen, *self._walk(rule, batch, size, largest, score, chosen, _NO_VOTES))

    def vote(self, rule: Rule, batch: Batch, largest: np.ndarray) -> Votes:
        votes = empty_votes(batch)
        self._walk(rule, batch, 0, largest, *_NO_ANSWER, tuple(votes))
        return votes

    def _walk(
        self,
        rule: Rule,
        batch: Batch,
        smallest: int,
        largest: np.ndarray,
        score: np.ndarray,
        chosen: np.ndarray,
        votes: tuple[np.ndarray, ...],
    ) -> tuple[int, int]:
        margin = self.margin(rule, 0, 0)
        limits = _limits(rule, margin, self._kinds, *self._free)
        needed = (rule.least_margin / margin) ** 2 if margin else 0.0
        stop, entries = progress.stop_flag(), tuple(batch)

        def run(piece: tuple[int, int]) -> tuple[int, int]:
            begin, end = piece
            return walk(
                self._sample,
                limits,
                entries,
                begin,
                end,
                needed,
                smallest,
                largest,
                score,
                chosen,
                votes,
                stop,
            )

        cost = running_cost(batch.start, batch.role, largest)
        if (pieces := int(min(cost[-1] / PIECE, MOST_PIECES))) < 2:
            made, failed = run((0, len(largest)))
        else:  # runs of questions of about equal cost
            cuts = np.unique([*cost.searchsorted(cost[-1] * np.arange(pieces) / pieces), len(largest)])
            made, failed = map(sum, zip(*thread_map(run, list(pairwise(cuts.tolist()))), strict=True))
        progress.report()  # a kernel that was told to stop has left its answer unfinished
        return made, failed


@lru_cache(maxsize=256)
def _limits(rule: Rule, margin: float, widths: tuple[int, ...], fewest: int, most: int) -> Limits:
    dfs = sorted({1} | {a * b for a in widths for b in widths})
    points = GRID if len(dfs) > 1 else 2
    spacing = (most**0.5 - fewest**0.5) / (points - 1)
    table = np.array([rule.limit(margin * (fewest**0.5 + spacing * np.arange(points)), df) for df in dfs])
    return table, np.array(dfs).searchsorted(np.arange(dfs[-1] + 1)), fewest**0.5, spacing
