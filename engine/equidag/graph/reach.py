"""Reachability. Sets of nodes are integers, and a step is a list giving each node's successors."""

from collections.abc import Sequence

from equidag.errors import InputError
from equidag.graph.graph import ARROW, TAIL, Graph, members


def step(nodes: int, successors: Sequence[int]) -> int:
    """All successors of a set."""
    reached = 0
    while nodes:
        lowest = nodes & -nodes
        reached |= successors[lowest.bit_length() - 1]
        nodes ^= lowest
    return reached


def reach(start: int, successors: Sequence[int], avoiding: int = 0) -> int:
    """`start` and all that it leads to without entering `avoiding`. With `graph.parents`: ancestors."""
    reached = frontier = start
    while frontier:
        frontier = step(frontier, successors) & ~reached & ~avoiding
        reached |= frontier
    return reached


def connected(graph: Graph, start: int, given: int) -> int:
    """The nodes that are d-connected to `start` given a set, in a DAG (m-connected, with <-> edges).

    A walk is open when its colliders, and only they, are given. So it is enough to remember whether a
    node was entered through an arrowhead.
    """
    spouses = graph.joined([ARROW], [ARROW]) if graph.is_pag else [0] * len(graph.names)
    seen = {TAIL: start, ARROW: 0}
    by_tail, by_arrow = start, 0
    while by_tail or by_arrow:
        upwards = by_tail & ~given | by_arrow & given
        downwards = (by_tail | by_arrow) & ~given
        by_tail = step(upwards, graph.parents) & ~seen[TAIL]
        by_arrow = (step(downwards, graph.children) | step(upwards, spouses)) & ~seen[ARROW]
        seen[TAIL] |= by_tail
        seen[ARROW] |= by_arrow
    return (seen[TAIL] | seen[ARROW]) & ~given


def shortest_path(start: int, ends: int, successors: Sequence[int], avoiding: int = 0) -> list[int]:
    """A shortest path of at least one step from a node to a set, or [] if there is none."""
    layers, seen = [1 << start], avoiding
    while not (len(layers) > 1 and layers[-1] & ends):
        layers.append(step(layers[-1], successors) & ~seen)
        seen |= layers[-1]
        if not layers[-1]:
            return []
    path = [next(members(layers.pop() & ends))]
    for layer in reversed(layers):
        path.append(next(node for node in members(layer) if successors[node] >> path[-1] & 1))
    return path[::-1]


def find_cycle(successors: Sequence[int]) -> list[int]:
    """A directed cycle, with its first node repeated at the end, or [] if there is none."""
    for node, following in enumerate(successors):
        if following and (cycle := shortest_path(node, 1 << node, successors)):
            return cycle
    return []


def refuse_cycle(graph: Graph) -> None:
    if cycle := find_cycle(graph.children):
        arrows = " → ".join(graph.names[node] for node in cycle)
        raise InputError(f"The arrows {arrows} form a cycle. Remove or reverse one of them.")
