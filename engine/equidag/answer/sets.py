"""Valid sets in words: whether there are any, and a verdict on the user's own."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal

from equidag.answer.advice import Advice, Path
from equidag.answer.reasons import Reason
from equidag.effects.adjustment import Criterion, SetGrower, in_order
from equidag.effects.pag import PagCriterion, pag_possible_sets, pag_verdict
from equidag.effects.paths import causal_nodes, forbidden_in, open_walk, path_of
from equidag.graph.extensions import Pdag
from equidag.graph.graph import members
from equidag.graph.reach import reach, shortest_path

Which = Literal["minimal", "optimal", "all"]


@dataclass(frozen=True)
class Verdict:
    """`status` is "some" for a set that is valid in only some of the possible graphs."""

    status: Literal["valid", "some", "invalid", "not approved"]
    text: str
    paths: tuple[Path, ...] = ()


class ValidSets:
    """On a discovered graph, no set that holds a variable from after the exposure is offered or approved."""

    def __init__(self, advice: Advice) -> None:
        self.advice, self.graph, self.x, self.y = advice, advice.graph, advice.x, advice.y
        self.barred = {*advice.unmeasured, *advice.barred}

    @cached_property
    def criterion(self) -> Criterion:
        return Criterion(self.advice.ida.question, self.advice.ida.barred)

    def listing(self, which: Which, most: int = 4096) -> tuple[list[tuple[str, ...]], bool]:
        """Sets that are valid in every possible graph, and whether that is all of them."""
        grower: SetGrower
        if self.graph.is_pag:
            grower = PagCriterion(self.graph, self.advice.exposure, self.advice.outcome)
            grower.allowed &= ~self.graph.node_set(self.barred)
        else:
            grower = self.criterion
        if which == "optimal":
            sets = [] if (best := grower.optimal_set()) is None or best & ~grower.allowed else [best]
        else:
            sets = (
                grower.minimal_sets() if which == "minimal" else list(islice(grower.valid_sets(), most + 1))
            )
        return in_order(self.graph, sets[:most]), len(sets) <= most

    def summary(self) -> str:
        """Keeps apart "no adjustment is needed", "no single set" and "not identified"."""
        advice = self.advice
        if self.graph.is_pag:
            found = pag_possible_sets(self.graph, advice.exposure, advice.outcome, advice.labels)
            return found.reason if found.identified else f"The effect is not identified. {found.reason}"
        if self.criterion.is_valid(0):
            return "In this graph no adjustment is needed: no biasing path is open."
        if self.criterion.any_set() is not None:
            return (
                "In this graph adjustment is needed, and at least one set is valid in every possible graph."
            )
        if advice.adjusted is None:
            hidden = advice.named(advice.unmeasured, 4)
            return f"The effect is not identified: closing a biasing path takes the unmeasured {hidden}."
        if advice.adjusted[0] >> self.y & 1:
            return "In this graph the outcome affects the exposure, so there is no effect to adjust for."
        return (
            "No single set is valid in every possible graph. Each possible graph has its own, so the answer "
            "is a range."
        )

    def verdict(self, names: Collection[str]) -> Verdict:
        advice, graph = self.advice, self.graph
        if hidden := [name for name in advice.unmeasured if name in names]:
            return Verdict("invalid", f"{advice.named(hidden)} is not measured, so cannot be adjusted for.")
        if absent := [name for name in names if name not in graph.index]:
            return Verdict(
                "not approved", f"This graph does not have {advice.named(absent)}, so it cannot judge."
            )
        if graph.is_pag:
            found = pag_verdict(graph, advice.exposure, advice.outcome, names, advice.labels)
            paths = (found.path,) if found.path else ()
            verdict = Verdict("valid" if found.valid else "invalid", found.reason, paths)
        else:
            verdict = self._graphical(graph.node_set(names))
        late = [name for name in graph.names if name in names and name in self.barred]
        if not late:
            return verdict
        timing = f"{advice.named(late)} {'comes' if len(late) == 1 else 'come'} after the exposure."
        if verdict.status == "invalid":
            return Verdict("invalid", f"{timing} {verdict.text}", verdict.paths)
        return Verdict("not approved", f"{timing} {self._rests_on(late) or verdict.text}", verdict.paths)

    def _rests_on(self, late: list[str]) -> str:
        advice, near = self.advice, self.graph.neighbours
        missing = [
            " → ".join(advice.labels[name] for name in edge)
            for name in late
            for edge in ((advice.exposure, name), (name, advice.outcome))
            if not near[self.graph.node(edge[0])] >> self.graph.node(edge[1]) & 1
        ]
        if not missing:
            return ""
        return (
            f"The set could pass only because the graph lacks the edge{'s' * (len(missing) > 1)} "
            f"{advice.named(missing)}. A search can drop a real edge by accident, and the set would then "
            "block part of the effect or add bias."
        )

    def _graphical(self, given: int) -> Verdict:
        criterion, advice = self.criterion, self.advice
        if forbidden := given & criterion.forbidden:
            mediators = forbidden & advice.role_sets["mediator"][1]
            reason = self._forbidden(next(members(mediators or forbidden)))
        elif criterion.left_open(given):
            dag = next(dag for dag in criterion.dags if open_walk(dag, self.x, self.y, given))
            reason = self._open(dag, given)
        else:
            return Verdict("valid", self._approval(given))
        examples = [*criterion.dags, *(dag for dag, _ in advice.roles.examples)]
        for graph in advice.ida.question.classes:
            begun = graph.with_parents(self.x, given & graph.neighbours[self.x])
            examples += filter(None, [begun and begun.extension()])
        if any(
            not given & forbidden_in(dag, self.x, self.y) and not open_walk(dag, self.x, self.y, given)
            for dag in examples
        ):
            return Verdict(
                "some",
                f"It is valid in some of the possible graphs, and not in others. {reason.text}",
                reason.paths,
            )
        return Verdict("invalid", reason.text, reason.paths)

    def _approval(self, given: int) -> str:
        advice = self.advice
        text = "It closes every biasing path and blocks no part of the effect, in every possible graph."
        if advice.is_given:
            return text
        if all(each.timing != "open" for each in advice.covariates) and given == self.graph.node_set(
            advice.earlier
        ):
            return f"{text} That follows from your knowledge, if nothing unmeasured affects both."
        return f"{text} That rests on edges that the search dropped or directed, which can be wrong."

    def _lead(self, dag: Pdag, *paths: list[int]) -> str:
        """Hedged if some arrow on these paths is not in every possible graph."""
        edges = [edge for path in paths for edge in pairwise(path)]
        arrows = [(a, b) if dag.children[a] >> b & 1 else (b, a) for a, b in edges]
        if any(graph.open_arrows(arrows) for graph in self.advice.ida.question.classes):
            return "In one of the possible graphs,"
        return "In this graph,"

    def _forbidden(self, node: int) -> Reason:
        advice, x, y = self.advice, self.x, self.y
        label = advice.labels[self.graph.names[node]]
        dag = advice.roles.example("mediator", node) or self.criterion.forbidding(node)
        assert dag is not None
        causal, children = causal_nodes(dag, x, y), dag.children
        if causal >> node & 1:
            path = shortest_path(x, 1 << node, children) + shortest_path(node, 1 << y, children)[1:]
            text = f"{label} is a mediator, and adjusting for it blocks part of the effect"
        else:
            path = shortest_path(node, causal, dag.parents)[::-1]
            source = (
                "the outcome" if path[0] == y else f"the mediator {advice.labels[self.graph.names[path[0]]]}"
            )
            text = f"{label} follows from {source}, so adjusting for it biases the estimate"
        return Reason(
            f"{self._lead(dag, path)} {text}: {advice.written(path, children)}.", (advice.path(path),)
        )

    def _open(self, dag: Pdag, given: int) -> Reason:
        advice = self.advice
        path = path_of(self.x, open_walk(dag, self.x, self.y, given))
        inner = [
            (b, bool(dag.parents[b] >> a & dag.parents[b] >> c & 1))
            for a, b, c in zip(path, path[1:], path[2:], strict=False)
        ]
        text = f"{self._lead(dag, path)} the biasing path {advice.written(path, dag.children)} is open."
        if opening := given & reach(sum(1 << node for node, collides in inner if collides), dag.children):
            text += f" Adjusting for {advice.named(self.graph.named(opening))} opens it at a collider."
        if closing := sum(1 << node for node, collides in inner if not collides) & self.criterion.allowed:
            names = " or ".join(advice.labels[name] for name in self.graph.named(closing))
            text += f" Adding {names} would close it."
        return Reason(text, (advice.path(path),))
