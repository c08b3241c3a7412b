"""Sets that are valid for adjustment in every DAG that a graph stands for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import Literal

from equidag import progress
from equidag.effects.paths import (
    Walk,
    blockers,
    causal_nodes,
    forbidden_in,
    largest_choice,
    open_walk,
    optimal_in,
    stays_open,
)
from equidag.effects.question import Question, ends_of
from equidag.errors import InputError
from equidag.graph.extensions import Pdag, leads
from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach
from equidag.search.discovery import Discovery, graph_of

MOST_SETS = 2**16


class TooManySets(InputError):
    def __init__(self, kind: str, most: int = MOST_SETS) -> None:
        super().__init__(
            f"There are more than {most:,} {kind}, too many to list. "
            "Put more variables in tiers, or use fewer variables."
        )


class SetGrower(ABC):
    """Lists the sets that meet a criterion, by adding to the baseline only nodes that can help."""

    baseline: int
    allowed: int

    @abstractmethod
    def menders(self, held: int, free: int) -> int | None:
        """None if a set is valid. Otherwise the free nodes of which one must be added."""

    @abstractmethod
    def optimal_set(self) -> int | None: ...

    def _grow(self, beyond_valid: bool) -> Iterator[int]:
        """Valid sets, each once."""
        stack = [(self.baseline, self.allowed & ~self.baseline)]
        while stack:
            progress.report()
            held, free = stack.pop()
            if (choices := self.menders(held, free)) is None:
                yield held
                choices = free if beyond_valid else 0
            for node in members(choices):
                free ^= 1 << node
                stack.append((held | 1 << node, free))

    def valid_sets(self) -> Iterator[int]:
        return self._grow(True)

    def minimal_sets(self, most: int = MOST_SETS) -> list[int]:
        grown = list(islice(self._grow(False), most + 1))
        if len(grown) > most:
            raise TooManySets("candidates for a minimal set", most)
        minimal: list[int] = []
        smaller = 0  # how many of them are smaller than the set at hand
        for held in sorted(grown, key=int.bit_count):
            if minimal and minimal[-1].bit_count() < held.bit_count():
                smaller = len(minimal)
            if all(other & ~held for other in islice(minimal, smaller)):
                minimal.append(held)
        return minimal

    def any_set(self) -> int | None:
        return next(self._grow(False), None)


class Criterion(SetGrower):
    """The adjustment criterion over all possible DAGs. `barred` nodes are left out of every set offered."""

    def __init__(self, question: Question, barred: int = 0) -> None:
        self.question, self.x, self.y = question, question.x, question.y
        self.barred = barred | question.unmeasured
        self.baseline = question.graph.node_set(question.graph.baseline) & question.covariates
        # DAGs that every set is tried on first. Each one that defeats a set joins them.
        self.dags = [dag for each in question.classes if (dag := each.extension())]
        self._to_search = [each for each in question.classes if not self._agree_within(each)]
        self.one_dag_decides = len(self.dags) == 1 and not self._to_search

    def _agree_within(self, graph: Pdag) -> bool:
        """Markov equivalent DAGs agree on a set that is not forbidden, if the graph is amenable."""
        if not graph.is_markov_class:
            return False
        for other in members(graph.siblings(self.x)):
            out, back = graph.oriented([(self.x, other)]), graph.oriented([(other, self.x)])
            if out and back and back.extension() and out.find(leads(other, self.y)):
                return False
        return True

    def forbidding(self, node: int) -> Pdag | None:
        """A possible DAG in which a node is a mediator, or descends from one or from the outcome."""
        x, y = self.x, self.y
        for dag in self.dags:
            if forbidden_in(dag, x, y) >> node & 1:
                return dag
        for graph in self.question.classes:
            for first in members(graph.forward[x] & reach(1 << node, graph.backward, 1 << x)):
                begun = graph.oriented([(x, first)])
                if begun and (found := begun.find(leads(first, y), leads(first, node))):
                    return found
        return None

    @cached_property
    def forbidden(self) -> int:
        forbidden = 0
        for node in members(self.question.covariates):
            if not forbidden >> node & 1 and (dag := self.forbidding(node)):
                forbidden |= forbidden_in(dag, self.x, self.y)
        return forbidden & self.question.covariates

    @cached_property
    def allowed(self) -> int:  # type: ignore[override]
        return self.question.covariates & ~self.forbidden & ~self.barred

    def left_open(self, given: int) -> Walk:
        """A non-causal walk that a set with nothing forbidden leaves open in some DAG, or []."""
        for dag in self.dags:
            if walk := open_walk(dag, self.x, self.y, given):
                return walk
        for graph in self._to_search:
            if found := graph.find(stays_open(self.x, self.y, given)):
                self.dags.append(found)
                return open_walk(found, self.x, self.y, given)
        return []

    def is_valid(self, given: int) -> bool:
        return not given & self.forbidden and not self.left_open(given)

    def menders(self, held: int, free: int) -> int | None:
        """A set that leaves a walk open can only be mended by a node on that walk."""
        if not (walk := self.left_open(held)):
            return None
        choices = blockers(walk) & free
        is_hopeless = choices.bit_count() > 1 and any(
            largest_choice(dag, self.x, self.y, held, free) is None for dag in self.dags
        )
        return 0 if is_hopeless else choices

    def optimal_set(self) -> int | None:
        """The valid set with the least variance. None if no DAG has a causal path, or that set is not valid.

        Where a member is barred no set need be best, and a valid one with the other members is given.
        """
        x, y = self.x, self.y
        dags = [dag for dag in self.dags if causal_nodes(dag, x, y)]
        if not dags and (found := self.question.find(leads(x, y))):
            dags = [found]
        candidates = [optimal_in(dag, x, y, self.barred) | self.baseline for dag in dags]
        # Markov equivalent DAGs share one such set. Others may not, and then their union is tried first.
        union = reduce(or_, candidates, 0)
        if (
            any(optimal_in(dag, x, y) & self.barred for dag in dags)
            and (enough := self.any_set()) is not None
        ):
            candidates += [union | enough, enough]
        return next(filter(self.is_valid, [union, *candidates] if dags else []), None)


def adjustment_sets(
    found: Discovery | Graph,
    exposure: str,
    outcome: str,
    which: Literal["minimal", "all", "optimal"] = "minimal",
) -> list[set[str]]:
    """The sets that are valid in every possible DAG, smallest first.

    `[set()]` means that no adjustment is needed, and `[]` that no set is valid in them all.
    """
    if which not in ("minimal", "all", "optimal"):
        raise InputError(f'which is “{which}”. Choose "minimal", "all" or "optimal".')
    graph = graph_of(found)
    ends_of(graph, exposure, outcome)
    criterion: SetGrower
    if graph.is_pag:
        from equidag.effects.pag import PagCriterion

        criterion = PagCriterion(graph, exposure, outcome)
    else:
        criterion = Criterion(Question.on(found, exposure, outcome))
    if which == "optimal":
        best = criterion.optimal_set()
        sets = [] if best is None else [best]
    elif which == "minimal":
        sets = criterion.minimal_sets()
    elif len(sets := list(islice(criterion.valid_sets(), MOST_SETS + 1))) > MOST_SETS:
        raise TooManySets("valid sets")
    return [set(names) for names in in_order(graph, sets)]


def smallest_first(sets: list[int]) -> list[int]:
    return sorted(sets, key=lambda held: (held.bit_count(), held))


def in_order(graph: Graph, sets: list[int]) -> list[tuple[str, ...]]:
    return [graph.named(held) for held in smallest_first(sets)]
