"""Where do two methods disagree, and does it matter?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.rows import answer_key, estimate_key
from equidag.answer.summary import method_title
from equidag.disagreements import disagreements
from equidag.output.canvas import FORMATS
from equidag.output.figure import graph_bytes
from equidag.output.forest import forest_chart
from equidag.output.graph_words import counted, difference_summary, effect_comparison, interval_comparison
from equidag.output.sweep_axis import c_of
from equidag.output.sweep_chart import common_axis_chart
from equidag.output.tables import csv_bytes
from equidag.study import Method
from pages.common import graph_findings, jobs, method_controls, state, sweep_view
from pages.common.charts import show_chart, show_downloads
from pages.common.clickable_rows import show_clickable_rows
from pages.common.evidence_view import show_selection
from pages.common.text import md

FIELDS: tuple[method_controls.Field, ...] = ("other", "main")


def show_effects(
    analysis: Analysis, methods: Sequence[Method], lead: st.delta_generator.DeltaGenerator
) -> None:
    st.subheader("Does it matter for the effect?", anchor=False)
    if not analysis.has_question:
        st.page_link("pages/knowledge.py", label="Choose an exposure and an outcome to see the effects →")
        return
    key = *(answer_key(analysis, method) for method in methods), analysis.study.design
    result = jobs.background(
        "compare-effects",
        key,
        lambda: (
            effect_comparison(analysis, methods),
            interval_comparison(analysis, methods),
            forest_chart(analysis, methods, most=8),
        ),
        "Estimating the effects",
    )
    if result:
        effects, intervals, chart = result
        lead.markdown(f"{md(difference_summary(analysis, methods))} **{md(effects)}** {md(intervals)}")
        show_chart(chart, "compare-forest")


def show_differences(analysis: Analysis, methods: Sequence[Method]) -> None:
    st.subheader("Where they differ", anchor=False)
    key = *(answer_key(analysis, method) for method in methods), analysis.study.design
    table = jobs.background(
        "differences", key, partial(disagreements, analysis, *methods), "Listing the differences"
    )
    if table is None:
        return
    if table.empty:
        st.markdown("Every edge is the same in both graphs.")
        return
    order = " Those that change what is adjusted for come first." * bool(table["changes_set"].any())
    st.caption(f"The graphs differ in {counted(len(table), 'pair')}.{order} Click a row for its evidence.")
    titles = {"first": method_title(analysis, methods[0]), "second": method_title(analysis, methods[1])}
    if table["changes_set"].any():
        titles |= {"change": "Going from left to right", "shift_text": "Estimate shifts by"}
    show_clickable_rows(table, titles, "differences", lambda row: sweep_view.select(row["a"], row["b"]))
    show_downloads("differences", ["csv"], lambda _: csv_bytes(table))


def show_common_axis(analysis: Analysis, panes: Sequence[sweep_view.Pane]) -> None:
    if not all(pane.swept and c_of(analysis, pane.method) is not None for pane in panes):
        return
    st.subheader("Along the sliders", anchor=False)
    key = *(pane.key for pane in panes), estimate_key(analysis), analysis.study.design
    compute = partial(common_axis_chart, analysis, [pane.anchor for pane in panes])
    if chart := jobs.background("common-axis", key, compute, "Estimating the effect at each step"):
        show_chart(chart, "common-axis")


st.title("Compare", anchor=False)
analysis = state.need_data()
if not graph_findings.can_draw(analysis):
    st.stop()
lead = st.container().empty()
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    view = method_controls.choose_view(analysis)
    method_controls.choose_hidden_causes(analysis)
    method_controls.choose_settings(analysis, FIELDS)
methods = []
for column, field, label in zip(st.columns(2), FIELDS, ("Left", "Right"), strict=True):
    with column, st.container(horizontal=True, vertical_alignment="bottom", key=f"side-{field}"):
        methods.append(method_controls.choose_method(analysis, field, label, given=True))
        st.caption(method_controls.explained(analysis, methods[-1]))
if not (panes := sweep_view.panes_of(analysis, FIELDS)):
    st.stop()
lead.markdown(md(difference_summary(analysis, methods)))

sweep_view.show_panes(analysis, panes, view, "compare-graphs", linked="common-axis")
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("Figure", width="content")
    parts = {"row": "Side by side", "column": "One above the other", "left": "Left", "right": "Right"}
    part: Any = st.segmented_control(
        "Figure",
        parts,
        format_func=parts.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.remember("compare-export", "row"),
    )
    show_downloads("comparison", FORMATS, partial(graph_bytes, analysis, methods, view=view, arrange=part))
sweep_view.finish_sweeps(analysis, panes)
listed, side = st.columns([3, 2], gap="medium")
with side, st.container(border=True, key="evidence"), state.refusals():
    show_selection(analysis, methods)
with st.container(), state.refusals():
    show_effects(analysis, methods, lead)
with listed, state.refusals():
    show_differences(analysis, methods)
with st.container():
    graph_findings.show_accidents(analysis, methods)
    graph_findings.show_notes(analysis, methods)
with st.container(), state.refusals():
    show_common_axis(analysis, panes)
st.page_link("pages/effects.py", label="Next: what to adjust for, and the effect →")
