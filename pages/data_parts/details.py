"""The dialog on one variable's unit, missing codes and levels."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from equidag.data.bounds import stand_ins, with_stand_ins
from equidag.data.columns import as_categories, level_names, stray_text, value_text, without_codes
from equidag.data.guess import MOST_LISTED, with_missing
from equidag.data.prepare import kind_of, recorded
from equidag.data.recipe import Level, Variable
from pages.common import state
from pages.common.text import md
from pages.data_parts.editing import change, edit_variable, spoken


@st.dialog("Unit, missing codes and levels", on_dismiss="rerun")
def show_details(name: str) -> None:
    analysis = state.analysis()
    assert isinstance(analysis.data, pd.DataFrame)
    variable, column = analysis.study.preparation.settings[name], analysis.data[name]
    st.markdown(f"**{md(variable.label or name)}**")
    continuous = kind_of(variable, column) == "continuous"
    if continuous:
        st.text_input(
            "Unit",
            placeholder="such as mg/dL",
            **state.bind("unit", variable.unit, lambda new: edit_variable(name, unit=new.strip())),
        )
    # Codes lie at the ends of the range, so those are offered.
    values = stray_text(column) or sorted(column.dropna().unique())
    offered = list(dict.fromkeys([*variable.missing, *map(value_text, [*values[:15], *values[-15:]])]))
    named = dict(zip(offered, level_names(variable, offered), strict=True))

    def mark(codes: list[str]) -> None:
        change(
            lambda preparation: preparation.edited(with_missing(column, preparation.settings[name], codes))
        )

    st.multiselect(
        "Values that mean “missing”",
        offered,
        format_func=lambda value: value if named.get(value, value) == value else f"{value} ({named[value]})",
        accept_new_options=True,
        select_all=False,
        placeholder="Choose or type, such as 99",
        **state.bind("codes", list(variable.missing), mark),
    )
    if continuous:
        _show_stand_ins(variable, stray_text(without_codes(column, variable.missing)))
    else:
        _show_levels(variable, as_categories(recorded(analysis.data, variable), variable))
    if st.button("Done", type="primary"):
        st.rerun()


def _show_levels(variable: Variable, values: pd.Series) -> None:
    if len(values.cat.categories) > MOST_LISTED:
        return
    labels, counts = {level.value: level.label for level in variable.levels}, values.value_counts()
    levels = [Level(value, labels.get(value, "")) for value in values.cat.categories]
    absent = [level for level in variable.levels if level.value not in counts]

    def store(new: list[Level]) -> None:
        edit_variable(variable.name, levels=(*new, *absent))

    st.caption(
        "Levels in order; effects compare with the first. Levels that are given the same name are merged."
    )
    for at, level in enumerate(levels):

        def rename(label: str, at: int = at) -> None:
            store([*levels[:at], replace(levels[at], label=label.strip()), *levels[at + 1 :]])

        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{md(level.value)} :gray[({counts[level.value]:,})]", width=140)
            st.text_input(
                f"Name of level {spoken(level.value)}",
                placeholder=level.value,
                label_visibility="collapsed",
                **state.bind(f"level-{at}", level.label, rename),
            )
            raised = [*levels[: at - 1], level, levels[at - 1], *levels[at + 1 :]]
            st.button("↑", key=f"raise-{at}", disabled=not at, on_click=store, args=(raised,), help="Move up")


def _show_stand_ins(variable: Variable, texts: list[str]) -> None:
    if not 0 < len(texts) <= MOST_LISTED:
        return
    numbers = stand_ins(variable)
    for at, text in enumerate(texts):

        def store(number: float | None, text: str = text) -> None:
            new = {text: "" if number is None else value_text(number)}
            change(lambda old: old.edited(with_stand_ins(old.settings[variable.name], new)))

        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"“{md(text)}” stands for", width=170)
            st.number_input(
                f"Number for {spoken(text).strip()}",
                value=None,
                format="%g",
                label_visibility="collapsed",
                **state.bind(f"stand-in-{at}", float(numbers[text]) if text in numbers else None, store),
            )
