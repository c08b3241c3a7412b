"""The forest plot, and the checks on its estimates."""

from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import effect_rows, estimator_of, model_sentence
from equidag.answer.rows import answer_key, estimate_key
from equidag.answer.sensitivity import doubly_robust_of, e_value_sentence, e_value_table
from equidag.answer.summary import choice_sentence, method_title
from equidag.answer.tables import level_table, shown_rows
from equidag.answer.units import listed
from equidag.effects.adjustment import MOST_SETS
from equidag.effects.doubly_robust import refusal
from equidag.output.forest import effect_table, forest_chart
from equidag.study import Method
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.text import md
from pages.effects_parts.model import bound

_SCALES = {"risk_difference": "Risk difference", "risk_ratio": "Risk ratio", "odds_ratio": "Odds ratio"}
_SETS = {"parents": "Parent sets", "optimal": "Optimal sets"}
_WIDE = {"Adjusted for": st.column_config.Column(width="large")}
MOST_OFFERED = 200


def show_estimates(analysis: Analysis, methods: list[Method]) -> None:
    fits, design = estimator_of(analysis), analysis.study.design
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if not analysis.found(methods[0]).graph.is_pag:
            st.segmented_control(
                "Adjust for",
                _SETS,
                format_func=_SETS.__getitem__,
                required=True,
                help="**Parent sets** (IDA): the exposure's direct causes in each possible graph.\n\n"
                "**Optimal sets:** the most precise valid set in each. They lean on more of the graph.",
                **bound(analysis, "sets"),
            )
        if fits.model == "binary":
            st.segmented_control(
                "Scale",
                _SCALES,
                format_func=_SCALES.__getitem__,
                required=True,
                help="The risk difference and ratio are averaged over your sample. The odds ratio is "
                "conditional, so it differs between sets even when there is no confounding.",
                **bound(analysis, "scale"),
            )
        if design.same_rows or any(sample.has_gaps for sample in fits.samples):
            st.toggle(
                "Same sample for all rows",
                help="Use only the rows that are complete on every variable, so that estimates differ by "
                "what they adjust for and not by who is in them.",
                **bound(analysis, "same_rows"),
            )

    def compute() -> tuple:
        table = effect_table(analysis, methods)
        levels = level_table(analysis, methods[0]) if len(fits.levels) > 2 else None
        return forest_chart(analysis, methods), table, levels

    key = *(answer_key(analysis, method) for method in methods), design.own_set
    if not (result := jobs.background("forest", key, compute, "Fitting the models")):
        return
    chart, table, levels = result
    show_chart(chart, "forest")
    st.caption(md(model_sentence(analysis)))
    for note, rows in table[table["estimate"].isna()].groupby("note"):
        count = f" ({len(rows):,} rows)" * (len(rows) > 1)
        st.warning(f"**{md(', '.join(rows['source'].unique()))}**{count}: {md(note)}")
    if design.every_set or not table["every_set"].all():
        st.toggle(f"Fit every set, up to {MOST_SETS:,}", **bound(analysis, "every_set"))
    if levels is not None:
        st.markdown("**Every level of the exposure**")
        st.dataframe(levels, hide_index=True)
    panel = st.expander(f"All {len(table):,} rows as a table", key="all-rows", on_change="rerun")
    if panel.open:
        panel.dataframe(shown_rows(analysis, table), hide_index=True, column_config=_WIDE)


def show_sensitivity(analysis: Analysis, method: Method) -> None:
    st.subheader("Could an unmeasured confounder explain it?", anchor=False)
    st.markdown(md(e_value_sentence(analysis, method)))
    if len(table := e_value_table(analysis, method)) > 1:
        st.expander("The E-value for each set").dataframe(table, hide_index=True, column_config=_WIDE)
    if method.kind not in ("drawn", "truth") and not analysis.found(method).graph.is_pag:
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
        f"The intervals above take the graph as given. Repeating the search and the estimate on {runs:,} "
        "resamples of the rows gives one that includes the choice of graph."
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
    rows, labels, own = effect_rows(analysis, method), analysis.labels, analysis.study.design.own_set
    sets = [
        names for names in rows.loc[rows["identified"], "adjusted_for"] if analysis.study.outcome not in names
    ]
    sets = sorted(sets, key=len, reverse=True)[:MOST_OFFERED]
    sets += [] if own is None else [tuple(name for name in estimator_of(analysis).covariates if name in own)]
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
