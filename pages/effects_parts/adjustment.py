"""Valid sets with their estimates, and a set of the user's own."""

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import effect_rows, fit_sets, units_of
from equidag.answer.advice import Advice
from equidag.answer.rows import estimate_key, own_set
from equidag.answer.tables import estimate_columns, shown_rows
from equidag.study import Method
from pages.common.sets_view import show_own_set, show_sets
from pages.common.text import md
from pages.effects_parts.model import set_design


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
    if names := own_set(analysis):
        row = fit_sets(analysis, [names])
        text = f"Your set gives {units_of(analysis).of_rows(row)}, with n = {row['n'][0]:,}. {row['note'][0]}"
        place.markdown(md(f"{text} It is in the forest plot too."))
