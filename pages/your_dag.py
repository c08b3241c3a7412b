"""Does the graph that I believe in agree with my data?"""

import streamlit as st

from equidag.output.dag_check import check_headline
from equidag.study import Drawing
from pages.common import state
from pages.common.text import md
from pages.dag.check import show_check, show_mismatches
from pages.dag.editor import show_editor
from pages.dag.question import question_of, show_comparison_links, show_question
from pages.dag.start import show_exports, show_starts

st.title("Your DAG", anchor=False)
analysis = state.analysis()
drawing = analysis.study.drawing or Drawing()
if not drawing.names:
    st.markdown(
        "A **DAG** is a diagram of what you believe causes what. Bring yours, and Equidag shows what to "
        "adjust for and, once data are loaded, whether they contradict it."
    )
    show_starts(analysis, is_empty=True)
    st.stop()

lead = st.empty()
with st.container():  # always there, so that a message does not rebuild the picture
    noted_for, notes = state.extras().get("dag-notes", ((), []))
    if notes and noted_for == drawing.edges:
        st.info(md(" ".join(notes)))
    if analysis.data is not None:
        show_mismatches(analysis, drawing)
exposure, outcome = question_of(analysis, drawing)
show_editor(analysis, drawing, exposure, outcome)
with st.expander("Paste DAGitty text, or start again"):
    show_starts(analysis, is_empty=False)
with st.expander("Export as DAGitty, DOT, GraphML, Tetrad or an edge list"):
    show_exports(analysis, drawing, exposure, outcome)

st.subheader("Do the data agree?", anchor=False)
answer = "Your DAG has not been checked against data."
with st.container(), state.refusals():
    if analysis.data is None:
        st.markdown("Load data to test the arrows that you left out. The drawing is kept.")
        st.page_link("pages/data.py", label="Go to the Data page →")
    elif check := show_check(analysis, drawing):
        answer = check_headline(check)
lead.markdown(f"**{md(answer)}**")

st.subheader("What to adjust for", anchor=False)
with st.container(), state.refusals():
    show_question(analysis, drawing)
if analysis.data is not None:
    show_comparison_links(analysis)
