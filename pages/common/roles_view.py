"""Each covariate's role, with its reason lit up in the graph. No data are needed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from equidag.answer.advice import MEANINGS, Advice, Path
from equidag.effects.roles import ROLE_NAMES
from equidag.output.tables import csv_bytes
from pages.common import jobs, state
from pages.common.charts import show_downloads
from pages.common.graph_view import Clicks, show_graph
from pages.common.text import md

MOST_DRAWN = 150
_BASES = {"Follows from your knowledge": "Your knowledge", "Suggested by the data": "Data suggest"}


def show_advice(advice: Advice) -> None:
    """What to adjust for, what to leave alone, and what is open."""
    sentences = advice.sentences()
    for column, (heading, text) in zip(
        st.columns(len(sentences), border=True), sentences.items(), strict=True
    ):
        column.markdown(f"**{heading}**  \n{md(text)}")


def show_paths(
    advice: Advice,
    key: str,
    paths: Sequence[Path],
    on_node: Callable[[str], object] | None = None,
    **options: Any,
) -> None:
    """The graph with some paths lit. Without `positions` among the options, it has the study's."""
    if len(advice.graph.names) > MOST_DRAWN:
        return
    is_study = "positions" not in options

    def happened(clicks: Clicks) -> None:
        if is_study and clicks.moved is not None:
            state.update(positions=clicks.moved)
        if on_node and clicks.node:
            on_node(clicks.node)

    show_graph(
        advice.found,
        key=key,
        labels=advice.labels,
        knowledge=advice.knowledge,
        exposure=advice.exposure,
        outcome=advice.outcome,
        latent=advice.unmeasured,
        highlight=paths,
        on_event=happened,
        **{"positions": state.analysis().study.positions, "height": 440} | options,
    )


def show_roles(advice: Advice, key: str, **graph_options: Any) -> None:
    """Keep one `advice` between runs: it remembers its results. `graph_options` go to `show_graph`."""
    table = jobs.background(f"{key}-table", advice, advice.roles_table, "Finding the roles")
    if table is None:
        return
    if table.empty:
        st.markdown("There is no variable besides the exposure and the outcome.")
        return
    chosen = state.extras().get(f"{key}-variable")
    chosen = chosen if chosen in table.index else None

    def choose(name: str | None) -> None:
        state.extras()[f"{key}-variable"] = name

    def pick() -> None:
        for row, _ in st.session_state[f"{key}-rows"].selection.cells:
            choose(table.index[row])

    caption = (
        "Click a variable to see why. Where it has several roles, each holds in some of the possible graphs."
    )
    if not advice.is_given:
        caption += (
            " A role based on **your knowledge** follows from your tiers and arrows. Any other is only "
            "**suggested by the data**, and arrows found within a tier are often wrong."
        )
    st.caption(caption)
    listing, picture = st.columns(2)
    with listing:
        brief = table.drop(columns=["In which graphs", "Your knowledge puts it"], errors="ignore")
        st.dataframe(
            brief.replace({"Basis": _BASES}) if "Basis" in brief else brief,
            hide_index=True,
            height="content" if len(table) <= 14 else 520,
            row_height=56 if table["Role"].str.len().max() > 32 else None,
            column_config={"Role": st.column_config.Column(width=200)},
            key=f"{key}-rows",
            on_select=pick,
            selection_mode="single-cell",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            meanings = (f"- **{ROLE_NAMES[role].capitalize()}:** {text}." for role, text in MEANINGS.items())
            st.popover("What the roles mean").markdown("\n".join(meanings))
            show_downloads(key, ["csv"], lambda _: csv_bytes(table))
    with picture:
        st.selectbox(
            "Show why",
            list(table.index),
            index=None,
            format_func=advice.labels.__getitem__,
            placeholder="Choose a variable to see the reason for its role",
            label_visibility="collapsed",
            **state.bind(f"{key}-variable", chosen, choose),
        )
        drawing, words = st.container(), st.container(key=f"{key}-reasons")
        reasons = advice.reasons(chosen) if chosen else []
        if len(reasons) > 1:
            texts = [md(reason.text) for reason in reasons]
            text = words.radio("Reasons", texts, key=f"{key}-reason", label_visibility="collapsed")
            reasons = [reasons[texts.index(text)]]
        elif reasons:
            words.markdown(md(reasons[0].text))
        with drawing:
            paths, selected = reasons[0].paths if reasons else (), [chosen] if chosen else []
            show_paths(advice, f"{key}-graph", paths, choose, selected=selected, **graph_options)
