"""Covariates that open a non-causal path when added to a valid set, as in M-bias.

The question ranges over sets, paths and DAGs, and reachability alone does not answer it. So paths are
grown from the exposure, and one is given up as soon as no valid set can spare its non-colliders.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, islice

from equidag import progress
from equidag.effects.adjustment import Criterion
from equidag.effects.paths import causal_nodes, forbidden_in, open_walk
from equidag.effects.question import Question
from equidag.graph.extensions import Pdag, Unsettled
from equidag.graph.graph import members
from equidag.graph.reach import reach, step

STEPS, LEAST_STEPS = 24_000, 300  # paths grown and DAGs tried: for all covariates, and at least for each


def _between(graph: Pdag, x: int, y: int) -> int:
    """The nodes inside some path from x to y: those that no single node cuts off from both."""
    ends = 1 << x | 1 << y
    inside = reach(1 << x, graph.neighbours) & reach(1 << y, graph.neighbours)
    for cut in members(inside):
        inside &= reach(ends & ~(1 << cut), graph.neighbours, 1 << cut) | 1 << cut
    return inside & ~ends


def _distances(targets: int, graph: Pdag) -> list[int]:
    distances, reached, depth = [len(graph.parents)] * len(graph.parents), targets, 0
    while targets:
        for node in members(targets):
            distances[node] = depth
        targets = step(targets, graph.neighbours) & ~reached
        reached, depth = reached | targets, depth + 1
    return distances


def opened_path(dag: Pdag, x: int, y: int, added: int, between: int, steps: Iterator[int]) -> list[int]:
    """A non-causal path that is opened by adding a node to some valid set, or []."""
    if next(islice(steps, len(dag.parents) // 6, None), None) is None:  # a large DAG costs several steps
        raise Unsettled
    upstream, above = reach(1 << x | 1 << y, dag.parents), reach(1 << added, dag.parents)
    # Adding an ancestor of either end keeps a set valid, unless it is a mediator.
    candidates = members(above & between & ~(upstream & ~causal_nodes(dag, x, y)))
    on_paths = between | 1 << x | 1 << y
    if not (
        openable := sum(1 << node for node in candidates if (dag.parents[node] & on_paths).bit_count() > 1)
    ):
        return []
    usable = ~forbidden_in(dag, x, y) & ~(1 << y | 1 << added)
    to_openable, to_outcome = _distances(openable, dag), _distances(1 << y, dag)
    # Nearest to its goal first. Each has the colliders that must be in the set, the non-colliders that may
    # not be, and whether it has passed a collider that the added node opens.
    heap = sorted(
        (to_openable[first], [x, first], 0, 0, False) for first in members(dag.neighbours[x] & between)
    )
    while heap:
        _, path, held, spared, has_passed = heappop(heap)
        last, on_path = path[-1], sum(1 << node for node in path)
        onward = dag.neighbours[last] & on_paths & ~on_path
        colliding = onward & dag.parents[last] if dag.parents[last] >> path[-2] & 1 else 0
        ways = [(onward & ~colliding if last != added else 0, held, spared | 1 << last, has_passed)]
        if above >> last & 1:
            ways.append((colliding, held, spared, has_passed or bool(openable >> last & 1)))
        elif usable >> last & 1:
            ways.append((colliding, held | 1 << last, spared, has_passed))
        for following, held, spared, has_passed in ways:
            if not following or not (has_passed or openable & ~on_path):
                continue
            if next(steps, None) is None:
                raise Unsettled
            if open_walk(dag, x, y, (upstream | reach(held, dag.parents)) & usable & ~spared):
                continue
            if has_passed and following >> y & 1:
                return [*path, y]
            for node in members(following & between):
                left = to_outcome[node] if has_passed else to_openable[node] + 2
                heappush(heap, (len(path) + 2 * left, [*path, node], held, spared, has_passed))
    return []


def _may_open(graph: Pdag, x: int, y: int, added: int, between: int) -> bool:
    """Whether any extension could have a collider between x and y at or above the added node."""
    on_paths = between | 1 << x | 1 << y
    return any(
        graph.backward[node] & on_paths & ~(1 << a) & ~graph.firm[node].get(a, 0)
        for node in members(reach(1 << added, graph.backward) & between & ~reach(1 << x, graph.parents))
        for a in members(graph.backward[node] & on_paths)
    )


def collider_paths(
    question: Question, nodes: int, examples: Sequence[Pdag]
) -> dict[int, tuple[str | None, list[int]]]:
    """Those of the nodes that are colliders in "all" or "some" DAGs, or unsettled (None), with a path.

    Where the steps run out after a path was found, the answer is "some".
    """
    x, y, classes = question.x, question.y, question.classes
    between = {id(graph.neighbours): _between(graph, x, y) for graph in classes}  # shared by its extensions
    answers: dict[int, tuple[str | None, list[int]]] = {}
    try:
        criterion = Criterion(question)
        alike = ~criterion.forbidden if criterion.one_dag_decides else 0
    except Unsettled:
        alike = 0
    left = STEPS
    for done, node in enumerate(members(nodes)):
        progress.report()
        if not any(_may_open(graph, x, y, node, between[id(graph.neighbours)]) for graph in classes):
            continue
        allowed = max(left // (nodes.bit_count() - done), LEAST_STEPS)
        steps, is_spared = iter(range(allowed)), False
        path: list[int] = []
        dags = examples[:1] if alike >> node & 1 else chain(examples, *(graph.dags() for graph in classes))
        try:
            for dag in dags:
                found = opened_path(dag, x, y, node, between[id(dag.neighbours)], steps)
                path, is_spared = path or found, is_spared or not found
                if path and is_spared:
                    break
        except Unsettled:
            answers[node] = ("some" if path else None), path
        else:
            if path:
                answers[node] = ("some" if is_spared else "all"), path
        left -= next(steps, allowed)
    return answers
