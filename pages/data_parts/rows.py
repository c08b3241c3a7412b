"""Row filters, and what becomes of rows with missing values."""

from dataclasses import replace
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.carry_over import guesses_of
from equidag.data.columns import as_categories, level_names, value_text
from equidag.data.describe import row_flow
from equidag.data.prepare import filter_rows, filter_text, kind_of, recorded
from equidag.data.recipe import Filter, Preparation, Test, Variable
from equidag.output.data_charts import flow_chart, missing_chart
from pages.common import charts, jobs, state
from pages.common.text import md
from pages.data_parts.editing import change, on_click

MOST_OFFERED = 200
METHODS = {
    "em": (
        "Keep incomplete rows (recommended)",
        "Correlations come from all rows (EM). Each test counts only the rows that have its variables.",
    ),
    "complete": ("Complete rows only", "A row with any gap in a variable in use is left out."),
    "pairwise": (
        "Pairwise correlations, as in the e-PC paper",
        "Each uses the rows with both variables, but tests count all rows, which overstates the evidence.",
    ),
    "testwise": ("Test-wise deletion", "Each test is made on the rows that have its variables. Slower."),
    "impute": (
        "Multiple imputation",
        "Gaps are filled several times; tests and estimates are pooled. Slowest.",
    ),
}


def show_rows(analysis: Analysis, data: pd.DataFrame) -> None:
    preparation = analysis.study.preparation
    settings = {name: guess.variable for name, guess in guesses_of(analysis).items()} | preparation.settings
    st.markdown("Keep only some rows, such as those with age ≥ 65. A row must pass every filter.")
    listed = st.container(gap="xxsmall")
    for at, rule in enumerate(preparation.filters):
        with listed.container(horizontal=True, vertical_alignment="center", key=f"rule-{at}"):
            st.markdown(
                md(filter_text(rule, settings.get(rule.column, Variable(rule.column)))), width="stretch"
            )
            st.button("Remove", key=f"unfilter-{at}", type="tertiary", **on_click(partial(_without, rule)))
    _show_new_filter(data, settings)
    with state.refusals():
        if chart := jobs.background("flow", analysis.rows_key, lambda: flow_chart(analysis), "Counting rows"):
            charts.show_chart(chart, "row-flow")


def _without(rule: Filter, preparation: Preparation) -> Preparation:
    return replace(preparation, filters=tuple(other for other in preparation.filters if other != rule))


def _show_new_filter(data: pd.DataFrame, settings: dict[str, Variable]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Filter on",
            list(data),
            None,
            lambda name: " · ".join(filter(None, [name, settings[name].label])),
            placeholder="Choose a column",
            filter_mode="contains",
            key="filter-column",
        )
        if name is None:
            return
        variable = settings[name]
        column = recorded(data, variable)
        is_number = kind_of(variable, column) == "continuous" and column.dtype.kind != "M"
        tests = [test for test in get_args(Test) if is_number or test.startswith("is")]
        test = st.selectbox("Condition", tests, width=150)
        values: tuple[str, ...] = ()
        if test != "is recorded" and is_number:
            number = st.number_input(
                "Value", value=None, format="%g", width=150, help="Before any transform."
            )
            values = () if number is None else (value_text(number),)
        elif test != "is recorded":
            levels = list(as_categories(column, variable).cat.categories[:MOST_OFFERED])
            names = dict(zip(levels, level_names(variable, levels), strict=True))
            values = tuple(
                st.multiselect(
                    "Values",
                    list({name: value for value, name in names.items()}.values()),  # merged levels once
                    format_func=lambda value: names.get(value, value),
                    select_all=False,
                    accept_new_options=len(levels) == MOST_OFFERED,
                )
            )
        st.button(
            "Add filter", type="primary", on_click=_add, args=(data, variable, Filter(name, test, values))
        )


def _add(data: pd.DataFrame, variable: Variable, rule: Filter) -> None:
    with state.refusals_later():
        old = state.analysis().study.preparation
        new = replace(old.edited(variable), filters=tuple(dict.fromkeys((*old.filters, rule))))
        filter_rows(data, new)  # refuses a filter that cannot be applied
        change(lambda _: new)
        st.session_state["filter-column"] = None


def show_missing(analysis: Analysis) -> None:
    found = jobs.background(
        "missing",
        analysis.rows_key,
        lambda: (row_flow(analysis.prepared), missing_chart(analysis)),
        "Finding gaps",
    )
    if found is None:
        return
    flow, chart = found
    if chart is None:
        st.success("No value is missing in the rows and variables in use.")
        return
    rows, complete = flow["Rows"].iloc[-2:]
    st.markdown(
        f"**{rows - complete:,} of {rows:,} rows ({1 - complete / rows:.0%}) lack at least one value.**"
    )
    settings = analysis.study.settings
    st.radio(
        "How the search treats them",
        list(METHODS),
        format_func=lambda method: METHODS[method][0],
        captions=[caption for _, caption in METHODS.values()],
        help="No method can correct for gaps that depend on the missing values themselves.",
        **state.bind(
            "missing", settings.missing, lambda new: state.update(settings=replace(settings, missing=new))
        ),
    )
    charts.show_chart(chart, "missing-values")
