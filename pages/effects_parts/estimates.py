"""The forest plot, and the choices that change it."""

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import estimator_of, model_sentence
from equidag.answer.rows import answer_key
from equidag.answer.summary import method_title
from equidag.answer.tables import level_table, shown_rows
from equidag.effects.adjustment import MOST_SETS
from equidag.output.forest import effect_table, forest_chart
from equidag.study import Method
from pages.common import jobs
from pages.common.charts import show_chart
from pages.common.text import md
from pages.effects_parts.model import bound

_SCALES = {"risk_difference": "Risk difference", "risk_ratio": "Risk ratio", "odds_ratio": "Odds ratio"}
_SETS = {"parents": "Parent sets", "optimal": "Optimal sets"}
WIDE = {"Adjusted for": st.column_config.Column(width="large")}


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
    in_headline = (table["source"] == method_title(analysis, methods[0])) & ~table["identified"]
    for note, rows in table[table["estimate"].isna() & ~in_headline].groupby("note"):
        count = f" ({len(rows):,} rows)" * (len(rows) > 1)
        st.warning(f"**{md(', '.join(rows['source'].unique()))}**{count}: {md(note)}")
    if design.every_set or not table["every_set"].all():
        st.toggle(f"Fit every set, up to {MOST_SETS:,}", **bound(analysis, "every_set"))
    if levels is not None:
        st.markdown("**Every level of the exposure**")
        st.dataframe(levels, hide_index=True)
    panel = st.expander(f"All {len(table):,} rows as a table", key="all-rows", on_change="rerun")
    if panel.open:
        panel.dataframe(shown_rows(analysis, table), hide_index=True, column_config=WIDE)
