"""Why a pair is joined or not, and why its edge points as it does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from equidag.errors import InputError, quoted
from equidag.independence.measure import Measure
from equidag.independence.rule import Rule, critical_score
from equidag.search.discovery import Discovery
from equidag.search.skeleton import closest_set


@dataclass(frozen=True)
class PairTest:
    """One test, on the scale that δ is given in. With categories, the estimate is a size without a sign."""

    given: tuple[str, ...]  # besides the baseline
    n: int
    estimate: float
    low: float  # the interval that the rule looks at; NaN for unordered categories
    high: float
    level: float  # that interval's coverage
    margin: float | None  # δ, or None under the significance rule
    p_value: float  # of no association
    df: int
    separates: bool
    measure: str

    def text(self, labels: Mapping[str, str]) -> str:
        given = (
            "adjusted for " + quoted(labels.get(name, name) for name in self.given)
            if self.given
            else "with no other variable held fixed"
        )
        if self.df > 1:
            detail = f"over {self.df} contrasts between categories"
        else:
            detail = f"{self.level * 100:.3g}% interval {self.low:.3f} to {self.high:.3f}"
        p = f"p = {self.p_value:.2g}" if self.p_value >= 1e-16 else "p < 1e-16"
        return f"{given}, the {self.measure} is {self.estimate:.3f} ({detail}; {p}; n = {self.n:,})"


@dataclass(frozen=True)
class Evidence:
    a: str
    b: str
    joined: bool
    test: PairTest | None  # the one that dropped the edge, or that came closest to doing so
    presence: str  # why the edge is there or not
    direction: str  # why it points as it does; empty without an edge


def pair_test(measure: Measure, rule: Rule, x: int, y: int, given: tuple[int, ...]) -> PairTest | None:
    """None if the test cannot be made."""
    found = measure.association(x, y, given)
    if np.isnan(found.t):
        return None
    # Two one-sided tests at level α look at the 1 − 2α interval.
    error = min(2 * rule.alpha, 1.0) if rule.is_equivalence else rule.alpha
    half = critical_score(error) * found.s if found.df == 1 else np.nan
    estimate, low, high = map(measure.natural, (found.t, found.t - half, found.t + half))
    return PairTest(
        tuple(measure.names[node] for node in given),
        found.n,
        estimate,
        low,
        high,
        level=1 - error,
        margin=measure.natural(measure.margin(rule, x, y)) if rule.is_equivalence else None,
        p_value=found.p_value,
        df=found.df,
        separates=measure.separates(rule, x, y, found),
        measure=measure.label,
    )


def evidence(found: Discovery, a: str, b: str, labels: Mapping[str, str] | None = None) -> Evidence:
    """The evidence for any pair. Sentences use `labels` in place of names."""
    graph, labels = found.graph, labels or {}
    x, y = graph.node(a), graph.node(b)
    if x == y:
        raise InputError("Choose two different variables.")

    def label(name: str) -> str:
        return f"“{labels.get(name, name)}”"

    joined = bool(graph.neighbours[x] >> y & 1)
    if a in graph.baseline or b in graph.baseline:
        return Evidence(
            a, b, joined, None, "Baseline variables are adjusted for throughout, and never tested.", ""
        )
    if found.search == "order":
        from equidag.search.order_evidence import order_evidence

        return Evidence(a, b, joined, None, order_evidence(found, a, b, label), "")
    if found.skeleton is None or found.measure is None or found.rule is None:
        return Evidence(a, b, joined, None, "This graph was given, and not learned from the data.", "")
    if {(a, b), (b, a)} & set(found.knowledge.required):
        return Evidence(a, b, True, None, "You required this arrow, so it is assumed and was not tested.", "")

    separating = found.skeleton.separating_set(x, y)
    given = closest_set(found.measure, found.rule, found.skeleton, x, y) if separating is None else separating
    test = pair_test(found.measure, found.rule, x, y, given)
    presence = _presence(test, joined, separating is not None, labels)
    return Evidence(a, b, joined, test, presence, _direction(found, a, b, label) if joined else "")


def _presence(test: PairTest | None, joined: bool, separated: bool, labels: Mapping[str, str]) -> str:
    if test is None:
        return "No test could be made for this pair." + " The edge stays." * joined
    shown = test.text(labels)
    if joined:
        verdict = (
            "showed it to be smaller than δ" if test.margin else "found it compatible with no association"
        )
        return f"The edge stays because no test {verdict}. The closest call: {shown}."
    if not separated:
        return f"Your knowledge rules this edge out, though no test dropped it. The closest call: {shown}."
    if not test.separates:  # PenPC's first step chooses by penalised regression, not by this test
        return f"The edge was never a candidate. For comparison: {shown}."
    if test.margin:
        return f"The edge was dropped because, {shown}, which is shown to be within ±{test.margin:.3g}."
    return (
        f"The edge was dropped because, {shown}, which is not significant. That does not show it to be small."
    )


def _direction(found: Discovery, a: str, b: str, label: Callable[[str], str]) -> str:
    inner = found.graph.without_baseline()
    edge = int((inner.pairs == sorted((inner.index[a], inner.index[b]))).all(axis=1).argmax())
    if found.reasons and (reason := found.reasons.explain(edge, label)):
        return reason
    if not found.knowledge.allows(a, b):
        a, b = b, a
    if found.knowledge.is_earlier(a, b):
        return f"Its direction follows from your knowledge: {label(a)} comes before {label(b)}."
    return f"Its direction follows from your knowledge, which rules out {label(b)} → {label(a)}."
