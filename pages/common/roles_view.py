"""Each covariate's role, with its reason lit up in the graph. No data are needed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from equidag.answer.advice import Advice, Path
from equidag.answer.reasons import MEANINGS, reasons_for
from equidag.effects.roles import ROLE_NAMES
from equidag.output.tables import csv_bytes
from pages.common import jobs, state
from pages.common.charts import show_downloads
from pages.common.graph_view import Clicks, show_graph
from pages.common.text import md

MOST_DRAWN = 150
_COLOURS = {"Adjust": "orange", "Leave alone": "green", "Undecided": "violet"}


def show_advice(advice: Advice) -> None:
    """What to adjust for, what to leave alone, and what is open."""
    sentences = advice.sentences("\n")
    for column, (heading, text) in zip(
        st.columns(len(sentences), border=True), sentences.items(), strict=True
    ):
        column.markdown("  \n".join([f"**{heading}**", *map(md, text.splitlines())]))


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

    defaults: dict[str, Any] = {"positions": state.analysis().study.positions, "height": 440}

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
        **defaults | options,
    )


def show_roles(advice: Advice, key: str, **graph_options: Any) -> None:
    """Keep one `advice` between runs: it remembers its results. `graph_options` go to `show_graph`."""
    table = jobs.background(f"{key}-table", advice, advice.roles_table, "Finding the roles")
    if table is None:
        return
    if table.empty:
        st.markdown("There is no variable besides the exposure and the outcome.")
        return
    names, actions = list(table.index), {each.name: each.action for each in advice.covariates}
    chosen = state.extras().get(f"{key}-variable", "")
    if chosen not in names:
        chosen = (advice.with_action("Undecided") or names)[0]

    def choose(name: str) -> None:
        if name in names:
            state.extras()[f"{key}-variable"] = name

    def title(name: str) -> str:
        badge = f":{_COLOURS.get(actions[name], 'gray')}-badge[{table.at[name, 'What to do']}]"
        return f"**{md(advice.labels[name])}** {badge}"

    caption = (
        "Choose a variable to see why. Several roles mean that each holds in some of the possible graphs."
    )
    if not advice.is_given:
        caption += (
            " A role either **follows from your knowledge** or is only **suggested by the data**, and arrows "
            "found within a tier are often wrong."
        )
    st.caption(caption)
    listing, picture = st.columns([2, 3], gap="medium")
    with listing:
        details = table["Role"] if advice.is_given else table["Role"] + ". " + table["Basis"] + "."
        with st.container(height="content" if len(names) <= 12 else 620, border=False):
            st.radio(
                "Show the reason for",
                names,
                format_func=title,
                captions=list(details),
                label_visibility="collapsed",
                **state.bind(f"{key}-variable", chosen, choose),
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            meanings = (f"- **{ROLE_NAMES[role].capitalize()}:** {text}." for role, text in MEANINGS.items())
            st.popover("What the roles mean").markdown("\n".join(meanings))
            show_downloads(key, ["csv"], lambda _: csv_bytes(table))
    with picture:
        reasons = {md(reason.text): reason for reason in reasons_for(advice, chosen)}
        text = next(iter(reasons))
        with st.container(key=f"{key}-reasons"):
            if len(reasons) > 1:
                text = st.radio("Reasons", reasons, key=f"{key}-reason", label_visibility="collapsed")
            else:
                st.markdown(text)
        show_paths(advice, f"{key}-graph", reasons[text].paths, choose, selected=[chosen], **graph_options)
