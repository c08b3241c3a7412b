"""Covariates that may be confounders or mediators, and the user's decisions on them."""

from functools import partial
from typing import Literal

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import units_of
from equidag.answer.advice import Advice
from equidag.answer.rows import answer_key
from equidag.answer.undecided import decisions, settled, undecided, undecided_sentence, unsettled
from equidag.study import Method
from pages.common import jobs, state
from pages.common.text import md

FIRST_UNDECIDED = 10


def _settle(name: str, role: Literal["confounder", "mediator"] | None) -> None:
    with state.refusals_later():
        current = state.analysis()
        study = settled(current, name, role) if role else unsettled(current, name)
        state.update(knowledge=study.knowledge)


def show_undecided(analysis: Analysis, method: Method, advice: Advice) -> None:
    labels, units, key = analysis.labels, units_of(analysis), answer_key(analysis, method)
    table = jobs.background("undecided", key, partial(undecided, analysis, method), "Trying both roles")
    if table is None:
        return
    st.markdown(f"**{md(undecided_sentence(analysis, method, table))}**")
    if len(table):
        settle = (
            "Direct its edge on the Your DAG page." if advice.is_given else "A click records what you know."
        )
        st.caption(
            "A **confounder** comes before the exposure and is adjusted for. A **mediator** follows from it "
            f"and is left alone. Decide from what you know, never from the estimate. {settle}"
        )
    units = units.suited_to(table[["confounder_low", "mediator_high"]])
    widths, place = [3, 3, 3, 3, 3.4], st.container(gap="xsmall")
    titles = (
        "Variable",
        "If it is a confounder",
        "If it is a mediator",
        "What is at stake",
        "I know that it is a",
    )
    for column, title in (
        zip(place.columns(widths), titles[: 5 - advice.is_given], strict=False) if len(table) else ()
    ):
        column.caption(title)
    for number, (name, row) in enumerate(table.iterrows()):
        if number == FIRST_UNDECIDED:
            place = st.expander(f"{len(table) - number} more")
        cells = place.columns(widths, vertical_alignment="center")
        cells[0].markdown(f"**{md(labels[name])}**")
        cells[1].markdown(md(units.span(row["confounder_low"], row["confounder_high"])))
        cells[2].markdown(md(units.span(row["mediator_low"], row["mediator_high"])))
        cells[3].markdown(
            f":gray[the search {row['leaning']}]"
            if row["leaning"]
            else f"{row['narrowing']:.0%} of the range"
        )
        buttons = cells[4].container(horizontal=True, gap="xsmall")
        for role in () if advice.is_given else ("confounder", "mediator"):
            buttons.button(role.title(), key=f"{role}-{number}", on_click=_settle, args=(name, role))
    for number, (name, decided) in enumerate({} if advice.is_given else decisions(analysis).items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"You recorded **{md(labels[name])}** as a {decided}.", width="content")
            st.button("Take back", key=f"take-back-{number}", on_click=_settle, args=(name, None))
