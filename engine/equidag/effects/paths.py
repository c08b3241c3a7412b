"""The paths that decide whether a set is valid for adjustment (Shpitser et al. 2010; Perković et al. 2018).

A set is valid in a DAG if it holds no descendant of a node that lies after the exposure on a causal path,
and blocks every non-causal path.
"""

from itertools import pairwise

from equidag.graph.extensions import Arrow, Need, Pdag
from equidag.graph.graph import members
from equidag.graph.reach import reach, step

Walk = list[tuple[int, bool]]  # the nodes after the exposure, each with whether an arrowhead enters it


def causal_nodes(dag: Pdag, x: int, y: int) -> int:
    """The nodes after x on its directed paths to y."""
    return reach(1 << x, dag.children) & reach(1 << y, dag.parents, 1 << x) & ~(1 << x)


def forbidden_in(dag: Pdag, x: int, y: int) -> int:
    return reach(causal_nodes(dag, x, y), dag.children) | 1 << x


def optimal_in(dag: Pdag, x: int, y: int, barred: int = 0) -> int:
    """The parents of the causal nodes (Henckel et al. 2022). A barred one gives way to its own parents."""
    forbidden = forbidden_in(dag, x, y)
    skipped = reach(causal_nodes(dag, x, y), dag.parents, forbidden | ~barred)
    return step(skipped, dag.parents) & ~forbidden & ~barred


def open_walk(graph: Pdag, x: int, y: int, given: int) -> Walk:
    """A shortest non-causal walk from x to y whose colliders, and no other nodes, are given; or [].

    An undirected edge may be walked as either arrow. In a DAG, if nothing given is forbidden, there is
    such a walk exactly if there is an open non-causal path.
    """
    forward, backward = graph.forward, graph.backward
    # How a node was entered: by a tail, by an arrowhead, or by arrowheads all the way from x.
    tail, head, causal = backward[x], 0, forward[x]
    seen_tail, seen_head, seen_causal = tail | 1 << x, 1 << x, causal | 1 << x
    layers = []
    while not (tail | head) >> y & 1:
        causal &= ~(1 << y)
        if not tail | head | causal:
            return []
        layers.append((tail, head, causal))
        tail, head, causal = (
            step(tail & ~given | (head | causal) & given, backward) & ~seen_tail,
            step((tail | head) & ~given, forward) & ~seen_head,
            step(causal & ~given, forward) & ~seen_causal,
        )
        seen_tail, seen_head, seen_causal = seen_tail | tail, seen_head | head, seen_causal | causal
    node, state = y, 0 if tail >> y & 1 else 1
    walk = [(node, state > 0)]
    for tail, head, causal in reversed(layers):
        sources = [
            (tail & ~given, head & given, causal & given),
            (tail & ~given, head & ~given, 0),
            (0, 0, causal & ~given),
        ][state]
        near = backward[node] if state else forward[node]
        state, node = next(
            (i, next(members(nodes & near))) for i, nodes in enumerate(sources) if nodes & near
        )
        walk.append((node, state > 0))
    return walk[::-1]


def arrows_of(x: int, walk: Walk) -> list[Arrow]:
    return [(a, b) if entered else (b, a) for (a, _), (b, entered) in pairwise([(x, False), *walk])]


def path_of(x: int, walk: Walk) -> list[int]:
    """A walk without its detours."""
    path = [x]
    for node, _ in walk:
        path[path.index(node) if node in path else len(path) :] = [node]
    return path


def blockers(walk: Walk) -> int:
    """The nodes that would close a walk: those that it passes other than as a collider."""
    return sum({1 << node for (node, entered), (_, onward) in pairwise(walk) if onward or not entered})


def stays_open(x: int, y: int, given: int) -> Need:
    """The need that a non-causal walk is open."""

    def need(graph: Pdag) -> list[Arrow] | None:
        walk = open_walk(graph, x, y, given)
        return graph.open_arrows(arrows_of(x, walk)) if walk else None

    return need


def largest_choice(dag: Pdag, x: int, y: int, held: int, allowed: int) -> int | None:
    """A valid set that holds `held` and otherwise only allowed nodes, or None if there is none.

    If any is valid, then so is the one with every allowed ancestor (van der Zander et al. 2019).
    """
    usable = ~forbidden_in(dag, x, y) & ~(1 << y)
    chosen = held | reach(held | 1 << x | 1 << y, dag.parents) & allowed & usable
    return None if held & ~usable or open_walk(dag, x, y, chosen) else chosen
