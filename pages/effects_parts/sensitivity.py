"""Checks on the estimate: hidden causes, the choice of graph and the form of the model."""

from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import effect_rows, estimator_of
from equidag.answer.rows import answer_key, estimate_key, own_set
from equidag.answer.sensitivity import doubly_robust_of, e_value_sentence, e_value_table
from equidag.answer.summary import choice_sentence, method_title
from equidag.answer.units import listed
from equidag.effects.doubly_robust import refusal
from equidag.study import Method
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.text import md
from pages.effects_parts.estimates import WIDE

MOST_OFFERED = 200


def show_sensitivity(analysis: Analysis, method: Method) -> None:
    st.subheader("Could an unmeasured confounder explain it?", anchor=False)
    st.markdown(md(e_value_sentence(analysis, method)))
    if len(table := e_value_table(analysis, method)) > 1:
        st.expander("The E-value for each set").dataframe(table, hide_index=True, column_config=WIDE)
    has_rows = estimator_of(analysis).matrix is None
    if has_rows and method.kind not in ("drawn", "truth") and not analysis.found(method).graph.is_pag:
        st.subheader("Would another sample give another graph?", anchor=False)
        with st.container(), state.refusals():
            _show_choice(analysis, method)
    st.subheader("Does it depend on the form of the model?", anchor=False)
    if reason := refusal(estimator_of(analysis)):
        st.caption(reason)
    else:
        _show_doubly_robust(analysis, method)


def _show_choice(analysis: Analysis, method: Method) -> None:
    key, runs = answer_key(analysis, method), analysis.study.settings.bootstrap_runs
    st.caption(
        f"The other intervals take the graph as given. Repeating the search and the estimate on {runs:,} "
        "resamples of the data gives one that includes the choice of graph."
    )
    if not jobs.started("choice", key) and not st.button("Include the choice of graph", key="include-choice"):
        return
    if text := jobs.background("choice", key, partial(choice_sentence, analysis, method), "Resampling"):
        st.markdown(md(text))


def _show_doubly_robust(analysis: Analysis, method: Method) -> None:
    st.caption(
        "A **doubly robust** estimate models both who is exposed and the outcome, and is right if either "
        "model is. It should agree with the regression."
    )
    rows, labels, own = effect_rows(analysis, method), analysis.labels, own_set(analysis)
    sets = [
        names for names in rows.loc[rows["identified"], "adjusted_for"] if analysis.study.outcome not in names
    ]
    sets = sorted(sets, key=len, reverse=True)[:MOST_OFFERED]
    sets += [] if own is None else [own]
    if not (sets := list(dict.fromkeys(sets))):
        st.markdown(f"{md(method_title(analysis, method))} offers no set. Choose one under Adjustment sets.")
        return
    names = sets[0]
    if len(sets) > 1:
        names = st.selectbox("Adjusted for", sets, format_func=lambda names: listed(names, labels))
    key = estimate_key(analysis), names
    if result := jobs.background(
        "robust", key, partial(doubly_robust_of, analysis, names), "Fitting the models"
    ):
        st.markdown(md(" ".join(result.sentences)))
        if result.overlap:
            show_chart(result.overlap, "overlap")
