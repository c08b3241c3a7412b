"""Near-best orderings by local search, for problems too large for the exact one.

The only move is that of BOSS (Andrews et al. 2023): take one variable out, and put it back elsewhere.
Climbs from several starts find a best ordering. From there the same moves are followed, best first, for as
long as they turn up new parent sets.

Each node keeps the correlation matrix swept on its parents (Goodnight 1979). The gain from adding or
removing any parent can be read from that matrix, and making the change is one more sweep.
"""

from __future__ import annotations

import heapq
import threading
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numba import njit

from equidag import progress
from equidag.search.order_score import TIE, NearBest, Problem

STARTS = 8
KICKS = 40  # further climbs, each from the best ordering so far with a few neighbours displaced
PATIENCE = 2  # passes without a gain that end a climb; moves between equal scores go on meanwhile
LONGEST_QUEUE = 4000  # of moves yet to be followed; a nearly complete graph has millions


class _Ordering(NamedTuple):
    score: float
    order: np.ndarray
    parents: np.ndarray  # [v, u]


class _Slide(NamedTuple):
    """What happens as one node of an ordering moves to each place."""

    origin: _Ordering
    place: int
    change: np.ndarray  # in the score; inf where the knowledge bars the way
    own: np.ndarray  # the node's parents there
    passed: np.ndarray  # the parents of the node now at that place, once it is passed

    def to(self, target: int) -> _Ordering:
        order, parents = self.origin.order.copy(), self.origin.parents.copy()
        v = order[self.place]
        span = slice(min(self.place, target), max(self.place, target) + 1)
        parents[order[span]] = self.passed[span]
        parents[v] = self.own[target]
        others = order[span][order[span] != v]
        order[span] = [v, *others] if target < self.place else [*others, v]
        return _Ordering(self.origin.score + self.change[target], order, parents)


class LocalSearch:
    """The DAGs are found in a fixed sequence, as far as a slack needs. Earlier calls change no answer."""

    def __init__(self, problem: Problem, largest_slack: float, most_dags: int, seed: int) -> None:
        self._problem, self._largest_slack, self._most_dags = problem, largest_slack, most_dags
        self._rng, self._lock, self._serial = np.random.default_rng(seed), threading.Lock(), count()
        size = len(problem.allowed)
        self._swept = np.tile(problem.correlation, (size, 1, 1))
        self._swept_on = np.zeros((size, size), bool)
        climbed: list[_Ordering] = []
        for turn in range(STARTS + KICKS):
            progress.report(0.7 * turn / (STARTS + KICKS), "Searching for the best ordering")
            rank = self._rng.random(size) if turn < STARTS else self._kicked(min(climbed, key=_score))
            climbed.append(self._climb(rank))
        self._best = min(map(_score, climbed))
        self._queue = [(found.score, next(self._serial), found, np.arange(size)) for found in climbed]
        heapq.heapify(self._queue)
        self._found: list[_Ordering] = []
        self._families: set[tuple[int, bytes]] = set()
        self._gaps = np.zeros((size, size), bool)

    def within(self, slack: float) -> NearBest:
        with self._lock:
            best, taken = np.inf, 0
            while taken < self._most_dags and (taken < len(self._found) or self._advance()):
                if self._found[taken].score > best + slack + TIE:
                    break
                best, taken = min(best, self._found[taken].score), taken + 1
        kept = sorted(
            (found for found in self._found[:taken] if found.score <= best + slack + TIE), key=_score
        )
        excess = np.array([found.score - best for found in kept])
        return NearBest(np.array([found.parents for found in kept]), excess, taken < self._most_dags)

    def _slides(self, origin: _Ordering, nodes: Iterable[int], give_up: float) -> list[_Slide]:
        places = np.argsort(origin.order)[list(nodes)]
        moved = _slide(*self._problem, self._swept, self._swept_on, *origin[1:], places, give_up)
        return [_Slide(origin, *parts) for parts in zip(places.tolist(), *moved, strict=True)]

    def _kicked(self, ordering: _Ordering) -> np.ndarray:
        rank = np.argsort(ordering.order) / len(ordering.order)
        v = self._rng.integers(len(rank))
        shaken = ordering.parents[v] | ordering.parents[:, v] | (np.arange(len(rank)) == v)
        rank[shaken] = self._rng.random(shaken.sum())
        return rank

    def _climb(self, rank: np.ndarray) -> _Ordering:
        """A local optimum, from the ordering that follows `rank` as far as the knowledge lets it."""
        problem, size = self._problem, len(rank)
        order, waiting = np.empty(size, np.int64), np.ones(size, bool)
        for place in range(size):
            order[place] = np.where(waiting & ~(problem.before @ waiting), rank, np.inf).argmin()
            waiting[order[place]] = False
        parents = problem.required.copy()
        ordering = _Ordering(
            _refit(*problem[:5], self._swept, self._swept_on, order, parents), order, parents
        )
        idle = 0
        while idle < PATIENCE:
            progress.report()
            score = ordering.score
            for v in self._rng.permutation(size):
                (slide,) = self._slides(ordering, [v], np.inf)
                ties = np.flatnonzero(slide.change <= slide.change.min() + TIE / 100)
                ordering = slide.to(ties[self._rng.integers(len(ties))])
            order, parents = ordering[1:]
            ordering = ordering._replace(
                score=_refit(*problem[:5], self._swept, self._swept_on, order, parents)
            )
            idle = 0 if ordering.score < score - 0.01 else idle + 1
        return ordering

    def _advance(self) -> bool:
        """Find the next DAG with a new parent set or missing edge, and queue the moves from it."""
        while self._queue:
            progress.report(0.7 + 0.3 * len(self._found) / self._most_dags, "Listing the near-best orderings")
            _, _, ordering, changed = heapq.heappop(self._queue)
            if ordering.score < self._best - TIE:  # what worse DAGs showed must be shown again
                self._best, self._families, self._gaps[:] = ordering.score, set(), False
            if not self._is_new(ordering, changed):
                continue
            parents = ordering.parents
            self._found.append(ordering)
            self._families.update(enumerate(map(bytes, parents)))
            self._gaps |= ~(parents | parents.T)
            near = np.union1d(changed, np.nonzero(parents[changed] | parents.T[changed])[1])
            room = self._best + self._largest_slack + TIE - ordering.score
            for slide in self._slides(ordering, near, room + 10 * np.log(self._problem.n)):
                altered = (slide.passed != parents[ordering.order]).any(axis=1)
                for target in np.flatnonzero(altered & (slide.change <= room)).tolist():
                    moved = slide.to(target)
                    if self._is_new(
                        moved, differing := np.flatnonzero((moved.parents != parents).any(axis=1))
                    ):
                        heapq.heappush(
                            self._queue, (round(moved.score, 6), next(self._serial), moved, differing)
                        )
            if len(self._queue) > 2 * LONGEST_QUEUE:
                self._queue = heapq.nsmallest(LONGEST_QUEUE, self._queue)
            return True
        return False

    def _is_new(self, ordering: _Ordering, changed: np.ndarray) -> bool:
        parents = ordering.parents
        return (
            ordering.score < self._best - TIE
            or any((v, bytes(parents[v])) not in self._families for v in changed.tolist())
            or not (self._gaps | parents | parents.T).all()
        )


def _score(ordering: _Ordering) -> float:
    return round(ordering.score, 6)


@njit(cache=True, nogil=True)
def _sweep(matrix: np.ndarray, first: int, end: int) -> None:
    """Regress on these columns, or undo that. Swept columns have a negative diagonal."""
    for k in range(first, end):
        pivot = matrix[k, k]
        for i in range(len(matrix)):
            if i != k:
                factor = matrix[i, k] / pivot
                for j in range(len(matrix)):
                    matrix[i, j] -= factor * matrix[k, j]
        for i in range(len(matrix)):
            matrix[i, k] = matrix[k, i] = matrix[k, i] / abs(pivot)
        matrix[k, k] = -1 / pivot


@njit(cache=True, nogil=True)
def _gain(swept: np.ndarray, start: np.ndarray, n: float, v: int, u: int) -> float:
    """The change in v's score if u becomes its parent, or stops being one."""
    a, b = start[u], start[v]
    wide_u, wide_v = start[u + 1] - a, start[v + 1] - b
    if wide_u == wide_v == 1:
        ratio = 1 - swept[a, b] ** 2 / (swept[a, a] * swept[b, b])
    else:  # Wilks' Λ: the determinant of u's block given v, over that without
        pair = np.empty((wide_u + wide_v, wide_u + wide_v))
        ratio = 1.0
        for lead in (wide_v, 0):
            end = lead + wide_u
            for i in range(end):
                for j in range(i + 1):
                    pair[i, j] = swept[
                        b + i if i < lead else a + i - lead, b + j if j < lead else a + j - lead
                    ]
            for k in range(end):
                if k >= lead:
                    ratio *= pair[k, k] if lead else 1 / pair[k, k]
                for i in range(k + 1, end):
                    for j in range(k + 1, i + 1):
                        pair[i, j] -= pair[i, k] * pair[j, k] / pair[k, k]
    return n * np.log(ratio) + np.sign(swept[a, a]) * wide_u * wide_v * np.log(n)


@njit(cache=True, nogil=True)
def _stepwise(
    swept: np.ndarray, start: np.ndarray, n: float, v: int, parents: np.ndarray, free: np.ndarray, u: int
) -> float:
    """Add or remove parent u (unless it is −1), then the best `free` one for as long as that helps."""
    total = 0.0
    while True:
        if u >= 0:
            total += _gain(swept, start, n, v, u)
            _sweep(swept, start[u], start[u + 1])
            parents[u] = not parents[u]
        best, u = -TIE, -1
        for w in range(len(parents)):
            gain = _gain(swept, start, n, v, w) if free[w] else 0.0
            if gain < best:
                best, u = gain, w
        if u < 0:
            return total


@njit(cache=True, nogil=True)
def _refit(
    correlation: np.ndarray,
    start: np.ndarray,
    n: float,
    allowed: np.ndarray,
    required: np.ndarray,
    swept: np.ndarray,
    swept_on: np.ndarray,
    order: np.ndarray,
    parents: np.ndarray,
) -> float:
    """Improve each node's parents, and score the ordering afresh, which clears rounding errors."""
    total, free, earlier = 0.0, np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_)
    for v in order:
        _copy(correlation, swept[v])
        for u in range(len(order)):
            free[u] = earlier[u] and allowed[v, u] and not required[v, u]
            if parents[v, u]:
                total += _gain(swept[v], start, n, v, u)
                _sweep(swept[v], start[u], start[u + 1])
        total += _stepwise(swept[v], start, n, v, parents[v], free, np.int64(-1))  # type: ignore[arg-type]
        earlier[v] = True
    _copy(parents, swept_on)
    return total


@njit(inline="always")
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    # Slice assignment takes seconds to compile.
    for i in range(len(source)):
        for j in range(len(source)):
            target[i, j] = source[i, j]


@njit(cache=True, nogil=True)
def _slide(
    correlation: np.ndarray,
    start: np.ndarray,
    n: float,
    allowed: np.ndarray,
    required: np.ndarray,
    before: np.ndarray,
    swept: np.ndarray,
    swept_on: np.ndarray,
    order: np.ndarray,
    parents: np.ndarray,
    places: np.ndarray,
    give_up: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of a `_Slide` for each of `places`. A node stops once the score is `give_up` worse."""
    size = len(order)
    for v in range(size):
        for u in range(size):
            if swept_on[v, u] != parents[v, u]:
                _sweep(swept[v], start[u], start[u + 1])
                swept_on[v, u] = parents[v, u]
    change = np.full((len(places), size), np.inf)
    own, passed = np.zeros((len(places), size, size), np.bool_), np.zeros((len(places), size, size), np.bool_)
    mine, theirs = np.empty_like(correlation), np.empty_like(correlation)
    my_free, their_free = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    for k, place in enumerate(places):
        v = order[place]
        change[k, place] = 0.0
        for w in range(size):
            own[k, place, w] = passed[k, place, w] = parents[v, w]
        for step in (-1, 1):
            _copy(swept[v], mine)
            for i, w in enumerate(order):
                my_free[w] = i < place and allowed[v, w] and not required[v, w]
            at, total = place + step, 0.0
            while 0 <= at < size and total <= give_up:
                u = order[at]
                if before[v, u] or before[u, v]:
                    break
                for w in range(size):
                    own[k, at, w], passed[k, at, w] = own[k, at - step, w], parents[u, w]
                # One of the two loses a predecessor, and the other gains one.
                my_free[u] = step > 0 and allowed[v, u]
                if own[k, at, u] or (my_free[u] and _gain(mine, start, n, v, u) < -TIE):
                    total += _stepwise(mine, start, n, v, own[k, at], my_free, u)
                if parents[u, v] or (step < 0 and allowed[u, v] and _gain(swept[u], start, n, u, v) < -TIE):
                    for i, w in enumerate(order):
                        earlier = step < 0 if w == v else i < at
                        their_free[w] = earlier and allowed[u, w] and not required[u, w]
                    _copy(swept[u], theirs)
                    total += _stepwise(theirs, start, n, u, passed[k, at], their_free, v)
                change[k, at] = total
                at += step
    return change, own, passed
