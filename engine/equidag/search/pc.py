"""PC-stable, with tiers as in tpc. With the equivalence rule it is e-PC."""

import numpy as np

from equidag.graph.orientation import orient, unshielded_triples
from equidag.graph.orientation_kernel import BACKWARD, FORWARD, NON_COLLIDER, on_cycle
from equidag.independence.measure import Measure
from equidag.independence.rule import Rule
from equidag.knowledge import Knowledge
from equidag.search.colliders import Colliders, judge_triples
from equidag.search.constraints import Constraints, constraints_of
from equidag.search.discovery import Discovery
from equidag.search.skeleton import Skeleton, neighbourhoods, search_skeleton


def pc(
    measure: Measure, rule: Rule, knowledge: Knowledge, colliders: Colliders | None, max_depth: int | None
) -> Discovery:
    skeleton = pc_skeleton(measure, rule, knowledge, max_depth)
    return oriented("pc", measure, rule, knowledge, skeleton, colliders or "majority")


def pc_skeleton(measure: Measure, rule: Rule, knowledge: Knowledge, max_depth: int | None = None) -> Skeleton:
    """Pairs that knowledge rules out are tested too, for their separating sets. See `allowed_edges`."""
    constraints = constraints_of(knowledge, measure.names)
    pairs = constraints.with_required(measure.candidate_pairs(rule))
    start = Skeleton.starting_from(len(measure.names), pairs)
    return search_skeleton(measure, rule, start, neighbourhoods(pairs, constraints), max_depth)


def allowed_edges(
    measure: Measure, skeleton: Skeleton, constraints: Constraints
) -> tuple[np.ndarray, np.ndarray]:
    """The skeleton's edges that the knowledge allows, and the direction that it gives each."""
    edges = skeleton.edges
    if constraints.is_empty:
        return edges, np.zeros(len(edges), np.int8)
    ways = constraints.ways(edges)
    edges, known = edges[ways > 0], ways[ways > 0] % (FORWARD | BACKWARD)
    # Forbidden arrows can force a cycle on the surviving edges. Knowledge wins: the weakest of them goes.
    while constraints.has_arrows and (cyclic := on_cycle(skeleton.size, edges, known)).any():
        tested = np.flatnonzero(cyclic & ~constraints.is_required(*edges.T))
        weakest = min(tested, key=lambda e: measure.association(edges[e, 0], edges[e, 1], ()).score)
        edges, known = np.delete(edges, weakest, axis=0), np.delete(known, weakest)
    return edges, known


def oriented(
    search: str,
    measure: Measure,
    rule: Rule,
    knowledge: Knowledge,
    skeleton: Skeleton,
    colliders: Colliders,
    limits: tuple[str, ...] = (),
) -> Discovery:
    """The result that a skeleton leads to when there are no hidden common causes."""
    constraints = constraints_of(knowledge, measure.names)
    edges, known = allowed_edges(measure, skeleton, constraints)
    triples = unshielded_triples(skeleton.size, edges)
    open_: np.ndarray | slice = slice(None)
    if not constraints.is_empty:  # a triple needs no verdict if knowledge rules a collider out, or settles it
        a, b, c = triples.nodes.T
        open_ = constraints.allows(a, b) & constraints.allows(c, b) & ~known[triples.edges].all(axis=1)
        if (
            constraints.has_arrows
        ):  # as in tpc, nor does one that was shielded until its edge lost both directions
            open_ &= skeleton.is_separated(a, c) | constraints.is_absent(a, c)
    verdicts = np.full(len(triples.nodes), NON_COLLIDER, np.int8)
    verdicts[open_], capped = judge_triples(
        measure, rule, skeleton, constraints, skeleton.edges, triples.nodes[open_], colliders
    )
    assumed = constraints.is_required(*edges.T) if constraints.has_arrows else None
    reasons = orient(measure.names, edges, known, triples, verdicts, assumed)
    graph = reasons.graph.with_baseline(measure.baseline)
    return Discovery(graph, search, knowledge, measure, rule, skeleton, reasons, limits + capped)
