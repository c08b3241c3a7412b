"""FCI: PC's skeleton, the Possible-D-SEP stage, then Zhang's rules. With the equivalence rule it is e-FCI."""

import numpy as np

from equidag.errors import InputError, quoted
from equidag.graph.orientation import unshielded_triples
from equidag.independence.measure import Measure
from equidag.independence.rule import Rule
from equidag.knowledge import Knowledge
from equidag.search.colliders import Colliders, judge_triples
from equidag.search.constraints import constraints_of
from equidag.search.discovery import Discovery
from equidag.search.fci_marks import orient_pag
from equidag.search.fci_sets import possible_d_sep, search_pools
from equidag.search.pc import pc_skeleton

MOST_VARIABLES = 2_000


def fci(
    measure: Measure,
    rule: Rule,
    knowledge: Knowledge,
    colliders: Colliders | None,
    max_depth: int | None,
    selection_bias: bool = False,
    budget: int | None = None,
) -> Discovery:
    """`budget` is the most subsets of its Possible-D-SEP that one variable tries, smallest first."""
    size, budget = len(measure.names), measure.vote_budget if budget is None else budget
    if size > MOST_VARIABLES:
        raise InputError(
            f"FCI takes at most {MOST_VARIABLES:,} variables, and there are {size:,}. Leave some out."
        )
    if budget < 1:
        raise InputError(f"budget is {budget}. Choose a number of sets, such as 65536.")
    constraints, colliders = constraints_of(knowledge, measure.names), colliders or "single"

    first = pc_skeleton(measure, rule, knowledge, max_depth)
    triples = unshielded_triples(size, first.edges)
    verdicts, _ = judge_triples(measure, rule, first, constraints, first.edges, triples.nodes, "single")
    pools = possible_d_sep(first, triples, verdicts, constraints)
    skeleton, capped = search_pools(measure, rule, first, pools, constraints, max_depth, budget)

    edges = skeleton.edges
    if constraints.has_arrows:  # an edge that only time order and one forbidden arrow leave may still be ↔
        edges = edges[constraints.may_condition(*edges.T) | constraints.may_condition(*edges.T[::-1])]
    limits: tuple[str, ...] = ()
    if colliders != "single" or not np.array_equal(edges, first.edges):
        triples = unshielded_triples(size, edges)
        verdicts, limits = judge_triples(
            measure, rule, skeleton, constraints, edges, triples.nodes, colliders, or_single=True
        )
    reasons = orient_pag(measure.names, skeleton, constraints, edges, triples.nodes, verdicts, selection_bias)
    if len(capped):
        limits += (_budget_text(measure, capped, budget),)
    graph = reasons.graph.with_baseline(measure.baseline)
    return Discovery(graph, "fci", knowledge, measure, rule, skeleton, reasons, limits)


def _budget_text(measure: Measure, capped: np.ndarray, budget: int) -> str:
    pairs, nodes, tried = (sorted(set(column)) for column in capped.T.tolist())
    names = quoted(sorted(measure.names[node] for node in nodes), 4)
    sizes = f"{tried[0]}" if len(tried) == 1 else f"{tried[0]} to {tried[-1]}"
    return (
        f"FCI's second round of tests (Possible-D-SEP) reached its budget of {budget:,} sets for each of "
        f"{names}, and tried only sets of up to {sizes} variables there. Larger sets might drop up to "
        f"{len(pairs)} more of the edges."
    )
