"""The conditioning sets that PenPC tries for an edge i − j.

A is the union of the neighbours of i and j. C holds those members of A that could be common children or their
descendants: the ones that a path avoiding i and j joins to a common neighbour. The sets are A without D, for
each D ⊆ C (Ha, Sun and Xie 2016).

Given all its other children a hub is almost fixed, so under that rule its true edges look weak. The adaptive
rule therefore treats some neighbours as spare: those on no path between i and j, which no separating set
needs, and if one end still has far more neighbours than the other, that end's own. A spare neighbour is left
out if it is correlated with the far end, as a hub's other children are. Its other parents are not, and stay,
since they only remove noise.
"""

import numpy as np
from numba import njit

from equidag.independence.measure import GIVEN, POOL, TARGET

_OF_I, _OF_J, _BOTH, _COMMON = 1, 2, 3, 4


@njit(cache=True, nogil=True)
def _root(parent: np.ndarray, group: int) -> int:
    while parent[group] != group:
        parent[group] = parent[parent[group]]
        group = parent[group]
    return group


@njit(cache=True, nogil=True)
def edge_sets(
    start: np.ndarray, neighbours: np.ndarray, pairs: np.ndarray, tier: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The `start`, `member` and `role` of a batch with one question for each pair, asked from its first node.

    The last array gives the far end for each spare member, and −1 for the others.
    Node x has the neighbours `neighbours[start[x]:start[x + 1]]`. `tier[x]` is its tier, or −1 if it has
    none; a variable that is later than both ends is never given.
    """
    size, room = len(start) - 1, len(pairs)
    for i, j in pairs:
        room += start[i + 1] - start[i] + start[j + 1] - start[j]
    first = np.zeros(len(pairs) + 1, np.int64)
    member, role = np.empty(room, np.int64), np.empty(room, np.int8)
    group, queue = np.full(size, -1), np.empty(size, np.int64)
    parent, waiting = np.empty(size, np.int64), np.empty(size, np.int64)
    side, holds = np.empty(size, np.int64), np.empty(size, np.int64)
    used, far_end = 0, np.full(room, -1)
    for question in range(len(pairs)):
        i, j = pairs[question, 0], pairs[question, 1]
        count = 0
        for end, flag in ((i, _OF_I), (j, _OF_J)):
            for x in neighbours[start[end] : start[end + 1]]:
                if group[x] >= 0:
                    side[group[x]] = holds[group[x]] = _BOTH | _COMMON
                elif x not in (i, j):
                    group[x], queue[count], parent[count], waiting[count] = count, x, count, 1
                    side[count] = holds[count] = flag
                    count += 1

        # Search outwards from all of A at once, merging groups as they meet. Once only one is still growing
        # nothing more can merge, so most of a large graph is never visited.
        head, tail, growing = 0, count, count
        while growing > 1:
            x = queue[head]
            head += 1
            own = _root(parent, group[x])
            for y in neighbours[start[x] : start[x + 1]]:
                if y in (i, j):
                    continue
                if group[y] < 0:
                    group[y], queue[tail] = own, y
                    tail += 1
                    waiting[own] += 1
                other = _root(parent, group[y])
                if other != own:
                    parent[other] = own
                    waiting[own] += waiting[other]
                    holds[own] |= holds[other]
                    growing -= 1
            waiting[own] -= 1
            growing -= waiting[own] == 0

        last_tier = max(tier[i], tier[j]) if min(tier[i], tier[j]) >= 0 else 1 << 62
        of_i = of_j = 0
        for a in range(count):
            holds[a] = holds[_root(parent, a)]
            if holds[a] & _BOTH == _BOTH and tier[queue[a]] <= last_tier:
                of_i += side[a] & _OF_I > 0
                of_j += side[a] & _OF_J > 0
        needed = _BOTH
        if max(of_i, of_j) >= 2 * min(of_i, of_j) + 4:
            needed = _OF_I if of_i < of_j else _OF_J

        member[used], role[used] = j, TARGET
        used += 1
        for a in range(count):
            if tier[queue[a]] <= last_tier:
                member[used], role[used] = queue[a], GIVEN | POOL if holds[a] & _COMMON else GIVEN
                if holds[a] & _BOTH != _BOTH or not side[a] & needed:
                    far_end[used] = j if side[a] & _OF_I else i
                used += 1
        first[question + 1] = used
        for x in queue[:tail]:
            group[x] = -1
    return first, member[:used], role[:used], far_end[:used]
