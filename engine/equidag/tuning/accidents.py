"""Edges that were dropped by accident: effects can cancel given one set, and show clearly given another."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from equidag import progress
from equidag.search.discovery import Discovery
from equidag.tuning.evidence import PairTest, pair_test


@dataclass(frozen=True)
class Accident:
    a: str  # the earlier of the two, if either is
    b: str
    directed: bool  # knowledge allows only a → b
    dropped_by: PairTest
    recheck: PairTest

    def text(self, labels: Mapping[str, str]) -> str:
        a, b = (labels.get(name, name) for name in (self.a, self.b))
        return (
            f"“{a}” and “{b}” lost their edge when one test gave {self.dropped_by.estimate:.3f}. "
            "Given the earlier "
            f"tiers as well, their {self.recheck.measure} is {self.recheck.estimate:.3f} "
            f"(p = {max(self.recheck.p_value, 1e-300):.1g}), so effects may have cancelled."
        )


def accidents(found: Discovery) -> list[Accident]:
    """Dropped pairs that are clearly dependent given all earlier tiers, the clearest first.

    The recheck keeps the pair's separating set, or a mediator within a tier would raise a false alarm.
    """
    measure, rule, skeleton, knowledge = found.measure, found.rule, found.skeleton, found.knowledge
    if measure is None or rule is None or skeleton is None:
        return []
    names, neighbours = measure.names, found.graph.neighbours
    placed = sorted(
        (knowledge.tier_of[name], node) for node, name in enumerate(names) if name in knowledge.tier_of
    )
    dropped = [
        (x, y, tier)
        for (_, x), (tier, y) in combinations(placed, 2)
        if not neighbours[x] >> y & 1
        and (knowledge.allows(names[x], names[y]) or knowledge.allows(names[y], names[x]))
    ]
    flagged = []
    for done, (x, y, tier) in enumerate(dropped):
        progress.report(done / len(dropped), "Rechecking the dropped edges")
        separating = skeleton.separating_set(x, y) or ()
        given = tuple(
            sorted({node for earlier, node in placed if earlier < tier and node != x} | set(separating))
        )
        if given == separating or not measure.association(x, y, given).is_clear(len(dropped)):
            continue
        before, after = pair_test(measure, rule, x, y, separating), pair_test(measure, rule, x, y, given)
        if before and after and not after.separates:
            a, b = (names[x], names[y]) if knowledge.allows(names[x], names[y]) else (names[y], names[x])
            flagged.append(Accident(a, b, not knowledge.allows(b, a), before, after))
    return sorted(flagged, key=lambda accident: accident.recheck.p_value)
