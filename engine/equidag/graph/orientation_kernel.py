"""The jitted part of `orientation.py`. It works on edge lists, so its cost follows the edges."""

from typing import NamedTuple

import numpy as np
from numba import njit

# An edge's direction. FORWARD runs from its smaller node to its larger. They combine as bits.
UNDIRECTED, FORWARD, BACKWARD, DISPUTED = 0, 1, 2, 3
NON_COLLIDER, COLLIDER, AMBIGUOUS = 0, 1, 2
NO_REASON, BY_KNOWLEDGE, BY_COLLIDER, BY_R1, BY_R2, BY_R3, BY_R4, BOTH_WAYS, ON_CYCLE = range(9)

kernel = njit(cache=True, nogil=True)
brief = njit(cache=True)  # too short to be worth handing over the GIL
inlined = njit(inline="always")


class Triples(NamedTuple):
    """Each a − b − c with a and c not adjacent, and a < c."""

    nodes: np.ndarray  # (triples, 3)
    edges: np.ndarray  # (triples, 2) the edges a − b and c − b


@brief
def adjacency(size: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Node i's sorted neighbours, and the edges to them, are at start[i]:start[i + 1]."""
    start = np.zeros(size + 2, np.int64)
    for e in range(len(pairs)):
        start[pairs[e, 0] + 2] += 1
        start[pairs[e, 1] + 2] += 1
    for i in range(2, size + 2):
        start[i] += start[i - 1]
    neighbour, edge = np.empty(2 * len(pairs), np.int64), np.empty(2 * len(pairs), np.int64)
    for e in range(len(pairs)):
        for end in range(2):
            at = start[pairs[e, end] + 1]
            neighbour[at], edge[at] = pairs[e, 1 - end], e
            start[pairs[e, end] + 1] += 1
    return start[:-1], neighbour, edge


@kernel
def _edge_between(start: np.ndarray, neighbour: np.ndarray, edge: np.ndarray, a: int, b: int) -> int:
    low, high = start[a], start[a + 1]
    while low < high:
        middle = (low + high) >> 1
        if neighbour[middle] < b:
            low = middle + 1
        else:
            high = middle
    return edge[low] if low < start[a + 1] and neighbour[low] == b else -1


@inlined
def _way(a: int, b: int) -> int:
    return FORWARD if a < b else BACKWARD


@brief
def unshielded_triples(size: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    start, neighbour, edge = adjacency(size, pairs)
    room = 0
    for b in range(size):
        room += (start[b + 1] - start[b]) * (start[b + 1] - start[b] - 1) // 2
    nodes, edges, count = np.empty((room, 3), np.int64), np.empty((room, 2), np.int64), 0
    beside = np.full(size, -1)
    for a in range(size):
        for i in range(start[a], start[a + 1]):
            beside[neighbour[i]] = a
        for i in range(start[a], start[a + 1]):
            b = neighbour[i]
            for j in range(start[b], start[b + 1]):
                if neighbour[j] > a and beside[neighbour[j]] != a:
                    nodes[count, 0], nodes[count, 1], nodes[count, 2] = a, b, neighbour[j]
                    edges[count, 0], edges[count, 1] = edge[i], edge[j]
                    count += 1
    return nodes[:count], edges[:count]


@kernel
def left_over(
    size: int, pairs: np.ndarray, direction: np.ndarray, triples: np.ndarray, firm: np.ndarray
) -> np.ndarray:
    """Removes nodes that can come last, as Dor and Tarsi do: no child, and inside no firm non-collider.

    Removing one never blocks another, so what is left does not depend on the order.
    """
    left, blocked = np.ones(size, np.bool_), np.zeros(size, np.bool_)
    removed = True
    while removed:
        for e in range(len(pairs)):
            if direction[e] in (FORWARD, BACKWARD) and left[pairs[e, 2 - direction[e]]]:
                blocked[pairs[e, direction[e] - 1]] = True
        for t in range(len(firm)):
            if firm[t] and left[triples[t, 0]] and left[triples[t, 2]]:
                blocked[triples[t, 1]] = True
        removed = False
        for node in range(size):
            removed |= left[node] and not blocked[node]
            left[node] &= blocked[node]
            blocked[node] = False
    return left


@brief
def on_cycle(size: int, pairs: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """A mask of the arrows whose two ends are in one strongly connected component (Kosaraju)."""
    start, neighbour, edge = adjacency(size, pairs)
    finished, component = np.empty(size, np.int64), np.full(size, -1)
    stack, done = np.empty(size, np.int64), 0
    for backwards in (False, True):
        cursor, seen = start.copy(), np.zeros(size, np.bool_)
        for i in range(size):
            root = finished[size - 1 - i] if backwards else i
            stack[0], top = root, -1 if seen[root] else 0
            seen[root] = True
            while top >= 0:
                node = stack[top]
                if cursor[node] == start[node + 1]:
                    top -= 1
                    if backwards:
                        component[node] = root
                    else:
                        finished[done] = node
                        done += 1
                    continue
                other, e = neighbour[cursor[node]], edge[cursor[node]]
                cursor[node] += 1
                if not seen[other] and direction[e] == (
                    _way(other, node) if backwards else _way(node, other)
                ):
                    top += 1
                    stack[top], seen[other] = other, True
    cyclic = np.zeros(len(pairs), np.bool_)
    for e in range(len(pairs)):
        cyclic[e] = direction[e] in (FORWARD, BACKWARD) and component[pairs[e, 0]] == component[pairs[e, 1]]
    return cyclic


@kernel
def orient(
    size: int, pairs: np.ndarray, known: np.ndarray, triples: Triples, verdicts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge's direction and cause, and a mask of the triples that are left free."""
    start, neighbour, edge = adjacency(size, pairs)
    nodes, arms = triples
    direction, wanted = known.copy(), np.zeros(len(pairs), np.int8)
    causes = np.zeros((len(pairs), 3), np.int64)
    has_knowledge = False
    for e in range(len(pairs)):
        if known[e]:
            causes[e, 0], has_knowledge = BY_KNOWLEDGE, True

    def want(e: int, a: int, b: int, rule: int, c: int, d: int) -> None:
        wanted[e] |= _way(a, b)
        causes[e, 0], causes[e, 1], causes[e, 2] = rule, c, d

    # Each rule reads the graph as it was when its turn began. R4 adds nothing without knowledge.
    last_rule = BY_R4 if has_knowledge else BY_R3
    rule, changed = BY_COLLIDER, False
    while True:
        if rule == BY_R2:  # a → c → b, and a − b
            for a in range(size):
                for i in range(start[a], start[a + 1]):
                    b = neighbour[i]
                    for j in range(start[a], start[a + 1] if direction[edge[i]] == UNDIRECTED else 0):
                        c = neighbour[j]
                        if direction[edge[j]] == _way(a, c):
                            cb = _edge_between(start, neighbour, edge, c, b)
                            if cb >= 0 and direction[cb] == _way(c, b):
                                want(edge[i], a, b, rule, c, c)
        for t in range(len(nodes) if rule != BY_R2 else 0):
            if verdicts[t] != (COLLIDER if rule == BY_COLLIDER else NON_COLLIDER):
                continue
            for side in range(2):
                end, middle, far = nodes[t, 2 * side], nodes[t, 1], nodes[t, 2 - 2 * side]
                arm, far_arm = arms[t, side], arms[t, 1 - side]
                if direction[arm] != UNDIRECTED:
                    continue
                if rule == BY_COLLIDER:
                    want(arm, end, middle, rule, far, far)
                elif rule == BY_R1:  # far → middle − end
                    if direction[far_arm] == _way(far, middle):
                        want(arm, middle, end, rule, far, far)
                elif direction[far_arm] == UNDIRECTED:
                    for i in range(start[far], start[far + 1]):  # far → c − middle
                        c = neighbour[i]
                        if direction[edge[i]] != _way(far, c):
                            continue
                        spoke = _edge_between(start, neighbour, edge, middle, c)
                        rim = _edge_between(start, neighbour, edge, end, c)
                        if spoke < 0 or rim < 0 or direction[spoke] != UNDIRECTED:
                            continue
                        if rule == BY_R3 and direction[rim] == _way(end, c):
                            want(spoke, middle, c, rule, end, far)
                        if rule == BY_R4 and direction[rim] == _way(c, end):
                            want(arm, middle, end, rule, c, far)
        for e in range(len(pairs)):
            if wanted[e]:
                direction[e], wanted[e], changed = wanted[e], 0, True
                if direction[e] == DISPUTED:
                    causes[e, 0] = BOTH_WAYS

        if rule == BY_COLLIDER or (rule == last_rule and not changed):
            cyclic, withdrawn = on_cycle(size, pairs, direction), False
            for e in range(len(pairs)):
                if cyclic[e] and not known[e]:
                    direction[e], causes[e, 0], withdrawn = DISPUTED, ON_CYCLE, True
            if rule == last_rule and not withdrawn:
                break
            # Start the rules again, so that nothing rests on an arrow that was withdrawn.
            for e in range(len(pairs)):
                if BY_R1 <= causes[e, 0] <= BY_R4:
                    direction[e], causes[e, 0] = UNDIRECTED, NO_REASON
        rule += 1
        if rule == BY_R1 or rule > last_rule:
            rule, changed = BY_R1, False

    firm, free = np.zeros(len(nodes), np.bool_), np.zeros(len(nodes), np.bool_)
    for t in range(len(nodes)):
        a, b, c = nodes[t, 0], nodes[t, 1], nodes[t, 2]
        from_a, from_c = direction[arms[t, 0]], direction[arms[t, 1]]
        is_collider = from_a == _way(a, b) and from_c == _way(c, b)
        if not (is_collider or from_a == _way(b, a) or from_c == _way(b, c)):
            firm[t], free[t] = verdicts[t] == NON_COLLIDER, verdicts[t] != NON_COLLIDER
    stuck = left_over(size, pairs, direction, nodes, firm)
    for t in range(len(nodes)):
        free[t] |= firm[t] and stuck[nodes[t, 0]] and stuck[nodes[t, 1]] and stuck[nodes[t, 2]]
    return direction, causes, free
