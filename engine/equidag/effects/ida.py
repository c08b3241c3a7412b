"""IDA: the effect under each possible parent set of the exposure (Maathuis et al. 2009).

Optimal IDA (Witte et al. 2020) replaces each parent set by the set with the least variance.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from equidag import progress
from equidag.data.covariance import Covariance
from equidag.effects.adjustment import MOST_SETS, Criterion, TooManySets, in_order, smallest_first
from equidag.effects.design import Design
from equidag.effects.estimator import Estimator, Names
from equidag.effects.pag import Labels, PagCriterion, pag_possible_sets
from equidag.effects.question import Question, classes_of, ends_of, unmeasured_in
from equidag.errors import InputError, quoted
from equidag.graph.extensions import Pdag
from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach
from equidag.search.discovery import Discovery, graph_of

NO_PATH = "The graph has no causal path here, so it expects no effect."


class Possibility(NamedTuple):
    """What to adjust for in some of the possible graphs."""

    names: Names
    note: str = ""
    value: float | None = None  # in place of a regression: 0, or NaN if the effect is not identified
    identified: bool = True


def _parent_sets(classes: Sequence[Pdag], x: int, most: int) -> list[int]:
    def distinct() -> Iterator[int]:
        seen: set[int] = set()
        for parents in chain.from_iterable(graph.around(x) for graph in classes):
            if parents not in seen:
                seen.add(parents)
                progress.report()
                yield parents

    if any(_surely_more(graph, x, most) for graph in classes):
        raise TooManySets("possible parent sets", most)
    if len(sets := list(islice(distinct(), most + 1))) > most:
        raise TooManySets("possible parent sets", most)
    return sets


def _surely_more(graph: Pdag, x: int, most: int) -> bool:
    """A quick refusal for the usual cause of very many sets: neighbours that nothing puts in order."""
    siblings = graph.siblings(x)
    if 2 ** siblings.bit_count() <= most or any(any(triples.values()) for triples in graph.firm):
        return False
    unordered = [
        node for node in members(siblings) if reach(1 << node, graph.parents) & siblings == 1 << node
    ]
    related = reach(1 << x, graph.parents) | reach(1 << x, graph.children)
    return 2 ** sum(not related >> node & 1 for node in unordered) > most


def parent_sets(found: Discovery | Graph, exposure: str, most: int = MOST_SETS) -> list[Names]:
    """The exposure's parents in each possible DAG, smallest set first. More than `most` are refused."""
    graph = graph_of(found)
    x = graph.node(exposure)
    if graph.is_pag:
        raise InputError("With hidden causes the parents cannot be listed. Use possible_effects instead.")
    is_checked = isinstance(found, Discovery) and found.search != "drawn" and not found.dags
    if is_checked and not graph.siblings[x]:
        return [graph.named(graph.parents[x])]
    return in_order(graph, _parent_sets(classes_of(found), x, most))


class Ida:
    """The sets to fit for a question. `barred` variables are kept out of optimal and substitute sets."""

    def __init__(
        self,
        found: Discovery | Graph,
        exposure: str,
        outcome: str,
        measured: Collection[str] | None = None,
        barred: Collection[str] = (),
        labels: Labels = None,
    ) -> None:
        self.question = question = Question.on(found, exposure, outcome, measured)
        self.graph, self.x, self.y = question.graph, question.x, question.y
        self.barred, self.labels = self.graph.node_set(barred), labels or {}

    def parent_sets(self, most: int = MOST_SETS) -> list[int]:
        return smallest_first(_parent_sets(self.question.classes, self.x, most))

    def _with_parents(self, parents: int) -> list[Pdag]:
        oriented = (graph.with_parents(self.x, parents) for graph in self.question.classes)
        return [graph for graph in oriented if graph and graph.extension()]

    def criterion(self, parents: int) -> Criterion:
        """Over the DAGs in which the exposure has these parents."""
        return Criterion(replace(self.question, classes=self._with_parents(parents)), self.barred)

    def _may_reach(self, parents: int) -> bool:
        x, y = self.x, self.y
        return any(
            graph.neighbours[x] >> y & 1 or reach(1 << x, graph.forward, parents) >> y & 1
            for graph in self.question.classes
        )

    def possibility(self, parents: int, optimal: bool = False) -> Possibility:
        graph, hidden = self.graph, parents & self.question.unmeasured
        if parents >> self.y & 1:
            return Possibility(graph.named(parents & ~hidden))
        note = "" if self._may_reach(parents) else NO_PATH
        if not (optimal or hidden):
            return Possibility(graph.named(parents), note)
        criterion = self.criterion(parents)
        chosen = criterion.optimal_set() if optimal else None
        if chosen is None and not hidden:
            chosen = parents
        if chosen is None:
            unseen = quoted(self.labels.get(name, name) for name in graph.named(hidden))
            chosen = parents & ~hidden if criterion.is_valid(parents & ~hidden) else criterion.any_set()
            if chosen is None:
                reason = f"No measured variables block the bias from {unseen}."
                return Possibility((), reason, np.nan, False)
            note = f"{note} A valid set that does without the unmeasured {unseen}.".strip()
        return Possibility(graph.named(chosen), note)

    def possibilities(self, parent_sets: Sequence[int], optimal: bool = False) -> list[Possibility]:
        distinct: dict[tuple[Names, bool], Possibility] = {}
        for done, parents in enumerate(parent_sets):
            progress.report(done / len(parent_sets) if optimal else None)
            each = self.possibility(parents, optimal)
            distinct.setdefault((each.names, each.identified), each)
        return list(distinct.values())

    def extremes(self, estimates: Callable[[list[Names]], np.ndarray]) -> list[int]:
        """Parent sets with the lowest and highest estimates that changing one neighbour at a time can reach.

        This is for graphs with too many sets to fit. The range that it finds may be too narrow.
        """
        ends = set()
        for graph in self.question.classes:
            for best, sign in product(self._starts(graph), (1, -1)):
                lowest, start = np.inf, None
                while start != best:
                    start = best
                    for flip in (0, *(1 << node for node in members(graph.siblings(self.x)))):
                        progress.report()
                        value = sign * estimates([self.possibility(best ^ flip).names])[0]
                        if value < lowest and self._with_parents(best ^ flip):
                            best, lowest = best ^ flip, value
                ends.add(best)
        return smallest_first(list(ends))

    def _starts(self, graph: Pdag) -> set[int]:
        """A smallest and a largest parent set."""
        starts = set()
        for inward in (False, True):
            settled = graph
            for node in members(graph.siblings(self.x)):
                for arrow in ((self.x, node), (node, self.x))[:: -1 if inward else 1]:
                    if (tried := settled.oriented([arrow])) and tried.extension():
                        settled = tried
                        break
            starts.add(settled.parents[self.x])
        return starts


def optimal_sets(found: Discovery | Graph, exposure: str, outcome: str) -> dict[Names, Names | None]:
    """The optimal set for each possible parent set. None if there is no causal path, or no such set."""
    ida = Ida(found, exposure, outcome)
    best = {parents: ida.criterion(parents).optimal_set() for parents in ida.parent_sets()}
    return {
        ida.graph.named(key): None if held is None else ida.graph.named(held) for key, held in best.items()
    }


def pag_possibilities(
    graph: Graph, exposure: str, outcome: str, labels: Labels = None, barred: Collection[str] = ()
) -> list[Possibility]:
    """One row if the effect is identified. Otherwise the last row has no estimate, and says why."""
    found = pag_possible_sets(graph, exposure, outcome, labels)
    sets = [names for names in found.sets if set(names).isdisjoint(barred)]
    if found.identified and not sets:
        criterion = PagCriterion(graph, exposure, outcome)
        criterion.allowed &= ~graph.node_set(barred)
        if (held := criterion.any_set()) is None:
            return [
                Possibility((), "Every valid set holds a variable from after the exposure.", np.nan, False)
            ]
        sets = [graph.named(held)]
    if found.identified:
        return [Possibility(sets[0], found.reason)]
    rows = [Possibility(names, "Valid in only some of the possible graphs.", None, False) for names in sets]
    if found.no_effect == "some":
        rows.append(
            Possibility((), "In some of the possible graphs the association is not causal.", 0.0, False)
        )
    return [*rows, Possibility((), f"{found.reason} {found.limit}".strip(), np.nan, False)]


def fitted(estimator: Estimator, rows: Sequence[Possibility], contrast: int | None = None) -> pd.DataFrame:
    regressions = iter(estimator.fits([row.names for row in rows if row.value is None]))
    fits = [next(regressions) if row.value is None else estimator.constant(row.value, "") for row in rows]
    fits = [
        fit._replace(note=f"{fit.note} {row.note}".strip()) if row.note else fit
        for fit, row in zip(fits, rows, strict=True)
    ]
    return estimator.table_of([row.names for row in rows], fits, contrast, [row.identified for row in rows])


def possible_effects(
    found: Discovery | Graph,
    data: pd.DataFrame | Covariance | Sequence[pd.DataFrame],
    exposure: str,
    outcome: str,
    design: Design | None = None,
    sets: Literal["parents", "optimal"] | None = None,
) -> pd.DataFrame:
    """A row for each possible set: adjusted_for, estimate, low, high (95%), n, se, note and identified.

    An exposure with more than two levels has a row for each set and `level`, unless the design names one.
    A list of tables is taken as imputations of one table, and pooled.
    """
    graph, design = graph_of(found), design or Design()
    ends_of(graph, exposure, outcome)
    if (sets := sets or design.sets) not in ("parents", "optimal"):
        raise InputError(f'sets is “{sets}”. Choose "parents" or "optimal".')
    if isinstance(data, pd.DataFrame):
        data = data.rename(columns=str)  # as `discover` names its nodes
    elif isinstance(data, list | tuple):
        data = [each.rename(columns=str) if isinstance(each, pd.DataFrame) else each for each in data]
    first = data[0] if isinstance(data, list | tuple) and data else data
    if not isinstance(first, pd.DataFrame | Covariance):
        raise InputError("Effects are estimated from a table or a Covariance. Give one as the data.")
    columns = first.names if isinstance(first, Covariance) else set(first.columns)
    measured = columns if isinstance(found, Graph) or found.search == "drawn" else None
    if hidden := [name for name in unmeasured_in(found) if name in (exposure, outcome)]:
        raise InputError(f"{quoted(hidden)} is marked as unmeasured, so no effect can be estimated for it.")
    if graph.is_pag:
        rows = pag_possibilities(graph, exposure, outcome)
    else:
        ida = Ida(found, exposure, outcome, measured)
        rows = ida.possibilities(ida.parent_sets(), sets == "optimal")
    used = set(chain.from_iterable(row.names for row in rows))
    estimator = Estimator(data, exposure, outcome, [name for name in graph.names if name in used], design)
    if len(estimator.levels) < 3 or design.level:
        return fitted(estimator, rows)
    levels = enumerate(estimator.levels[1:])
    return pd.concat(
        [fitted(estimator, rows, at).assign(level=name) for at, name in levels], ignore_index=True
    )
