"""Roles and adjustment sets in the drawing, which need no data."""

from dataclasses import replace
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.study import Drawing, Method
from pages.common import state
from pages.common.text import md
from pages.dag.editor import labels_of

DRAWN = Method("drawn")


def question_of(analysis: Analysis, drawing: Drawing) -> tuple[str | None, str | None]:
    """The drawing's own exposure and outcome, or else the study's."""
    study = analysis.study
    asked = drawing.exposure or study.exposure, drawing.outcome or study.outcome
    exposure, outcome = (name if name in drawing.names else None for name in asked)
    return exposure, None if outcome == exposure else outcome


def show_question(analysis: Analysis, drawing: Drawing) -> None:
    labels, study = labels_of(analysis, drawing), analysis.study
    exposure, outcome = question = question_of(analysis, drawing)
    roles = {"exposure": "Exposure (the possible cause)", "outcome": "Outcome (what it may affect)"}
    for column, (role, title), chosen in zip(st.columns(2), roles.items(), question, strict=True):
        column.selectbox(
            title,
            labels,
            index=None,
            format_func=labels.__getitem__,
            placeholder="Choose a variable",
            **state.bind(f"dag-{role}", chosen, partial(_choose, role)),
        )
    if exposure is None or outcome is None:
        st.caption("Choose two different variables to see each other one's role, and the sets to adjust for.")
        return
    if {exposure, outcome} <= analysis.labels.keys() and question != (study.exposure, study.outcome):
        st.caption(md("The other pages answer the question on the Knowledge page, which is not this one."))


def _choose(role: str, name: str | None) -> None:
    state.update(drawing=replace(state.analysis().study.drawing or Drawing(), **{role: name}))


def show_comparison_links(analysis: Analysis) -> None:
    study = analysis.study
    with st.container(horizontal=True):
        if st.button("Compare with a discovered graph →", key="dag-compare"):
            found = study.main if study.main.kind != "drawn" else replace(study.main, kind="epc")
            state.update(other=replace(study.other, kind="drawn"), main=found)
            st.switch_page("pages/compare.py")
        if st.button("Estimate the effect under your DAG →", key="dag-effects"):
            state.update(main=replace(study.main, kind="drawn"))
            st.switch_page("pages/effects.py")
