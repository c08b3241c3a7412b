"""What a reader should know about a search, beyond its graph."""

from collections.abc import Iterator

import numpy as np

from equidag.errors import quoted
from equidag.graph.orientation import unshielded_triples
from equidag.search.constraints import Constraints, constraints_of, is_among
from equidag.search.discovery import Discovery

MOST_CHECKS = 300
MOST_EDGES = 2_000
MOST_SHOWN = 3


def notes_on(found: Discovery) -> list[str]:
    notes = [*(found.measure.warnings if found.measure else ()), *found.limits]
    if (skeleton := found.skeleton) is None or found.measure is None:
        return notes
    if skeleton.untestable:
        notes.append(
            f"{skeleton.untestable:,} of {skeleton.tests:,} tests could not be made: there were too few rows "
            "with all their variables, or the variables determined one another. "
            "Such a test never drops an edge."
        )
    if stuck := _beyond_reach(found):
        notes.append(
            f"{stuck:,} of the edges rest on too few rows for any test to show that they are smaller than δ, "
            "so they stay whatever the data say. A larger δ would let them be tested."
        )
    if skeleton.cut_short:
        notes.append("The search stopped at its depth limit. A deeper search might drop more edges.")
    constraints = constraints_of(found.knowledge, found.measure.names)
    if not constraints.is_empty:
        against = [*_ruled_out_edges(found, constraints), *_ruled_out_colliders(found, constraints)]
        notes += [
            f"The data disagree with your knowledge, which was kept: {text}" for text in against[:MOST_SHOWN]
        ]
        if len(against) > MOST_SHOWN:
            notes.append(f"The data disagree with your knowledge in {len(against) - MOST_SHOWN} more places.")
    return notes


def _beyond_reach(found: Discovery) -> int:
    measure, rule = found.measure, found.rule
    if (
        not (measure and rule and found.skeleton and rule.is_equivalence)
        or len(found.skeleton.edges) > MOST_EDGES
    ):
        return 0
    margins = (
        measure.margin(rule, x, y) / measure.association(x, y, ()).s for x, y in found.skeleton.edges.tolist()
    )
    return sum(margin < rule.least_margin for margin in margins)


def _ruled_out_edges(found: Discovery, constraints: Constraints) -> Iterator[str]:
    assert found.skeleton and found.measure
    key, edges = np.array([len(found.graph.names), 1]), found.skeleton.edges
    for pair in edges[~is_among(edges @ key, found.graph.pairs @ key)].tolist():
        names = quoted(found.measure.names[node] for node in pair)
        yield f"no test separated {names}, but the knowledge allows no edge between them."


def _ruled_out_colliders(found: Discovery, constraints: Constraints) -> Iterator[str]:
    """Two variables that look independent, and clearly dependent once an earlier one is adjusted for."""
    skeleton, measure = found.skeleton, found.measure
    assert skeleton and measure
    if found.graph.is_pag:  # hidden causes make such colliders possible
        return
    triples = unshielded_triples(skeleton.size, skeleton.edges).nodes
    a, b, c = triples.T
    suspects = triples[~(constraints.allows(a, b) & constraints.allows(c, b)) & ~skeleton.holds(a, b, c)][
        :MOST_CHECKS
    ]
    for a, b, c in suspects.tolist():
        given = skeleton.separating_set(a, c) or ()
        opened = measure.association(a, c, tuple(sorted((*given, b))))
        if opened.is_clear(len(suspects)):
            ends, middle = quoted((measure.names[a], measure.names[c])), quoted([measure.names[b]])
            yield (
                f"{ends} look unrelated until {middle} is adjusted for, as two causes of it would. If the "
                "knowledge is right, an edge between the two may have been dropped by accident."
            )
