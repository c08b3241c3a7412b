"""Proves, for most edges, that no subset of a pool can separate them, so that no subset need be tried.

Take the residuals of x and y given a set S, and let a and b be the parts of them that the rest of the pool
explains. Given S and any part of that rest, their covariance lies within |a||b|/2 of the mean of its two
extreme values (none of the rest, and all of it), and their variances only shrink. If that keeps the partial
correlation above the rule's cut-off, the whole family of sets is done with. If not, one member is put in or
left out, and both halves are bounded again. This ends in a proof, or in a set that looks separating, which
the skeleton search then tests. So the screen drops no edge itself, and spares none that an exhaustive
search would drop.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from equidag import progress
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.measure import Measure
from equidag.independence.rule import Rule

MOST_COLUMNS = 128  # in one node's pool
MOST_BRANCHES = 4_000  # for one edge
EDGES_AT_ONCE = 128
_REGULAR = 1e-6  # a smaller pivot leaves too few digits for a proof
_PROVED, _UNSETTLED = -1, -2

kernel = njit(cache=True, nogil=True, error_model="numpy")


class Screened(NamedTuple):
    """The (node, target) pairs that some subset of the node's pool may separate."""

    node: np.ndarray
    target: np.ndarray
    witness: np.ndarray  # a row each, marking a set that looks separating, if one was met


def screen(measure: Measure, rule: Rule, pools: np.ndarray, targets: np.ndarray) -> Screened:
    """Only partial correlation has such a bound. With other measures every target is left."""
    node, target = np.divmod(np.flatnonzero(targets), len(pools))
    left, witness = np.ones(len(node), bool), np.zeros((len(node), len(pools)), bool)
    if isinstance(measure, PartialCorrelation):
        moments = measure.moments
        spare, further = moments.complete - moments.adjusted - 3, moments.others.rows
        cuts = _cuts(rule, measure.margin(rule, 0, 0), spare, further)
        for first in range(0, len(node), EDGES_AT_ONCE):
            progress.report(first / len(node))
            part = slice(first, first + EDGES_AT_ONCE)
            _screen(
                moments.correlation,
                moments.start,
                pools,
                cuts,
                node[part],
                target[part],
                left[part],
                witness[part],
            )
    return Screened(node[left], target[left], witness[left])


@lru_cache(maxsize=256)
def _cuts(rule: Rule, margin: float, spare: int, further: int) -> np.ndarray:
    """For each number of columns given, the largest |r| that can count as independence, whatever the gaps."""
    free = spare - np.arange(MOST_COLUMNS + 1)
    roots = np.sqrt(np.maximum([free, free + further], 1))
    return np.tanh(rule.limit(margin * roots) / roots).max(axis=0).clip(0) + 1e-9


@kernel
def _sweep(matrices: np.ndarray, source: int, target: int, size: int, pivot: int, row: np.ndarray) -> None:
    """Regress everything on the pivot, or undo that if it has been done: its diagonal is then negative."""
    inverse = 1 / matrices[source, pivot, pivot]
    for j in range(size):
        row[j] = matrices[source, pivot, j]
    for i in range(size):
        factor = row[i] * inverse
        for j in range(size):
            matrices[target, i, j] = matrices[source, i, j] - factor * row[j]
    for j in range(size):
        matrices[target, pivot, j] = matrices[target, j, pivot] = row[j] * abs(inverse)
    matrices[target, pivot, pivot] = -inverse


@kernel
def _block(matrices: np.ndarray, at: int, y: int, pivot: int) -> tuple[float, float, float]:
    """The variances and covariance of x, which is column 0, and y; after a sweep, if there is a pivot."""
    xx, yy, xy = matrices[at, 0, 0], matrices[at, y, y], matrices[at, 0, y]
    if not pivot:
        return xx, yy, xy
    a, b, inverse = matrices[at, 0, pivot], matrices[at, y, pivot], 1 / matrices[at, pivot, pivot]
    return xx - a * a * inverse, yy - b * b * inverse, xy - a * b * inverse


@kernel
def _slack(few: tuple[float, float, float], many: tuple[float, float, float], cut: float) -> float:
    """Above 0 if no set between the two is separating."""
    explained = abs((few[0] - many[0]) * (few[1] - many[1]))
    return abs(few[2] + many[2]) - np.sqrt(explained) - 2 * cut * np.sqrt(few[0] * few[1])


@kernel
def _correlation(block: tuple[float, float, float]) -> float:
    return abs(block[2]) / np.sqrt(block[0] * block[1])


@kernel
def _screen(
    correlation: np.ndarray,
    start: np.ndarray,
    pools: np.ndarray,
    cuts: np.ndarray,
    node: np.ndarray,
    target: np.ndarray,
    left: np.ndarray,
    witness: np.ndarray,
) -> None:
    """A category's columns go in and out one by one here, which only adds to the sets that are bounded."""
    room = min(len(correlation), MOST_COLUMNS)
    # Matrix 0 is given nothing, and 1 the whole pool. Each depth of the search then writes one of its own.
    matrices, row = np.empty((room + 3, room, room)), np.empty(room)
    column, owner = np.empty(len(correlation), np.int64), np.empty(len(correlation), np.int64)
    size: Any = np.int64(0)  # not a literal, for which a callee would be compiled a second time
    whole: Any = np.int64(1)
    ready = False
    for entry in range(len(node)):
        x, v = node[entry], target[entry]
        if not entry or x != node[entry - 1]:
            column[0], size = start[x], 1
            for member in range(len(pools)):
                for c in range(start[member], start[member + 1] if pools[x, member] else 0):
                    column[size], owner[size] = c, member
                    size += 1
            ready = size <= room and start[x + 1] - start[x] == 1
            for i in range(size if ready else 0):
                for j in range(size):
                    matrices[0, i, j] = matrices[1, i, j] = correlation[column[i], column[j]]
            for i in range(1, size if ready else 0):
                ready &= matrices[1, i, i] > _REGULAR
                _sweep(matrices, whole, whole, size, i, row)
        for y in range(1, size if ready and start[v + 1] - start[v] == 1 else 0):
            if owner[y] == v:
                found = _bound(matrices, size, y, cuts, row)
                left[entry] = found != _PROVED
                for i in range(1, size if found >= 0 else 0):
                    witness[entry, owner[i]] |= matrices[found, i, i] < 0


@kernel
def _bound(matrices: np.ndarray, size: int, y: int, cuts: np.ndarray, row: np.ndarray) -> int:
    """_PROVED, _UNSETTLED, or the matrix that is given a separating set."""
    count = size - 2
    x: Any = np.int64(0)
    undecided, stack = np.empty(size, np.int64), np.zeros((2 * size, 5), np.int64)
    for k in range(count):
        undecided[k] = k + 1 + (k + 1 >= y)
    # A task: its depth, how many members are in, the matrices given the fewest and the most, and a pivot
    # to put in (above 0) or leave out (below). The first leaves out y itself.
    stack[0, 3], stack[0, 4], top = 1, -y, 1
    for _ in range(MOST_BRANCHES):
        if not top:
            return _PROVED
        top -= 1
        depth, given, few_at, many_at, pivot = (
            stack[top, 0],
            stack[top, 1],
            stack[top, 2],
            stack[top, 3],
            stack[top, 4],
        )
        _sweep(matrices, few_at if pivot > 0 else many_at, depth + 2, size, abs(pivot), row)
        few_at, many_at = (depth + 2, many_at) if pivot > 0 else (few_at, depth + 2)
        few, many, most = (
            _block(matrices, few_at, y, x),
            _block(matrices, many_at, y, x),
            given + count - depth,
        )
        if not min(many[0], many[1]) > _REGULAR:
            return _UNSETTLED
        if _correlation(few) <= cuts[given]:
            return _thin(matrices, few_at, size, y, given, cuts, row)
        if _correlation(many) <= cuts[most]:
            return _thin(matrices, many_at, size, y, most, cuts, row)
        cut = max(cuts[given], cuts[most])
        if depth == count or _slack(few, many, cut) > 0:
            continue
        best, best_in, best_out = depth, -np.inf, -np.inf
        for k in range(depth, count):
            with_it = _slack(_block(matrices, few_at, y, undecided[k]), many, cut)
            without = _slack(few, _block(matrices, many_at, y, undecided[k]), cut)
            if with_it + without > best_in + best_out:
                best, best_in, best_out = k, with_it, without
        pivot = undecided[best]
        undecided[best], undecided[depth] = undecided[depth], pivot
        for turn in range(2):  # the more doubtful half is taken first
            include = (best_in > best_out) == (turn == 0)
            if not (best_in if include else best_out) > 0:
                stack[top, 0], stack[top, 1], stack[top, 2] = depth + 1, given + include, few_at
                stack[top, 3], stack[top, 4] = many_at, pivot if include else -pivot
                top += 1
    return _UNSETTLED


@kernel
def _thin(
    matrices: np.ndarray, at: int, size: int, y: int, given: int, cuts: np.ndarray, row: np.ndarray
) -> int:
    """Takes members out of a separating set, the least needed first, for as long as it stays separating."""
    while given:
        given -= 1
        best, least = 0, cuts[given]
        for i in range(1, size):
            r = _correlation(_block(matrices, at, y, i))
            if matrices[at, i, i] < 0 and r <= least:
                best, least = i, r
        if not best:
            break
        _sweep(matrices, at, len(matrices) - 1, size, best, row)
        at = len(matrices) - 1
    return at
