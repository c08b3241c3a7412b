"""Where two graphs differ, and which of the differences matter for the study's question."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from equidag import progress
from equidag.analysis import Analysis
from equidag.answer import effect_rows, fit_sets, units_of
from equidag.answer.rows import question_of
from equidag.answer.units import listed
from equidag.drawn.sources import drawing_of
from equidag.effects.adjustment import Criterion, in_order
from equidag.effects.question import Question
from equidag.errors import InputError
from equidag.graph.graph import Edge, Graph, members
from equidag.output.graph_words import edge_text
from equidag.output.routes import Pair, pair_of
from equidag.output.scene import lines_of
from equidag.search.discovery import Discovery
from equidag.search.order_evidence import unsettled_pairs
from equidag.study import Method

MOST_CANDIDATES = 5000  # for the drawing's minimal sets
MOST_ALTERED = 300  # graphs, one for each edge

_ORDERINGS = "an edge in only some orderings"
_ADJUSTED = {(True, True): "always", (True, False): "sometimes", (False, False): "never"}
_WORDS = {
    ("never", "always"): "adds {} to the adjustment set",
    ("never", "sometimes"): "adds {} to some of the adjustment sets",
    ("sometimes", "always"): "puts {} in every adjustment set",
    ("always", "sometimes"): "takes {} out of some of the adjustment sets",
    ("sometimes", "never"): "takes {} out of every adjustment set",
    ("always", "never"): "takes {} out of the adjustment set",
}


class _Change(NamedTuple):
    words: str = ""
    shift: float = np.nan


def disagreements(analysis: Analysis, first: Method, second: Method) -> pd.DataFrame:
    """A row for each pair that the two graphs join differently, those that change the adjustment set first.

    `change` and `shift` say what happens on going from the first graph's edge to the second's, with all else
    kept. Of a range of estimates, the shift is that of the end which moves more. Shifts do not add up.
    """
    methods, labels = (first, second), analysis.labels
    found = [analysis.found(method) for method in methods]
    edges = [_by_pair(each.graph, analysis.knowledge.baseline) for each in found]
    differing = {pair for pair, _ in edges[0].items() ^ edges[1].items()}
    # The order search draws no edge where only some orderings have one, yet its adjustment sets allow for it.
    unsettled = [{pair_of(*p) for p in unsettled_pairs(each)} if each.dags else set() for each in found]
    pairs = sorted(differing.union(*unsettled))
    changes: dict[Pair, _Change] = {}
    # With no question, or none that both graphs can answer, the edges still differ.
    with suppress(InputError):
        changes = _in_fitted_sets(analysis, first, second, pairs)
        for side, each in enumerate(found):
            if each.search == "drawn":
                rest = {pair: edges[1 - side].get(pair) for pair in sorted(differing - changes.keys())}
                changes |= _in_minimal_set(analysis, each, rest, backwards=side == 1)
                break
    rows: list[tuple] = []
    lines = [lines_of(each.graph) for each in found]
    for pair in sorted(differing | changes.keys()):
        words, shift = changes.get(pair, _Change())
        shift_text = "" if np.isnan(shift) else "+" * bool(shift > 0) + units_of(analysis).value(shift)
        texts = (
            _ORDERINGS
            if pair in open_
            else edge_text(pair, drawn[pair], labels)
            if pair in drawn
            else "no edge"
            for drawn, open_ in zip(lines, unsettled, strict=True)
        )
        rows.append((*pair, *texts, bool(words), words, shift, shift_text))
    rows.sort(key=lambda row: (not row[4], -np.nan_to_num(abs(row[6]), nan=np.inf)))
    columns = ["a", "b", "first", "second", "changes_set", "change", "shift", "shift_text"]
    return pd.DataFrame(rows, columns=columns).astype({"changes_set": bool, "shift": float})


def _by_pair(graph: Graph, baseline: Collection[str]) -> dict[Pair, Edge]:
    edges = {}
    for a, symbol, b in graph.edges():
        if a not in baseline and b not in baseline:
            pair = pair_of(a, b)
            edges[pair] = (pair[0], symbol, pair[1]) if symbol in ("---", "<->", "o-o") else (a, symbol, b)
    return edges


def _in_fitted_sets(
    analysis: Analysis, first: Method, second: Method, pairs: list[Pair]
) -> dict[Pair, _Change]:
    """Edges at the exposure or outcome whose other end the two graphs' estimates adjust for differently."""
    exposure, outcome = question_of(analysis)
    both = [effect_rows(analysis, method) for method in (first, second)]
    before, after = (rows.dropna(subset="estimate") for rows in both)
    if before.empty or after.empty or not all(rows["identified"].all() for rows in both):
        return {}
    ends = before.iloc[[before["estimate"].argmin(), before["estimate"].argmax()]]
    anchors = {exposure, outcome} if analysis.study.design.sets == "optimal" else {exposure}
    changes = {}
    for pair in pairs:
        others = set(pair) - {exposure, outcome}
        if len(others) != 1 or not anchors & set(pair):
            continue
        (name,) = others
        held = [[name in names for names in rows["adjusted_for"]] for rows in (before, after)]
        was, becomes = (_ADJUSTED[any(each), all(each)] for each in held)
        if was != becomes:
            without = [tuple(other for other in names if other != name) for names in ends["adjusted_for"]]
            sets = without * (becomes != "always") + [(*names, name) for names in without] * (
                becomes != "never"
            )
            moved = fit_sets(analysis, sets)["estimate"]
            shift = max(np.array([moved.min(), moved.max()]) - ends["estimate"].to_numpy(), key=abs)
            changes[pair] = _Change(_WORDS[was, becomes].format(analysis.labels[name]), shift)
    return changes


def _in_minimal_set(
    analysis: Analysis, drawn: Discovery, rivals: Mapping[Pair, Edge | None], backwards: bool
) -> dict[Pair, _Change]:
    """Edges anywhere that, put into a drawn graph one at a time, change its smallest valid set."""
    exposure, outcome = question_of(analysis)
    graph, labels = drawn.graph.without_baseline(), analysis.labels
    sets = Criterion(Question.on(drawn, exposure, outcome, labels)).minimal_sets(MOST_CANDIDATES)
    own = next(map(set, in_order(drawn.graph, sets)), None)
    at_question_first = sorted(rivals, key=lambda pair: not {exposure, outcome} & set(pair))
    changes = {}
    for done, pair in enumerate(at_question_first[:MOST_ALTERED]):
        progress.report(done / len(rivals))
        edges = [edge for edge in graph.edges() if {edge[0], edge[2]} != set(pair)]
        with suppress(InputError):  # alone, this edge would close a cycle
            names = list(dict.fromkeys((*graph.names, *pair)))
            altered = drawing_of(names, [*edges, *filter(None, [rivals[pair]])], labels)[0]
            whole = Graph(altered.names, altered.edges).with_baseline(drawn.graph.baseline)
            criterion = Criterion(Question.on(replace(drawn, graph=whole), exposure, outcome, labels))
            nearest = _minimal_near(criterion, whole.node_set(own or ()))
            if nearest != own:
                changes[pair] = _between(analysis, *((nearest, own) if backwards else (own, nearest)))
    return changes


def _minimal_near(criterion: Criterion, wanted: int) -> set[str] | None:
    """A minimal valid set that keeps as much of `wanted` as it can, or None if no set is valid."""
    held = wanted & criterion.allowed | criterion.baseline
    if not criterion.is_valid(held):
        if (other := criterion.any_set()) is None:
            return None
        held = held | other if criterion.is_valid(held | other) else other
    while True:
        optional = held & ~criterion.baseline
        spare = (held ^ 1 << node for node in (*members(optional & ~wanted), *members(optional & wanted)))
        if (smaller := next(filter(criterion.is_valid, spare), None)) is None:
            return set(criterion.question.graph.named(held))
        held = smaller


def _between(analysis: Analysis, before: set[str] | None, after: set[str] | None) -> _Change:
    if before is None or after is None:
        return _Change("leaves no valid adjustment set" if after is None else "makes adjustment possible")
    labels = analysis.labels
    added, dropped = (listed(sorted(names), labels) for names in (after - before, before - after))
    if after > before or after < before:
        words = (
            f"adds {added} to the minimal set"
            if after > before
            else f"takes {dropped} out of the minimal set"
        )
    else:
        words = f"puts {added} in place of {dropped} in the minimal set"
    estimates = fit_sets(analysis, [sorted(before), sorted(after)])["estimate"]
    return _Change(words, estimates.iloc[1] - estimates.iloc[0])
