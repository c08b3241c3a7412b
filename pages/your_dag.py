"""Does the graph that I believe in agree with my data?"""

import streamlit as st

from equidag.output.dag_check import check_headline
from equidag.study import Drawing
from pages.common import state
from pages.common.text import md
from pages.your_dag_parts.check import show_check, show_unknown_names
from pages.your_dag_parts.editor import show_editor
from pages.your_dag_parts.question import question_of, show_comparison_links, show_question
from pages.your_dag_parts.start import show_exports, show_starts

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

lead = st.container(key="dag-lead")
with st.container():  # always there, so that a message does not rebuild the picture
    show_unknown_names(analysis, drawing)
exposure, outcome = question_of(analysis, drawing)
show_editor(analysis, drawing, exposure, outcome)
with st.expander("Paste DAGitty text, or start again"):
    show_starts(analysis, is_empty=False)
with st.expander("Export as DAGitty, DOT, GraphML, Tetrad or an edge list"):
    show_exports(analysis, drawing, exposure, outcome)

answer = None
if analysis.data is not None:
    st.subheader("Do the data agree?", anchor=False)
    with st.container(), state.refusals():
        if check := show_check(analysis, drawing):
            answer = check_headline(check)

st.subheader("What to adjust for", anchor=False)
with st.container(), state.refusals():
    sets = show_question(analysis, drawing)
    if analysis.data is None:
        answer = sets or "Draw the arrows, then choose an exposure and an outcome below."
lead.markdown(f"**{md(answer or 'Your DAG has not been checked against the data yet.')}**")

if analysis.data is None:
    st.page_link("pages/data.py", label="Next: load data, to test the arrows that you left out →")
else:
    show_comparison_links(analysis)
