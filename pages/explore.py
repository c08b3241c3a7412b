"""How does the graph depend on α or δ?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from equidag.output.canvas import FORMATS
from equidag.output.figure import graph_bytes
from equidag.output.graph_words import graph_summary
from equidag.output.study_scene import study_graph_text
from pages.common import graph_findings, jobs, method_controls, state, sweep_view
from pages.common.charts import show_downloads, show_graph_downloads
from pages.common.evidence_view import show_selection
from pages.common.text import md
from pages.explore_parts import tabs

st.title("Explore", anchor=False)
analysis = state.need_data()
if not graph_findings.can_draw(analysis):
    st.stop()
lead = st.container()
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    method = method_controls.choose_method(analysis, "main", "Method")
    view = method_controls.choose_view(analysis)
    method_controls.choose_hidden_causes(analysis)
    method_controls.choose_settings(analysis, ("main",))
if not (panes := sweep_view.panes_of(analysis, ["main"])):
    st.stop()
(pane,) = panes
resampled = jobs.finished("stability", tabs.stability_key(analysis, method))
view = replace(view, frequencies=resampled and state.extras().get("graph-frequencies", True))
lead.markdown(md(graph_summary(analysis, method)))

graph, side = st.columns([2, 1], gap="medium")
with graph:
    sweep_view.show_panes(analysis, panes, view, "explore-graph", linked="sweep")
    show_downloads("graph", FORMATS, partial(graph_bytes, analysis, [method], view=view))
    show_graph_downloads("graph", partial(study_graph_text, analysis, method))
# A fixed height, so that the picture of the sweep stays under the pointer when the findings change.
with side, st.container(height=780, border=False):
    sweep_view.finish_sweeps(analysis, panes)
    st.caption(method_controls.explained(analysis, method))
    with st.container(border=True, key="evidence"), state.refusals():
        show_selection(analysis, [method])
    graph_findings.show_accidents(analysis, [method])
    graph_findings.show_notes(analysis, [method])

if method.kind in ("drawn", "truth"):
    st.caption("A given graph has no threshold to sweep. Choose a search above.")
    st.page_link("pages/compare.py", label="Next: compare it with a search →")
    st.stop()
titles = ["Whole sweep", "Change points", "Choosing δ", "Stability"]
sweep, changes, delta, stability = st.tabs(titles, **state.remember("explore-tab", titles[0]))
with sweep, state.refusals():
    if sweep.open and pane.swept:
        tabs.show_sweep(analysis, pane)
with changes:
    if changes.open and pane.swept:
        tabs.show_changes(analysis, pane)
with delta, state.refusals():
    if delta.open:
        tabs.show_delta(analysis, method)
with stability, state.refusals():
    if stability.open:
        tabs.show_stability(analysis, method)
st.page_link("pages/compare.py", label="Next: compare two methods →")
