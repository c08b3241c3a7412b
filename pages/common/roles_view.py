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
    marked: Sequence[str] = (),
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
        marked=marked,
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

    if not advice.is_given:
        st.caption(
            "A role **follows from your knowledge** when your tiers and arrows give it with no edge dropped. "
            "Any other is only **suggested by the data**, and arrows found within a tier are often wrong."
        )
    st.dataframe(
        table,
        hide_index=True,
        height="content" if len(table) <= 15 else 420,
        key=f"{key}-rows",
        on_select=pick,
        selection_mode="single-cell",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Show why",
            list(table.index),
            index=None,
            format_func=advice.labels.__getitem__,
            placeholder="Click a row or a node, or choose",
            width=300,
            **state.bind(f"{key}-variable", chosen, choose),
        )
        with st.popover("What the roles mean"):
            st.markdown(
                "\n".join(
                    f"- **{ROLE_NAMES[role].capitalize()}:** {text}." for role, text in MEANINGS.items()
                )
            )
        show_downloads(key, ["csv"], lambda _: csv_bytes(table))
    reasons = advice.reasons(chosen) if chosen else []
    with st.container(key=f"{key}-reasons"):
        if len(reasons) > 1:
            texts = [md(reason.text) for reason in reasons]
            text = st.radio(
                "Reasons", texts, key=f"{key}-reason", label_visibility="collapsed", width="stretch"
            )
            reasons = [reasons[texts.index(text)]]
        elif reasons:
            st.markdown(md(reasons[0].text))
    paths = reasons[0].paths if reasons else ()
    show_paths(advice, f"{key}-graph", paths, [chosen] if chosen else [], choose, **graph_options)
