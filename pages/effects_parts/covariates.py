"""Undecided covariates, adjustment sets and mediation."""

from functools import partial
from typing import Literal

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import effect_rows, fit_sets, units_of
from equidag.answer.advice import Advice
from equidag.answer.mediation import mediation_key, mediation_of, possible_mediators
from equidag.answer.rows import answer_key, estimate_key
from equidag.answer.tables import estimate_columns, shown_rows
from equidag.answer.undecided import decisions, settled, undecided, undecided_sentence, unsettled
from equidag.study import Method
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.sets_view import show_own_set, show_sets
from pages.common.text import md
from pages.effects_parts.model import bound, set_design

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


def show_adjustment(analysis: Analysis, method: Method, advice: Advice) -> None:
    design = analysis.study.design
    show_sets(
        advice,
        "sets",
        lambda sets: estimate_columns(analysis, fit_sets(analysis, sets)),
        estimate_key(analysis),
    )
    rows = effect_rows(analysis, method)
    if len(rows) > 1:
        kind = "optimal" if design.sets == "optimal" or advice.graph.is_pag else "parent"
        title = f"The {len(rows):,} {kind} sets behind the range, each valid in some of the possible graphs"
        panel = st.expander(title, key="possible-sets", on_change="rerun")
        if panel.open:
            panel.dataframe(shown_rows(analysis, rows), hide_index=True)
    st.divider()
    place = show_own_set(advice, "sets", design.own_set, lambda names: set_design(own_set=names or None))
    if names := [name for name in design.own_set or () if name in advice.labels and name in analysis.labels]:
        row = fit_sets(analysis, [[name for name in names if name not in (advice.exposure, advice.outcome)]])
        text = f"Your set gives {units_of(analysis).of_rows(row)}, with n = {row['n'][0]:,}. {row['note'][0]}"
        place.markdown(md(f"{text} It is in the forest plot too."))


def show_mediation(analysis: Analysis, method: Method) -> None:
    design, labels, offered = analysis.study.design, analysis.labels, possible_mediators(analysis, method)
    st.caption(
        "Mediation splits the **total** effect into an **indirect** part, which runs through one variable, "
        "and a **direct** part, which is all the rest."
    )
    if not offered:
        st.markdown(
            "**No variable can lie between the exposure and the outcome,** so there is nothing to split."
        )
        return
    mediator = design.mediator if design.mediator in offered else None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.selectbox(
            "Mediator",
            offered,
            index=None,
            format_func=labels.__getitem__,
            placeholder="Choose a variable",
            width=320,
            **state.bind("design-mediator", mediator, lambda name: set_design(mediator=name)),
        )
        st.toggle(
            "Allow for interaction",
            help="Lets the mediator's effect on the outcome differ with the exposure.",
            **bound(analysis, "interaction"),
        )
    if mediator is None:
        return
    key, compute = mediation_key(analysis, method), partial(mediation_of, analysis, method)
    if result := jobs.background("mediation", key, compute, "Splitting the effect"):
        if result.chart is None:
            st.warning(md(" ".join(result.sentences)))
        else:
            st.markdown(f"**{md(result.sentences[0])}** {md(' '.join(result.sentences[1:]))}")
            show_chart(result.chart, "mediation")
