"""Partial correlations for every subset of a pool, without inverting a matrix for each.

For one node x the subsets are walked depth first. Each step down conditions the residual covariance on one
more member by a single elimination, and at each subset all of x's targets are screened at once against a
cut-off on r². Members that are given from the start are swept in, after which the same elimination takes one
out again. A singular pivot turns into NaN, which reaches every test below it and is counted there.

Local layout: the pool's columns, then the other targets', then x's, then those that are only given.
"""

import numpy as np
from numba import njit

from equidag.independence.measure import GIVEN, POOL, TARGET

SINGULAR = 1e-10
kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always", error_model="numpy")


# Plain tuples, which numba dispatches on several times as fast as named ones.
Sample = tuple[
    np.ndarray, np.ndarray, np.ndarray, int, int
]  # of Moments: correlation, start, observed, complete, adjusted
Limits = tuple[np.ndarray, np.ndarray, float, float]
"""`Rule.limit` on an even grid of √(n − |S| − 3), in which it is linear for df = 1.

A row for each df in use, the row of each df, and the grid's first point and spacing.
"""


@inlined
def _limit(limits: Limits, df: int, root: float) -> float:
    table, row_of_df, first, spacing = limits
    position = (root - first) / spacing
    row, left = row_of_df[df], min(max(int(position), 0), table.shape[1] - 2)
    return table[row, left] + (position - left) * (table[row, left + 1] - table[row, left])


@inlined
def _screen(limits: Limits, fewest: int, most: int) -> float:
    """The largest r² that counts as independence at any n − |S| − 3 in a range. Above 1: look closer."""
    if most < 1:
        return 2.0
    low, high = np.sqrt(max(fewest, 1)), np.sqrt(most)
    largest = max(_limit(limits, 1, low) / low, _limit(limits, 1, high) / high)
    return np.tanh(largest) ** 2 if largest >= 0 else -1.0


@inlined
def _ones(word: np.uint64) -> int:
    # The compiler turns this idiom into one instruction.
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@inlined
def _sweep(residual: np.ndarray, size: int, pivot: int) -> None:
    inverse = 1 / residual[0, pivot, pivot] if residual[0, pivot, pivot] > SINGULAR else np.nan
    for i in range(size):
        if i != pivot:
            factor = residual[0, i, pivot] * inverse
            for j in range(size):
                residual[0, i, j] -= factor * residual[0, pivot, j]
            residual[0, i, pivot] = factor
    for j in range(size):
        residual[0, pivot, j] *= inverse
    residual[0, pivot, pivot] = -inverse


@inlined
def _wilks(
    residual: np.ndarray, variance: np.ndarray, depth: int, x: int, wx: int, y: int, wy: int, work: np.ndarray
) -> float:
    """The share of y's generalised variance that x leaves: 1 − r² for single columns."""
    ratio = 1.0
    for first in (wx, 0):  # y alone, then y after x
        for i in range(first, wx + wy):
            later = x + i if i < wx else y + i - wx
            for j in range(first, i + 1):
                # Only x's rows and those of blocks are up to date, so read above the diagonal.
                rest = (
                    variance[depth, later]
                    if i == j
                    else residual[depth, x + j if j < wx else y + j - wx, later]
                )
                for k in range(first, j):
                    rest -= work[i, k] * work[j, k] * work[k, k]
                work[i, j] = rest
            if not work[i, i] > SINGULAR:
                return np.nan
            if i >= wx:
                ratio = ratio / work[i, i] if first else ratio * work[i, i]
            work[i, i] = 1 / work[i, i]
    return min(ratio, 1.0)


@kernel
def walk(
    sample: Sample,
    limits: Limits,
    batch: tuple[np.ndarray, ...],
    first_question: int,
    end_question: int,
    needed: float,
    smallest: int,
    largest: np.ndarray,
    score: np.ndarray,
    chosen: np.ndarray,
    votes: tuple[np.ndarray, ...],
    stop: np.ndarray,
) -> tuple[int, int]:
    """Tests every choice of `smallest` to `largest[q]` pool members; returns tests made and not possible.

    Fills `votes` if it has room, and otherwise `score` and `chosen`. Below n − |S| − 3 = `needed`, the rule
    drops nothing.
    """
    correlation, start, observed, complete, adjusted = sample
    asked, bounds, member, role = batch
    separating, vote_start, holding = votes
    voting, words = len(separating) > 0, observed.shape[1]

    room, deepest, widest = 0, 0, 1
    for q in range(first_question, end_question):
        size = start[asked[q] + 1] - start[asked[q]]
        widest = max(widest, size)
        for e in range(bounds[q], bounds[q + 1]):
            size += start[member[e] + 1] - start[member[e]]
            widest = max(widest, start[member[e] + 1] - start[member[e]])
        room, deepest = max(room, size), max(deepest, largest[q])
    room = (room + 7) // 4 * 4
    residual, variance = np.empty((deepest + 1, room, room)), np.empty((deepest + 1, room))
    pivot_row, work = np.empty(room), np.empty((2 * widest, 2 * widest))
    screens, live = np.full(room, np.nan), np.empty(room, np.int64)
    entry, node, first = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    column, slot_of, kept = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    path, given_columns = np.empty(deepest + 2, np.int64), np.empty(deepest + 1, np.int64)
    inside, mask = np.empty(room, np.bool_), np.empty((deepest + 1, words), np.uint64)
    is_target = np.empty(room, np.bool_)
    tests = untestable = 0

    for q in range(first_question, end_question):
        # Lay the members out in slots, each with its run of columns.
        slots = size = pool = own = targets = kept_rows = given_columns[0] = 0
        for group in range(4):
            for e in range(bounds[q] - 1, bounds[q + 1]):
                kind = role[e] if e >= bounds[q] else 0
                place = 2 if e < bounds[q] else 0 if kind & POOL else 1 if kind & TARGET else 3 if kind else 4
                if place != group:
                    continue
                v = asked[q] if group == 2 else member[e]
                entry[slots], node[slots], first[slots], inside[slots] = e, v, size, kind & GIVEN > 0
                for c in range(start[v], start[v + 1]):
                    column[size], slot_of[size] = c, slots
                    live[size] = c == start[v] and kind & (TARGET | GIVEN) == TARGET
                    if live[size] and smallest and needed > 0:
                        free = complete - adjusted - 3
                        for w in range(words):
                            free += _ones(observed[asked[q], w] & observed[v, w])
                        live[size] = free >= needed
                    is_target[slots] = live[first[slots]]
                    targets += live[size]
                    given_columns[0] += inside[slots]
                    if group == 2 or (group < 2 and start[v + 1] - start[v] > 1):
                        kept[kept_rows] = size  # rows that a test reads, so every step updates them
                        kept_rows += 1
                    size += 1
                pool += group == 0
                own = slots if group == 2 else own
                slots += 1
        first[slots] = size
        most = min(largest[q], pool)
        if not targets or most < smallest:
            continue
        x, wx = first[own], first[own + 1] - first[own]
        span = (first[own + 1] + 3) // 4 * 4  # padded, so that the loops below have no scalar tail
        for i in range(size):
            variance[0, i] = correlation[column[i], column[i]]
            wide = first[slot_of[i] + 1] - first[slot_of[i]] > 1
            if given_columns[0] or wide or slot_of[i] == own or (most and slot_of[i] < pool):
                for j in range(size):
                    residual[0, i, j] = correlation[column[i], column[j]]
                for j in range(size, span):
                    residual[0, i, j] = 0.0
        for j in range(size, span):
            variance[0, j], live[j] = 1.0, 0
        if given_columns[0]:
            for i in range(size):
                if inside[slot_of[i]]:
                    _sweep(residual, size, i)
            for i in range(size):
                variance[0, i] = residual[0, i, i]

        depth, path[0], arrived = 0, -1, True
        while depth >= 0:
            conditioned = given_columns[depth]
            spare = at_most = complete - adjusted - conditioned - 3  # n − |S| − 3 on the complete rows
            if arrived and words:
                for w in range(words):
                    mask[depth, w] = observed[asked[q], w]
                if given_columns[0]:
                    for s in range(slots):
                        for w in range(words if inside[s] else 0):
                            mask[depth, w] &= observed[node[s], w]
                elif depth:
                    for w in range(words):
                        mask[depth, w] = mask[depth - 1, w] & observed[node[path[depth - 1]], w]
                for w in range(words):
                    at_most += _ones(mask[depth, w])
            # With too few rows to show equivalence here, no larger set can show it either.
            hopeless = arrived and needed > 0 and at_most < needed and depth > 0 and not given_columns[0]
            if arrived and depth >= smallest and not hopeless:
                tests += targets
                if np.isnan(screens[conditioned]):
                    screens[conditioned] = _screen(limits, spare, spare + 64 * words)
                vx = variance[depth, x]
                # With gaps a marginal test is always looked at, so that pairs with no overlap are counted.
                closer = kept_rows > 1 or not vx > SINGULAR or (words > 0 and conditioned == 0)
                bar, hits = screens[conditioned] * vx, 0
                for j in range(span):
                    c, vy = residual[depth, x, j], variance[depth, j]
                    hits += live[j] & ~((c * c > bar * vy) & (vy > SINGULAR))
                for j in range(x if hits or closer else 0):
                    if not live[j]:
                        continue
                    slot = slot_of[j]
                    wy = first[slot + 1] - j
                    c, vy = residual[depth, x, j], variance[depth, j]
                    single, regular = wx * wy == 1, vx > SINGULAR and vy > SINGULAR
                    if single and regular and c * c > bar * vy and (conditioned or not words):
                        continue
                    free = spare
                    for w in range(words):
                        free += _ones(mask[depth, w] & observed[node[slot], w])
                    if 1 <= free < needed:
                        continue
                    e = entry[slot]
                    if single:
                        r2 = c * c / (vx * vy)
                        if not (regular and r2 <= 1 and free >= 1):
                            untestable += 1
                            continue
                        if not voting and r2 * free >= score[e] ** 2:
                            continue  # cannot beat the best set so far
                        # Without gaps the screen was the test itself, and a vote needs no score.
                        z = np.arctanh(np.sqrt(r2)) * np.sqrt(free) if words or not voting else 0.0
                        if words and z > _limit(limits, 1, np.sqrt(free)):
                            continue
                    else:
                        bartlett = free + 2 - (wx + wy + 1) / 2
                        z = np.sqrt(-bartlett * np.log(_wilks(residual, variance, depth, x, wx, j, wy, work)))
                        if np.isnan(z) or free + 2 <= wx + wy:
                            untestable += 1
                            continue
                        rows = pair_rows = free + adjusted + conditioned + 3
                        if needed > 0:  # see PartialCorrelation.separates
                            pair_rows = complete
                            for w in range(words):
                                pair_rows += _ones(observed[asked[q], w] & observed[node[slot], w])
                        noise = wx * wy * (1 - rows / pair_rows)
                        if np.sqrt(z * z + noise) > _limit(limits, wx * wy, np.sqrt(free)):
                            continue
                    if voting:
                        separating[e] += 1
                        for d in range(depth):
                            holding[vote_start[e] + path[d]] += 1
                    elif z < score[e]:
                        score[e] = z
                        for d in range(depth):
                            chosen[e, d] = node[path[d]]

            # Move to the next member at this depth, or back up when none leaves room for a full choice.
            slot = path[depth] + 1
            # Most sets are last members that separate nothing. Those are screened without taking the step.
            while depth + 1 == most and slot < pool and kept_rows == 1 and not (hopeless or given_columns[0]):
                inverse, shared = 1 / variance[depth, slot], residual[depth, x, slot]
                vx, was_live, live[slot] = variance[depth, x] - shared * shared * inverse, live[slot], 0
                bar, hits = screens[conditioned + 1] * vx, 0
                for j in range(span):
                    through = residual[depth, slot, j] * inverse
                    c = residual[depth, x, j] - shared * through
                    vy = variance[depth, j] - residual[depth, slot, j] * through
                    hits += live[j] & ~((c * c > bar * vy) & (vy > SINGULAR))
                live[slot] = was_live
                if hits or not (variance[depth, slot] > SINGULAR and vx > SINGULAR):
                    break
                tests, slot = tests + targets - was_live, slot + 1
            arrived = not hopeless and depth < most and slot < pool - max(smallest - depth - 1, 0)
            if arrived:
                path[depth] = path[depth + 1] = slot
            else:
                depth -= 1
                if depth < 0:
                    break
                if stop[0]:
                    return tests, untestable
                slot = path[depth]
            inside[slot] = not inside[slot]
            if is_target[slot]:
                live[first[slot]] = not arrived
                targets += -1 if arrived else 1
            if not arrived:
                continue

            width, sign = first[slot + 1] - first[slot], 1 if inside[slot] else -1
            given_columns[depth + 1] = given_columns[depth] + sign * width
            later = first[slot + 1]
            later_rows = first[pool] - later if depth + 1 < most else 0
            source = depth
            for pivot in range(first[slot], later):
                value = variance[source, pivot]
                inverse = 1 / value if sign * value > SINGULAR else np.nan
                for j in range(span):
                    pivot_row[j] = residual[source, pivot, j]
                    variance[depth + 1, j] = variance[source, j] - pivot_row[j] * pivot_row[j] * inverse
                for r in range(kept_rows + later_rows):
                    i = kept[r] if r < kept_rows else later + r - kept_rows
                    if r < kept_rows and later <= i < later + later_rows:
                        continue
                    factor = pivot_row[i] * inverse
                    for j in range(span):
                        residual[depth + 1, i, j] = residual[source, i, j] - factor * pivot_row[j]
                source = depth + 1
            depth += 1
    return tests, untestable


@njit(cache=True)  # too short to be worth handing over the GIL
def running_cost(bounds: np.ndarray, role: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Roughly the tests in the questions up to and including each, after a first entry of 0."""
    cost = np.zeros(len(bounds))
    for q in range(len(largest)):
        members, pool, sets = bounds[q + 1] - bounds[q], 0, 1.0
        for e in range(bounds[q], bounds[q + 1]):
            pool += role[e] & POOL
        for k in range(min(largest[q], pool // 2)):
            sets *= (pool - k) / (k + 1)
        cost[q + 1] = cost[q] + members * (members + min(sets, 1e18))
    return cost


@kernel
def correlated_pairs(correlation: np.ndarray, cut: float) -> np.ndarray:
    """The sorted pairs whose correlation is not known to be below the cut in size."""
    size = len(correlation)
    counts = np.zeros(size, np.int64)
    for i in range(size):
        row = correlation[i, i + 1 :]
        for j in range(len(row)):
            counts[i] += not abs(row[j]) < cut
    pairs, found = np.empty((counts.sum(), 2), np.int64), 0
    for i in range(size):
        for j in range(i + 1, size if counts[i] else 0):
            if not abs(correlation[i, j]) < cut:
                pairs[found, 0], pairs[found, 1] = i, j
                found += 1
    return pairs
