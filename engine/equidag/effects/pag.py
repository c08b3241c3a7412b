"""What a PAG says of one effect: valid sets, the sets of its possible graphs, and roles, with the reasons.

Baseline variables are in every test, so the work is done on the graph without them, and they join every set.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from equidag.effects import pag_ida
from equidag.effects.adjustment import SetGrower
from equidag.effects.pag_criterion import Criterion
from equidag.effects.question import ends_of
from equidag.effects.roles import ROLE_MARKS
from equidag.errors import InputError, quoted
from equidag.graph.graph import ARROW, CIRCLE, TAIL, Graph, members
from equidag.graph.marks import Marks
from equidag.graph.reach import reach, refuse_cycle, shortest_path

Labels = Mapping[str, str] | None

_SYMBOLS = {
    (TAIL, ARROW): "→",
    (ARROW, TAIL): "←",
    (ARROW, ARROW): "↔",
    (CIRCLE, ARROW): "o→",
    (ARROW, CIRCLE): "←o",
    (CIRCLE, CIRCLE): "o–o",
}


@dataclass(frozen=True)
class PagVerdict:
    valid: bool
    reason: str
    path: tuple[str, ...] = ()  # the path that the reason is about


@dataclass(frozen=True)
class PossibleSets:
    """If the effect is not identified, each set is right only in some of the graphs, and may be in none."""

    sets: list[tuple[str, ...]]
    identified: bool  # one set is valid in every possible graph, and `sets` holds just that one
    no_effect: Literal["all", "some", "none"]  # graphs where the effect is 0 though no set separates the two
    reason: str
    limit: str = ""  # says so if the listing was cut short, or no graph fitted all the marks


class PagCriterion(SetGrower):
    """The criterion on a named graph, and its findings in words."""

    def __init__(self, graph: Graph, exposure: str, outcome: str, labels: Labels = None) -> None:
        self.graph, self.labels = graph, labels or {}
        self.x, self.y = ends_of(graph, exposure, outcome)
        self.baseline = graph.node_set(graph.baseline)
        if in_baseline := graph.named(self.baseline & (1 << self.x | 1 << self.y)):
            raise InputError(
                f"{quoted(in_baseline)} is in the baseline. Move it to a tier to study its effect."
            )
        refuse_cycle(graph)
        self.marks = Marks.of(graph).without(self.baseline)
        self.core = Criterion(self.marks, self.x, self.y)
        self.covariates = (1 << len(graph.names)) - 1 & ~(1 << self.x | 1 << self.y)
        self.allowed = self.covariates & ~self.core.forbidden

    def menders(self, held: int, free: int) -> int | None:
        """None if a set is valid. Otherwise the free nodes of which one must be added, if that can help."""
        core = self.core
        if not core.is_valid(held | free & reach(core.ancestors | held, core.up)):
            return 0
        if not (walk := core.unblocked(held)):
            return None
        passed = (
            b for a, b, c in zip(walk, walk[1:], walk[2:], strict=False) if not core.colliding(a, b) >> c & 1
        )
        return free & sum({1 << node for node in passed})

    def optimal_set(self) -> int | None:
        """The valid set nearest the outcome. With hidden causes, no set need have the least variance."""
        return self.chosen() if self.core.causal and self.core.identified else None

    def chosen(self) -> int:
        nearest = self.core.nearest_outcome()
        return (nearest if self.core.is_valid(nearest) else self.core.canonical) | self.baseline

    def verdict(self, given: int) -> PagVerdict:
        core, x, y = self.core, self.shown(self.x), self.shown(self.y)
        if core.selected or core.invisible:
            return self._not_amenable()
        if barred := given & core.forbidden:
            names = quoted(map(self.shown, members(barred)))
            return PagVerdict(
                False,
                f"{names} may lie on a causal path from {x} to {y}, or follow from a variable that does. "
                "Adjusting for that can hide part of the effect or add bias.",
            )
        if left_out := self.baseline & ~given:
            names = quoted(map(self.shown, members(left_out)))
            return PagVerdict(
                False, f"The baseline affects both {x} and {y}, and the set leaves out {names}."
            )
        if path := core.open_path(given):
            return self._refusal(f"This set leaves open the non-causal path {self.written(path)}.", path)
        return PagVerdict(
            True, "This set is valid in every possible graph, unmeasured common causes included."
        )

    def identification(self) -> PagVerdict:
        """Whether any set is valid, and why."""
        core, x, y = self.core, self.shown(self.x), self.shown(self.y)
        if core.selected or core.invisible:
            return self._not_amenable()
        path = core.open_path(core.canonical)
        if not core.causal:
            link = f", and even the best set leaves open the path {self.written(path)}" if path else ""
            text = (
                f"The graph has no causal path from {x} to {y}{link}. That does not show that there is no "
                "effect: where many variables are related, FCI often gets edges and arrowheads wrong."
            )
            return PagVerdict(not path, text, self._named(path))
        if path:
            return self._refusal(
                f"No measured variables close every non-causal path. The best set leaves open "
                f"{self.written(path)}.",
                path,
            )
        return PagVerdict(
            True,
            f"If the graph is right, it rules out an unmeasured common cause of {x} and what it affects "
            f"on the way to {y}, and measured variables close every other path.",
        )

    def _not_amenable(self) -> PagVerdict:
        core, x, y = self.core, self.shown(self.x), self.shown(self.y)
        if core.selected:
            return PagVerdict(
                False, "The graph shows signs of selection bias, which adjustment does not remove."
            )
        first = self.y if core.invisible >> self.y & 1 else next(members(core.invisible))
        onward = [first] if first == self.y else shortest_path(first, 1 << self.y, core.down, ~core.causal)
        path, v = [self.x, *onward], self.shown(first)
        if self.marks.at(self.x, first) == TAIL:
            text = (
                f"{x} → {v} may hide an unmeasured common cause of the two. Ruling that out takes a variable "
                f"that points into {x} and has no edge to {v}, and the graph has none."
            )
        else:
            reverse = f", {v} affects {x}," if self.marks.at(first, self.x) == CIRCLE else ""
            text = f"The data cannot tell whether {x} affects {v}{reverse} or they share an unmeasured cause."
        if first != self.y:
            text += f" That edge begins a possible causal path to {y}: {self.written(path)}."
        return self._refusal(text, path)

    def _refusal(self, reason: str, path: Sequence[int]) -> PagVerdict:
        return PagVerdict(False, reason, self._named(path))

    def _named(self, path: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.graph.names[node] for node in path)

    def shown(self, node: int) -> str:
        name = self.graph.names[node]
        return self.labels.get(name, name)

    def written(self, path: Sequence[int]) -> str:
        at = self.marks.at
        steps = (f" {_SYMBOLS[at(a, b), at(b, a)]} {self.shown(b)}" for a, b in pairwise(path))
        return self.shown(path[0]) + "".join(steps)


def pag_verdict(
    graph: Graph, exposure: str, outcome: str, adjusted_for: Collection[str], labels: Labels = None
) -> PagVerdict:
    """Whether one set is valid in every MAG that the graph stands for."""
    return PagCriterion(graph, exposure, outcome, labels).verdict(graph.node_set(adjusted_for))


def pag_possible_sets(graph: Graph, exposure: str, outcome: str, labels: Labels = None) -> PossibleSets:
    """A set that is valid in every possible graph, or else the set of each graph that has one (LV-IDA)."""
    criterion = PagCriterion(graph, exposure, outcome, labels)
    marks, x, y = criterion.marks, criterion.x, criterion.y
    found = criterion.identification()
    if found.valid:
        return PossibleSets([graph.named(criterion.chosen())], True, "none", found.reason)
    if criterion.core.selected:
        return PossibleSets([], False, "none", found.reason)
    if not criterion.core.causal:
        return PossibleSets([], False, "all", found.reason)
    sets, cut, relaxed = pag_ida.possible_sets(marks, x, y)
    limits = []
    if cut:
        limits.append(
            f"There are too many possible graphs to go through. The search stopped at {len(sets)} adjustment "
            "sets, so others may be missing and their range may be too narrow. More tiers would help."
        )
    if relaxed:
        limits.append("No graph fits all the marks that the data gave, so new colliders were allowed.")
    named = [graph.named(nodes | criterion.baseline) for nodes in sets]
    no_effect = marks.near[CIRCLE][x] >> y & 1
    return PossibleSets(named, False, "some" if no_effect else "none", found.reason, " ".join(limits))


def pag_role_sets(graph: Graph, exposure: str, outcome: str) -> dict[str, tuple[int, int]]:
    """For each role, the nodes that surely have it, and those for which the marks do not rule it out."""
    criterion = PagCriterion(graph, exposure, outcome)
    marks, core, x, y = criterion.marks, criterion.core, criterion.x, criterion.y
    parents, children, baseline = marks.parents, marks.children, criterion.baseline

    def ancestors(node: int, avoiding: int = 0) -> tuple[int, int]:
        barred = (reach(1 << node, children) | marks.far[ARROW][node]) & ~(1 << node) | avoiding
        return reach(1 << node, parents, avoiding) | baseline, reach(1 << node, core.up, barred) | baseline

    facts = ancestors(x), (reach(1 << x, children), core.descendants), ancestors(y, 1 << x)
    possible = {}
    for role, wanted in ROLE_MARKS.items():
        possible[role] = criterion.covariates
        for holds, (surely, maybe) in zip(wanted, facts, strict=True):
            possible[role] &= surely | maybe if holds else ~surely
    found = {}
    for role, nodes in possible.items():
        others = sum({1 << node for other in possible if other != role for node in members(possible[other])})
        found[role] = nodes & ~others, nodes
    opening = 0
    if not core.unblocked(core.canonical):
        others = criterion.covariates & ~core.ancestors
        opening = sum(1 << node for node in members(others) if core.unblocked(core.canonical | 1 << node))
    return found | {"collider": (opening if core.identified else 0, opening)}
