"""Roles and adjustment sets in the drawing, which need no data."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.advice import Advice
from equidag.answer.sets import ValidSets
from equidag.study import Drawing, Method
from pages.common import jobs, state
from pages.common.question_boxes import choose_question
from pages.common.roles_view import show_roles
from pages.common.sets_view import show_own_set, show_sets
from pages.your_dag_parts.editor import labels_of, tiers_of

DRAWN = Method("drawn")
VIEWS = ("Adjustment sets", "Each variable’s role", "Check a set of your own")


def question_of(analysis: Analysis, drawing: Drawing) -> tuple[str | None, str | None]:
    """The drawing's own exposure and outcome, or else the study's."""
    study = analysis.study
    asked = drawing.exposure or study.exposure, drawing.outcome or study.outcome
    exposure, outcome = (name if name in drawing.names else None for name in asked)
    return exposure, None if outcome == exposure else outcome


def show_question(analysis: Analysis, drawing: Drawing) -> str | None:
    """With no data, returns the answer in a sentence for the page to lead with."""
    labels, study = labels_of(analysis, drawing), analysis.study
    exposure, outcome = question = question_of(analysis, drawing)
    choose_question(labels, question, _choose, "dag-")
    if exposure is None or outcome is None:
        st.caption("Choose two different variables to see each other one's role, and the sets to adjust for.")
        return None
    if {exposure, outcome} <= analysis.labels.keys() and question != (study.exposure, study.outcome):
        st.caption("The other pages answer the question on the Knowledge page, which is not this one.")
    key = analysis.graph_key(DRAWN), question
    advice = analysis.memo.get(
        "drawn advice",
        key,
        lambda: Advice(analysis.found(DRAWN), exposure, outcome, analysis.labels, tiers_of(analysis)),
    )
    view = st.segmented_control(
        "Show", VIEWS, required=True, label_visibility="collapsed", **state.remember("dag-view", VIEWS[0])
    )
    positions = st.session_state.get("dag-drawn-at", drawing.positions)
    if view == VIEWS[0]:
        show_sets(advice, "dag-sets")
    elif view == VIEWS[1]:
        show_roles(advice, "dag-roles", positions=positions)
    else:
        show_own_set(advice, "dag-own", drawing.adjusted, partial(_choose, "adjusted"), positions=positions)
    if analysis.data is not None:
        return None
    return jobs.background("dag-answer", advice, partial(_answer, advice), "Finding a set")


def _answer(advice: Advice) -> str:
    valid = ValidSets(advice)
    sets, _ = valid.listing("minimal", 1)
    if not any(sets):
        return valid.summary()
    effect = f"the effect of {advice.labels[advice.exposure]} on {advice.labels[advice.outcome]}"
    return f"If your DAG is right, adjusting for {advice.named(sets[0], 10)} is enough for {effect}."


def _choose(field: str, value: Any) -> None:
    state.update(drawing=replace(state.analysis().study.drawing or Drawing(), **{field: value}))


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
