"""What the near-best orderings say about a pair of variables, in words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from equidag.errors import InputError
from equidag.graph.graph import Graph
from equidag.search.discovery import Discovery
from equidag.search.order_score import NearBest

Label = Callable[[str], str]


@dataclass(frozen=True, eq=False)
class OrderReasons:
    graph: Graph  # without the baseline
    near: NearBest
    slack: float

    def explain(self, edge: int, label: Label = str) -> str | None:
        i, j = self.graph.pairs[edge]
        return self.about(i, j, label)

    def about(self, i: int, j: int, label: Label) -> str:
        a, b = label(self.graph.names[i]), label(self.graph.names[j])
        forwards, backwards = self.near.parents[:, j, i], self.near.parents[:, i, j]
        states = {f"{a} → {b}": forwards, f"{b} → {a}": backwards, "no edge": ~(forwards | backwards)}
        # The DAGs are sorted by score, so the first with each state is the best with it.
        first, *others = sorted((int(has.argmax()), state) for state, has in states.items() if has.any())
        if not others:
            between = f" between {a} and {b}" if first[1] == "no edge" else ""
            return f"Every ordering within {self.slack:.3g} BIC points of the best has {first[1]}{between}."
        rivals = " and ".join(
            f"one with {state} fits "
            + (f"only {gap:.2g} BIC points worse" if gap >= 0.01 else "equally well")
            for state, gap in ((state, self.near.excess[at]) for at, state in others)
        )
        drawn = "has no direction" if (forwards | backwards).all() else "is not counted, and not ruled out"
        return f"The best ordering has {first[1]}, but {rivals}. So the edge {drawn}."


def _reasons(found: Discovery) -> OrderReasons:
    if not isinstance(found.reasons, OrderReasons):
        raise InputError('This needs a result of the order search. Use discover(..., search="order").')
    return found.reasons


def order_evidence(found: Discovery, a: str, b: str, label: Label = str) -> str:
    """Why two variables are joined as they are, or not at all."""
    reasons, known = _reasons(found), found.knowledge
    for cause, effect in ((a, b), (b, a)):
        if cause in known.baseline:
            return f"{label(cause)} is in the baseline, so it is assumed to affect every other variable."
        if (cause, effect) in known.required:
            return f"You required {label(cause)} → {label(effect)}, so it was not put to the data."
    if not (known.allows(a, b) or known.allows(b, a)):
        return f"Your knowledge rules out an edge between {label(a)} and {label(b)}."
    return reasons.about(reasons.graph.node(a), reasons.graph.node(b), label)


def unsettled_pairs(found: Discovery) -> list[tuple[str, str]]:
    """Pairs that some near-best DAGs join and others do not. The graph leaves them out."""
    reasons = _reasons(found)
    joined = reasons.near.parents | reasons.near.parents.transpose(0, 2, 1)
    pairs = np.argwhere(np.triu(joined.any(axis=0) & ~joined.all(axis=0)))
    return [(reasons.graph.names[i], reasons.graph.names[j]) for i, j in pairs]


def order_summary(found: Discovery, label: Label = str) -> str:
    """How to read the graph."""
    text = (
        f"The graph has the edges and directions shared by all orderings within {found.slack:.3g} BIC points "
        "of the best."
    )
    pairs = [f"{label(a)} – {label(b)}" for a, b in unsettled_pairs(found)]
    if pairs:
        listed = "; ".join(pairs[:6]) + (f"; and {len(pairs) - 6} more" if len(pairs) > 6 else "")
        text += (
            f" Edges in only some of them are not counted, but roles and effects allow for them: {listed}."
        )
    return text
