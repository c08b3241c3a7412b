"""Ways to begin a drawing, and to take it elsewhere."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.carry_over import without_graph
from equidag.drawn.edit import with_places
from equidag.drawn.sources import from_graph, from_knowledge, matched, read_dagitty
from equidag.graph.graph import Graph
from equidag.output.graph_formats import graph_text
from equidag.output.layout import in_pixels
from equidag.study import Drawing, Method
from pages.common import jobs, state
from pages.common.charts import show_graph_downloads
from pages.your_dag_parts.editor import select, show_adder

EXAMPLE = """dag {
Age -> {Smoking "Blood pressure" Stroke}
Smoking -> "Blood pressure" -> Stroke
Smoking -> Stroke
Stress -> {Smoking Diet}
Diet -> "Blood pressure"
Smoking [exposure]
Stroke [outcome]
Stress [latent]
}"""


def adopt(drawing: Drawing, notes: list[str]) -> None:
    select()
    st.session_state.pop("dag-drawn-at", None)
    state.update(drawing=drawing)
    state.extras()["dag-notes"] = drawing.edges, notes


def show_starts(analysis: Analysis, is_empty: bool) -> None:
    draw, discovered, paste = st.columns([3, 3, 4], border=True)
    with draw:
        st.markdown("**Draw it**")
        if analysis.data is None:
            st.caption("Name the variables, then click from cause to effect. No data are needed.")
            if is_empty:
                show_adder(analysis, Drawing())
            _button("Try an example", "dag-example", lambda: _read(EXAMPLE))
        else:
            st.caption("Start with the variables of your data, then click from cause to effect.")
            _button("With no arrows", "dag-blank", lambda: adopt(from_knowledge(analysis, False), []))
            if analysis.study.knowledge.tiers:
                _button(
                    "With every arrow to a later tier",
                    "dag-tiers",
                    lambda: adopt(from_knowledge(analysis, True), []),
                )
        if not is_empty:
            _button("Clear the drawing", "dag-clear", _clear)
    with discovered, state.refusals():
        st.markdown("**Start from a discovered graph**")
        if analysis.data is None:
            st.caption("This needs data.")
            st.page_link("pages/data.py", label="Go to the Data page →")
        else:
            _show_discovered(analysis)
    with paste, st.form("dag-paste-form", border=False):
        st.text_area(
            "**Paste DAGitty text**",
            state.extras().get("dag-text", ""),
            key="dag-text",
            height=150,
            placeholder='“Model code” from dagitty.net, or typed:\n\nAge -> "Blood pressure" -> Stroke',
        )
        st.form_submit_button("Read the text", key="dag-read", on_click=_read_pasted)


def _clear() -> None:
    study = without_graph(state.analysis().study, "drawn")
    state.update(drawing=None, main=study.main, other=study.other)


def _button(label: str, key: str, action: Callable[[], None]) -> None:
    def clicked() -> None:
        with state.refusals_later():
            action()

    st.button(label, key=key, on_click=clicked, width="stretch")


def _read_pasted() -> None:
    text = state.extras()["dag-text"] = st.session_state["dag-text"]
    with state.refusals_later():
        _read(text)


def _read(text: str) -> None:
    analysis = state.analysis()
    drawing, notes = read_dagitty(text, analysis.labels)
    drawing, renamings = matched(drawing, analysis)
    adopt(with_places(replace(drawing, positions=in_pixels(drawing.positions))), notes + renamings)


def _show_discovered(analysis: Analysis) -> None:
    study = analysis.study
    st.caption("Copy a graph, then correct it with what you know.")
    # Each kind at the threshold that the user has set for it.
    methods = {kind: replace(study.main, kind=kind) for kind in ("epc", "pc")}
    methods |= {method.kind: method for method in (study.other, study.main) if method.kind in methods}
    methods["order"] = Method("order", slack=0)  # with slack, its graph lacks edges that are not ruled out
    for kind, method in methods.items():
        asked = partial(st.session_state.__setitem__, "dag-copying", method)
        st.button(analysis.method_name(method), key=f"dag-copy-{kind}", on_click=asked, width="stretch")
    if wanted := st.session_state.pop("dag-copying", None):  # popped, so that a refusal is not met again
        if _copy(analysis, wanted):
            st.rerun()
        st.session_state["dag-copying"] = wanted


def _copy(analysis: Analysis, method: Method) -> bool:
    found = jobs.background(
        "dag-copy", analysis.graph_key(method), lambda: analysis.found(method), "Searching"
    )
    if found is None:
        return False
    drawing, notes = from_graph(found.graph, analysis.labels)
    origin = (
        f"Copied from {analysis.method_name(method)} at {analysis.threshold_text(method)}. Its edges were "
        "chosen to fit these data, so passing the check below is no evidence for it."
    )
    placed = tuple(position for position in analysis.study.positions if position[0] in drawing.names)
    adopt(replace(drawing, positions=placed), [origin, *notes])
    return True


def show_exports(analysis: Analysis, drawing: Drawing, exposure: str | None, outcome: str | None) -> None:
    write = partial(
        graph_text,
        Graph(drawing.names, drawing.edges),
        exposure=exposure,
        outcome=outcome,
        latent=drawing.latent,
        adjusted=drawing.adjusted,
        positions=st.session_state.get("dag-drawn-at", drawing.positions),
        labels=analysis.labels,
    )
    show_graph_downloads("your-dag", write)
    st.caption("To go on in DAGitty, copy this into “Model code” on dagitty.net, or into dagitty() in R.")
    st.code(write("dagitty"), language=None, height=220)
