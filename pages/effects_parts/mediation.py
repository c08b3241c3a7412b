"""Direct and indirect effects."""

from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.mediation import mediation_key, mediation_of, possible_mediators
from equidag.study import Method
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.text import md
from pages.effects_parts.model import bound, set_design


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
            st.markdown(f"**{md(result.sentences[0])}**")
            st.markdown("\n".join(f"- {md(sentence)}" for sentence in result.sentences[1:]))
            show_chart(result.chart, "mediation")
