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
Sample = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, int, int]
"""Of `Moments`: correlation, start, the three fields of others, complete and adjusted."""
Limits = tuple[np.ndarray, np.ndarray, float, float]
"""`Rule.limit` on an even grid of √(n − |S| − 3), in which it is linear for df = 1.

A row for each df in use, the row of each df, and the grid's first point and spacing.
"""


# The members of one question lie in slots, each with its run of columns. One table holds all that is known of
# them, since numba counts a reference for every array that a helper is given.
ENTRY, NODE, FIRST = 0, 1, 2  # per slot: its entry of the batch, its node and its first column
INSIDE, IS_TARGET = 3, 4  # it is in the conditioning set at present; it is tested whenever it is not
COLUMN, SLOT_OF = 5, 6  # per column: its place in the correlation matrix, and its slot
LIVE = 7  # it is the first column of a target that is not inside
KEPT = 8  # a list of the columns whose rows a test reads, so that every step updates them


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
def _shared_rows(first: np.ndarray, i: int, second: np.ndarray, j: int, power: np.ndarray) -> int:
    rows = 0
    for w in range(len(power)):
        rows += _ones(first[i, w] & second[j, w]) << power[w]
    return rows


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


@inlined
def _extent(start: np.ndarray, batch: tuple[np.ndarray, ...], questions: range) -> tuple[int, int]:
    """The most columns in a question, padded, and in a node."""
    asked, bounds, member, _ = batch
    room, widest = 0, 1
    for q in questions:
        size = start[asked[q] + 1] - start[asked[q]]
        widest = max(widest, size)
        for e in range(bounds[q], bounds[q + 1]):
            size += start[member[e] + 1] - start[member[e]]
            widest = max(widest, start[member[e] + 1] - start[member[e]])
        room = max(room, size)
    return (room + 7) // 4 * 4, widest


@inlined
def _lay_out(
    slots: np.ndarray, sample: Sample, batch: tuple[np.ndarray, ...], q: int, needed: float
) -> tuple[int, int, int, int, int, int]:
    """Fills the slots. Returns how many there are, x's, and the counts of the pool's, the targets, the kept
    rows and the given columns. A target with fewer than `needed` rows to spare is none.
    """
    _, start, bits, power, _, complete, adjusted = sample
    asked, bounds, member, role = batch
    count = size = pool = own = targets = kept_rows = given = 0
    for group in range(4):
        for e in range(bounds[q] - 1, bounds[q + 1]):
            kind = role[e] if e >= bounds[q] else 0
            place = 2 if e < bounds[q] else 0 if kind & POOL else 1 if kind & TARGET else 3 if kind else 4
            if place != group:
                continue
            v = asked[q] if group == 2 else member[e]
            is_target = kind & (TARGET | GIVEN) == TARGET
            if is_target and needed > 0:
                is_target = complete - adjusted - 3 + _shared_rows(bits, asked[q], bits, v, power) >= needed
            slots[ENTRY, count], slots[NODE, count], slots[FIRST, count] = e, v, size
            slots[INSIDE, count], slots[IS_TARGET, count] = kind & GIVEN > 0, is_target
            for c in range(start[v], start[v + 1]):
                slots[COLUMN, size], slots[SLOT_OF, size] = c, count
                slots[LIVE, size] = is_target and c == start[v]
                if group == 2 or (group < 2 and start[v + 1] - start[v] > 1):
                    slots[KEPT, kept_rows] = size
                    kept_rows += 1
                given += kind & GIVEN > 0
                size += 1
            pool, targets = pool + (group == 0), targets + is_target
            own = count if group == 2 else own
            count += 1
    slots[FIRST, count] = size
    return count, own, pool, targets, kept_rows, given


@inlined
def _load(
    residual: np.ndarray,
    variance: np.ndarray,
    correlation: np.ndarray,
    slots: np.ndarray,
    size: int,
    span: int,
    own: int,
    pool: int,
    given: int,
) -> None:
    """Depth 0: the rows that will be read, conditioned on the members that are given from the start."""
    for i in range(size):
        column, slot = slots[COLUMN, i], slots[SLOT_OF, i]
        variance[0, i] = correlation[column, column]
        if given or slot == own or slot < pool or slots[FIRST, slot + 1] - slots[FIRST, slot] > 1:
            for j in range(size):
                residual[0, i, j] = correlation[column, slots[COLUMN, j]]
            for j in range(size, span):
                residual[0, i, j] = 0.0
    for j in range(size, span):
        variance[0, j], slots[LIVE, j] = 1.0, 0
    if given:
        for i in range(size):
            if slots[INSIDE, slots[SLOT_OF, i]]:
                _sweep(residual, size, i)
        for i in range(size):
            variance[0, i] = residual[0, i, i]


@inlined
def _unclear(
    residual: np.ndarray, variance: np.ndarray, live: np.ndarray, depth: int, x: int, span: int, cut: float
) -> int:
    """How many targets are not plainly above the cut-off on r²."""
    bar, hits = cut * variance[depth, x], 0
    for j in range(span):
        c, vy = residual[depth, x, j], variance[depth, j]
        hits += live[j] & ~((c * c > bar * vy) & (vy > SINGULAR))
    return hits


@inlined
def _unclear_after(
    residual: np.ndarray,
    variance: np.ndarray,
    live: np.ndarray,
    depth: int,
    x: int,
    span: int,
    cut: float,
    pivot: int,
) -> int:
    """The same once one more column is given, without taking that step."""
    inverse, shared = 1 / variance[depth, pivot], residual[depth, x, pivot]
    vx, was_live, live[pivot] = variance[depth, x] - shared * shared * inverse, live[pivot], 0
    bar, hits = cut * vx, 0
    for j in range(span):
        through = residual[depth, pivot, j] * inverse
        c = residual[depth, x, j] - shared * through
        vy = variance[depth, j] - residual[depth, pivot, j] * through
        hits += live[j] & ~((c * c > bar * vy) & (vy > SINGULAR))
    live[pivot] = was_live
    return hits + (not (variance[depth, pivot] > SINGULAR and vx > SINGULAR))


@inlined
def _step_down(
    residual: np.ndarray,
    variance: np.ndarray,
    pivot_row: np.ndarray,
    slots: np.ndarray,
    depth: int,
    slot: int,
    span: int,
    kept_rows: int,
    later_rows: int,
) -> None:
    """Writes the next depth, with a member put in or taken out: the kept rows, and the next `later_rows`."""
    source, later, sign = depth, slots[FIRST, slot + 1], 1 if slots[INSIDE, slot] else -1
    for pivot in range(slots[FIRST, slot], later):
        value = variance[source, pivot]
        inverse = 1 / value if sign * value > SINGULAR else np.nan
        for j in range(span):
            pivot_row[j] = residual[source, pivot, j]
            variance[depth + 1, j] = variance[source, j] - pivot_row[j] * pivot_row[j] * inverse
        for r in range(kept_rows + later_rows):
            i = slots[KEPT, r] if r < kept_rows else later + r - kept_rows
            if r < kept_rows and later <= i < later + later_rows:
                continue
            factor = pivot_row[i] * inverse
            for j in range(span):
                residual[depth + 1, i, j] = residual[source, i, j] - factor * pivot_row[j]
        source = depth + 1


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
    correlation, start, bits, power, other_rows, complete, adjusted = sample
    separating, vote_start, holding = votes
    voting, words, questions = len(separating) > 0, len(power), range(first_question, end_question)

    (room, widest), deepest = _extent(start, batch, questions), 0
    for q in questions:
        deepest = max(deepest, largest[q])
    residual, variance = np.empty((deepest + 1, room, room)), np.empty((deepest + 1, room))
    pivot_row, work, screens = np.empty(room), np.empty((2 * widest, 2 * widest)), np.full(room, np.nan)
    path, given_columns = np.empty(deepest + 2, np.int64), np.empty(deepest + 1, np.int64)
    mask, slots = np.empty((deepest + 1, words), np.uint64), np.empty((KEPT + 1, room), np.int64)
    node, first, inside, live = slots[NODE], slots[FIRST], slots[INSIDE], slots[LIVE]
    tests = untestable = 0

    for q in questions:
        count, own, pool, targets, kept_rows, given = _lay_out(
            slots, sample, batch, q, needed * (smallest > 0)
        )
        most = min(largest[q], pool)
        if not targets or most < smallest:
            continue
        x, wx = first[own], first[own + 1] - first[own]
        span = (first[own + 1] + 3) // 4 * 4  # padded, so that the loops over a row have no scalar tail
        _load(residual, variance, correlation, slots, first[count], span, own, pool if most else 0, given)

        depth, path[0], given_columns[0], arrived = 0, -1, given, True
        while depth >= 0:
            conditioned = given_columns[depth]
            spare = at_most = complete - adjusted - conditioned - 3  # n − |S| − 3 on the complete rows
            if arrived and words:  # the other rows that have x and the conditioning set
                if depth and not given:
                    for w in range(words):
                        mask[depth, w] = mask[depth - 1, w] & bits[node[path[depth - 1]], w]
                else:
                    for w in range(words):
                        mask[depth, w] = bits[node[own], w]
                    for s in range(count):
                        for w in range(words if inside[s] else 0):
                            mask[depth, w] &= bits[node[s], w]
                at_most += _shared_rows(mask, depth, mask, depth, power)
            # With too few rows to show equivalence here, no larger set can show it either.
            hopeless = arrived and needed > 0 and at_most < needed and depth > 0 and not given
            if arrived and depth >= smallest and not hopeless:
                tests += targets
                if np.isnan(screens[conditioned]):
                    screens[conditioned] = _screen(limits, spare, spare + other_rows)
                vx, cut = variance[depth, x], screens[conditioned]
                # With gaps a marginal test is always looked at, so that pairs with no overlap are counted.
                closer = kept_rows > 1 or not vx > SINGULAR or (words > 0 and conditioned == 0)
                for j in range(x if closer or _unclear(residual, variance, live, depth, x, span, cut) else 0):
                    if not live[j]:
                        continue
                    slot = slots[SLOT_OF, j]
                    e, wy = slots[ENTRY, slot], first[slot + 1] - j
                    c, vy = residual[depth, x, j], variance[depth, j]
                    single, regular = wx * wy == 1, vx > SINGULAR and vy > SINGULAR
                    if single and regular and c * c > cut * vx * vy and (conditioned or not words):
                        continue
                    free = spare + _shared_rows(mask, depth, bits, node[slot], power)
                    if 1 <= free < needed:
                        continue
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
                        left = _wilks(residual, variance, depth, x, wx, j, wy, work)
                        if np.isnan(left) or free + 2 <= wx + wy:
                            untestable += 1
                            continue
                        limit = _limit(limits, wx * wy, np.sqrt(free))
                        if bartlett * (1 - left) > limit * limit:  # 1 − Λ ≤ −log Λ
                            continue
                        z, noise = np.sqrt(-bartlett * np.log(left)), 0.0
                        if words and needed > 0:  # see PartialCorrelation.separates
                            rows = free - spare + complete
                            pair_rows = complete + _shared_rows(bits, node[own], bits, node[slot], power)
                            noise = wx * wy * (1 - rows / pair_rows)
                        if np.sqrt(z * z + noise) > limit:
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
            # Most sets are last members that separate nothing, and need no step.
            while depth + 1 == most and slot < pool and kept_rows == 1 and not (hopeless or given):
                if _unclear_after(residual, variance, live, depth, x, span, screens[conditioned + 1], slot):
                    break
                tests, slot = tests + targets - live[slot], slot + 1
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
            if slots[IS_TARGET, slot]:
                live[first[slot]] = not arrived
                targets += -1 if arrived else 1
            if arrived:
                width = first[slot + 1] - first[slot]
                given_columns[depth + 1] = given_columns[depth] + (width if inside[slot] else -width)
                later_rows = first[pool] - first[slot + 1] if depth + 1 < most else 0
                _step_down(residual, variance, pivot_row, slots, depth, slot, span, kept_rows, later_rows)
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
