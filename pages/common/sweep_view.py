"""The study's graphs with their sliders: one pane on Explore, two on Compare."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.output.graph_words import counted
from equidag.output.scene import Frame, View
from equidag.output.study_scene import guide_graph, study_frame, study_roles, study_scene
from equidag.output.sweep_axis import dense_first, matching_text, place_of
from equidag.study import Method
from pages.common import jobs, state
from pages.common.graph_data import Data, board_data
from pages.common.graph_view import Clicks, mount
from pages.common.method_controls import Field, may_start

MOST_NODES = 150
_ENDS = {
    "pc": ("larger α: more edges", "smaller α: fewer edges"),
    "epc": ("smaller δ: more edges", "larger δ: fewer edges"),
    "order": ("less slack: the best ordering", "more slack: what many orderings share"),
}


@dataclass(frozen=True)
class Pane:
    field: Field
    method: Method
    anchor: Method  # whose sweep this is. A typed threshold stays a stop while the slider moves
    key: Hashable
    swept: bool  # otherwise only the method's own graph is known so far
    steps: tuple[Method, ...]

    @property
    def version(self) -> str:
        """Tells a position on this slider from one on a slider that it has replaced."""
        return str(hash((self.key, self.steps)))


def question_key(analysis: Analysis) -> Hashable:
    return analysis.search_key, analysis.study.exposure, analysis.study.outcome


def panes_of(analysis: Analysis, fields: Sequence[Field]) -> list[Pane] | None:
    """None while a pane's own graph is being searched for."""
    methods = [getattr(analysis.study, field) for field in fields]

    def search() -> bool:
        for method in methods:
            study_roles(analysis, method)
        guide_graph(analysis)
        return True

    key = question_key(analysis), *map(analysis.graph_key, methods)
    with st.container():
        if not (may_start(analysis) and jobs.background("graphs", key, search, "Searching")):
            return None
    return [_pane(analysis, field, method) for field, method in zip(fields, methods, strict=True)]


def _pane(analysis: Analysis, field: Field, method: Method) -> Pane:
    anchors, question = state.extras().setdefault("sweep-anchors", {}), question_key(analysis)
    key = anchors.get((field, method.kind), (None, method))
    swept = key[0] == question and jobs.finished(f"sweep-{field}", key)
    if not (swept and method in dense_first(analysis, key[1])):
        key = anchors[field, method.kind] = question, method
        swept = method.kind not in _ENDS or jobs.finished(f"sweep-{field}", key)
    return Pane(field, method, key[1], key, swept, dense_first(analysis, key[1]) if swept else (method,))


def _ends(analysis: Analysis, pane: Pane) -> tuple[str, str] | None:
    ends = _ENDS.get(pane.method.kind)
    if ends and pane.swept and len(pane.steps) < len(analysis.steps(pane.anchor)):
        return "graphs beyond here are too slow to sweep; type a value in Settings", ends[1]
    return ends


def finish_sweeps(analysis: Analysis, panes: Sequence[Pane]) -> None:
    """Call this once the graphs are on the page, so that a slow sweep never holds them up."""

    def sweep(anchor: Method) -> bool:
        for step in dense_first(analysis, anchor):
            study_roles(analysis, step)
        return True

    done = []
    with st.container(), state.refusals():
        for pane in (pane for pane in panes if not pane.swept):
            title = f"Preparing the slider of {analysis.method_name(pane.method)}"
            done.append(jobs.background(f"sweep-{pane.field}", pane.key, partial(sweep, pane.anchor), title))
    if any(done):
        st.rerun()


def selection(analysis: Analysis) -> tuple[str, ...]:
    """The node or pair that was last clicked."""
    names = state.extras().get("graph-selection", ())
    return names if set(names) <= analysis.labels.keys() else ()


def select(*names: str) -> None:
    state.extras()["graph-selection"] = names


def show_panes(analysis: Analysis, panes: Sequence[Pane], view: View, key: str, linked: str) -> None:
    """`linked` names the chart along which the sliders' cursors run."""
    study = analysis.study
    drawn = (
        *(analysis.graph_key(pane.method) for pane in panes if len(pane.steps) == 1),
        view.frequencies and panes[0].method,
    )
    content = question_key(analysis), *(pane.steps for pane in panes), view, drawn, study.positions
    data = analysis.memo.get("board", content, lambda: _board(analysis, panes, view), 4)
    sliders = [
        shown
        | {
            "at": pane.steps.index(pane.method),
            "keys": pane.version,
            "title": analysis.method_name(pane.method),
            "name": f"Threshold of {analysis.method_name(pane.method)}",
            "ends": _ends(analysis, pane),
            "pending": None if pane.swept else "The slider works once the sweep is ready.",
        }
        for pane, shown in zip(panes, data["panes"], strict=True)
    ]

    def happened(event: Clicks) -> None:
        if event.moved is not None:
            state.update(positions=event.moved)
        elif event.steps:
            rests = zip(panes, event.steps, strict=True)
            state.update(**{pane.field: pane.steps[at] for pane, (seen, at) in rests if seen == pane.version})
        else:
            select(*(event.edge or event.pair or filter(None, [event.node])))

    extra = {"panes": sliders, "pairs": True, "shortest": 300, "linked": f".st-key-chart-{linked}"}
    mount(data | extra, key, study.positions, selection(analysis), happened)


def _board(analysis: Analysis, panes: Sequence[Pane], view: View) -> Data:
    def frame(pane: Pane, step: Method) -> Frame:
        own = replace(view, frequencies=view.frequencies and step == pane.method)
        key = question_key(analysis), analysis.graph_key(step), own
        return analysis.memo.get("frame", key, lambda: study_frame(analysis, step, own), 300)

    sweeps = [[frame(pane, step) for step in pane.steps] for pane in panes]
    scene = study_scene(analysis, [frame for frames in sweeps for frame in frames], view)
    data = board_data(scene, sweeps, ("only", "turned") if len(panes) == 2 else ())
    for pane, frames, shown in zip(panes, sweeps, data["panes"], strict=True):
        for method, each, step in zip(pane.steps, frames, shown["steps"], strict=True):
            step["threshold"], step["note"] = analysis.threshold_text(method), matching_text(analysis, method)
            step["edges"], step["count"] = each.edges, counted(each.edges, "edge")
            step["x"] = place_of(analysis, method) if method.kind in _ENDS else None
    return data
