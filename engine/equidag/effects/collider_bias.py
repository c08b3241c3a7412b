"""Covariates that open a non-causal path when added to a valid set, as in M-bias.

The question ranges over sets, paths and DAGs, and has no known polynomial answer. So paths are grown from
the exposure, shortest first, and one is given up as soon as no valid set can spare its non-colliders.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from equidag import progress
from equidag.effects.paths import causal_nodes, forbidden_in, open_walk
from equidag.effects.question import Question
from equidag.graph.extensions import Pdag, Unsettled
from equidag.graph.graph import members
from equidag.graph.reach import reach

STEPS = 4_000  # for each covariate: paths grown, and DAGs tried


def opened_path(dag: Pdag, x: int, y: int, added: int, steps: Iterator[int]) -> list[int]:
    """A non-causal path that is opened by adding a node to some valid set, or []."""
    if next(steps, None) is None:
        raise Unsettled
    forbidden = forbidden_in(dag, x, y)
    upstream = reach(1 << x | 1 << y, dag.parents)
    # Adding an ancestor of either end keeps a set valid, unless it is a mediator.
    above = reach(1 << added, dag.parents)
    openable = above & ~(upstream & ~causal_nodes(dag, x, y)) & ~(1 << x | 1 << y)
    if not any(dag.parents[node].bit_count() > 1 for node in members(openable)):
        return []
    usable = ~forbidden & ~(1 << y | 1 << added)
    # The path so far, the colliders that must be in the set, and whether one relies on the added node.
    queue = deque(([x, first], 0, 0, False) for first in members(dag.neighbours[x] & ~(1 << y)))
    while queue:
        path, held, spared, relies = queue.popleft()
        last, on_path = path[-1], sum(1 << node for node in path)
        onward = dag.neighbours[last] & ~on_path
        colliding = onward & dag.parents[last] if dag.parents[last] >> path[-2] & 1 else 0
        ways = [(onward & ~colliding if last != added else 0, held, spared | 1 << last, relies)]
        if above >> last & 1:
            ways.append((colliding, held, spared, relies or bool(openable >> last & 1)))
        elif usable >> last & 1:
            ways.append((colliding, held | 1 << last, spared, relies))
        for following, held, spared, relies in ways:
            if not following or not (relies or openable & ~on_path):
                continue
            if next(steps, None) is None:
                raise Unsettled
            if open_walk(dag, x, y, (upstream | reach(held, dag.parents)) & usable & ~spared):
                continue
            if relies and following >> y & 1:
                return [*path, y]
            queue += (([*path, node], held, spared, relies) for node in members(following & ~(1 << y)))
    return []


def collider_paths(
    question: Question, nodes: int, examples: Sequence[Pdag]
) -> dict[int, tuple[str | None, list[int]]]:
    """Those of the nodes that are colliders in "all" or "some" DAGs, or unsettled (None), with a path."""
    answers: dict[int, tuple[str | None, list[int]]] = {}
    for node in members(nodes):
        progress.report()
        steps, path, spared = iter(range(STEPS)), [], False
        try:
            for dag in chain(examples, *(graph.dags() for graph in question.classes)):
                found = opened_path(dag, question.x, question.y, node, steps)
                path, spared = path or found, spared or not found
                if path and spared:
                    break
        except Unsettled:
            answers[node] = ("some" if path else None), path
        else:
            if path:
                answers[node] = ("some" if spared else "all"), path
    return answers
