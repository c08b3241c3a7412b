"""The whole sweep, its changes, the choice of δ, and stability."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.rows import estimate_key
from equidag.output import tuning_charts
from equidag.output.sweep_chart import change_points, sweep_chart
from equidag.output.tables import csv_bytes
from equidag.study import Method
from pages.common import jobs, state
from pages.common.charts import show_chart, show_downloads
from pages.common.clickable_rows import show_clickable_rows
from pages.common.method_controls import set_method, set_setting
from pages.common.sweep_view import Pane, question_key
from pages.common.text import md

QUICK_CELLS = 50_000  # rows × variables up to which resampling starts without being asked


def show_sweep(analysis: Analysis, pane: Pane) -> None:
    st.markdown("Every graph along the slider. Click or drag in the picture to move the slider there.")
    chart = None
    with st.container(), state.refusals():
        key = pane.key, estimate_key(analysis), analysis.study.design
        chart = jobs.background(
            "sweep-chart",
            key,
            partial(sweep_chart, analysis, pane.anchor),
            "Estimating the effect at each step",
        )
    show_chart(chart or sweep_chart(analysis, pane.anchor, effects=False), "sweep")


def show_changes(analysis: Analysis, pane: Pane) -> None:
    table = analysis.memo.get("change points", pane.key, partial(change_points, analysis, pane.anchor))
    if table.empty:
        st.markdown("The graph is the same all along the slider.")
        return
    st.markdown(
        f"The graph changes at {len(table)} of the slider's {len(pane.steps)} steps. "
        "Click a row to go there. The CSV file has long lists in full."
    )
    titles = {
        "threshold": "At",
        "edges": "Edges",
        "went": "Went",
        "came": "Came",
        "roles": "Roles that change",
        "turned": "Now marked",
    }
    titles = {column: title for column, title in titles.items() if table[column].astype(bool).any()}
    shown = table.assign(
        **{column: table[column].map(_first_few) for column in ("went", "came", "roles", "turned")}
    )
    show_clickable_rows(
        shown, titles, "change-points", lambda row: state.update(main=pane.steps[row["step"]])
    )
    show_downloads("changes", ["csv"], lambda _: csv_bytes(table.drop(columns="step")))


def _first_few(listing: str) -> str:
    items = listing.split("; ")
    shown = items if len(items) <= 3 else [*items[:2], f"and {len(items) - 2} more"]
    return "\n".join(f"• {item}" for item in shown) if len(shown) > 1 else listing


def show_delta(analysis: Analysis, method: Method) -> None:
    st.markdown(
        "**δ** is the size below which an association counts as negligible. The e-PC paper chooses it from "
        "subsamples of the rows: it takes the first δ past which a larger one no longer only removes edges."
    )
    cells = analysis.measure.n * len(analysis.labels)
    quick = (
        analysis.study.settings.measure == "correlation"
        and cells <= QUICK_CELLS
        and len(analysis.labels) <= 15
    )
    asked = quick or jobs.started("delta", analysis.search_key)
    if not (asked or st.button("Choose δ from subsamples", type="primary", key="start-delta")):
        return
    if choice := jobs.background("delta", analysis.search_key, analysis.delta_choice, "Choosing δ"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(md(tuning_charts.delta_text(analysis)), width="stretch")
            adopted = (method.kind, method.c, method.delta) == ("epc", choice.c, None)
            st.button(
                "In use"
                if adopted
                else "Adopt this δ"
                if method.kind == "epc"
                else "Switch to e-PC with this δ",
                type="primary",
                disabled=adopted,
                on_click=partial(set_method, "main", kind="epc", c=choice.c, delta=None),
            )
        show_chart(tuning_charts.delta_chart(analysis), "delta")


def stability_key(analysis: Analysis, method: Method) -> Hashable:
    return question_key(analysis), method, analysis.study.design


def show_stability(analysis: Analysis, method: Method) -> None:
    st.markdown(
        "Would another sample give the same answer? The **bootstrap** draws the rows again with replacement, "
        "and repeats the whole analysis on each resample."
    )
    key, runs = stability_key(analysis, method), analysis.study.settings.bootstrap_runs
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Resamples",
            min(20, runs),
            max(20_000, runs),
            step=100,
            width=170,
            **state.bind("bootstrap-runs", runs, partial(set_setting, "bootstrap_runs")),
        )
        if not (jobs.started("stability", key) or st.button("Run the bootstrap", type="primary")):
            return
    known = jobs.finished("stability", key)
    if not (
        result := jobs.background("stability", key, partial(analysis.stability, method), "Resampling", keep=8)
    ):
        return
    if not known:
        st.rerun()  # the graph above can now show the frequencies
    st.markdown(f"**{md(tuning_charts.stability_text(analysis, method))}**")
    st.toggle("Draw frequent edges thicker in the graph", **state.remember("graph-frequencies", True))
    edges, rest = st.columns(2, gap="large")
    if len(result.edges):
        with edges:
            show_chart(tuning_charts.edge_stability_chart(analysis, method), "edge-stability")
    with rest:
        if np.isfinite(result.low):
            show_chart(tuning_charts.effect_stability_chart(analysis, method), "effect-stability")
        if not result.roles["variable"].isin(analysis.knowledge.baseline).all():
            show_chart(tuning_charts.role_stability_chart(analysis, method), "role-stability")
