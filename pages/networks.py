"""Which of my thousands of genes are connected?"""

from dataclasses import replace

import streamlit as st

from equidag.independence.rule import DEFAULT_C
from equidag.networks.examples import GENE_EXAMPLES
from pages.common import state
from pages.common.charts import preload_charts
from pages.common.text import md
from pages.networks_parts import choices, compare, source, views

QUICK = 2500  # genes up to which the search starts unasked
ALPHAS = (1e-6, 1e-5, 0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2)
MARGINS = (4.0, 3.5, 3.0, 2.5, 2.0, 1.8)
VIEWS = {
    "Hubs": views.show_hubs,
    "One gene": views.show_gene,
    "Effects": views.show_effects,
    "Other methods": compare.show_methods,
    "Reference network": compare.show_reference,
    "Export": views.show_export,
}


def show_threshold() -> None:
    settings = choices.settings()
    if settings.c is None:
        st.select_slider(
            "Significance level α: a larger one keeps more edges",
            sorted({*ALPHAS, settings.alpha}),
            format_func=lambda alpha: f"{alpha:.10f}".rstrip("0"),
            **choices.bind("alpha", settings.alpha),
        )
    else:
        st.select_slider(
            "Margin δ in standard errors: a smaller one keeps more edges",
            sorted({*MARGINS, settings.c}, reverse=True),
            **choices.bind("c", settings.c),
        )


def show_method() -> None:
    settings = choices.settings()
    st.checkbox(
        "Correlate ranks, for skewed values or outliers",
        **choices.bind("ranks", settings.ranks),
    )
    st.checkbox(
        "Drop an edge only if it is shown to be smaller than a margin δ",
        help="The cautious rule of e-PC. Otherwise an edge is dropped when it is not significant.",
        **state.bind(
            "network-rule", settings.c is not None, lambda on: choices.change(c=DEFAULT_C if on else None)
        ),
    )
    st.radio(
        "Penalty in step 1",
        ["log", "lasso"],
        format_func={"log": "Log penalty", "lasso": "Lasso, for comparison"}.__getitem__,
        **choices.bind("penalty", settings.penalty),
    )
    st.radio(
        "What step 2 adjusts for",
        ["adaptive", "paper"],
        format_func={
            "adaptive": "Only the neighbours that can matter",
            "paper": "All neighbours",
        }.__getitem__,
        captions=["Keeps the edges of genes that regulate many others.", "As in the PenPC paper."],
        **choices.bind("candidates", settings.candidates),
    )


def headline(shown: views.Shown) -> str:
    graph, counts = shown.graph, shown.hubs["neighbours"]
    best = shown.hubs[counts > max(counts.get(3, 0), 1)]  # naming some of a tie would single them out by name
    if not len(graph.pairs):
        return f"**PenPC finds no edges among the {len(graph.names):,} genes.** More samples may show some."
    found = f"**PenPC suggests {len(graph.pairs):,} edges among {len(graph.names):,} genes.**"
    named = ", ".join(f"{md(gene)} ({count})" for gene, count in zip(best.gene, best.neighbours, strict=True))
    return f"{found} Most neighbours: {named}." if named else found


st.title("Networks", anchor=False)
preload_charts()
title = source.source_title()
if title is None:
    st.markdown(
        "Which of your genes are directly connected? PenPC finds a network among thousands of genes, "
        "even with far fewer samples than genes."
    )
    source.show_sources()
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(md(title), width="content", anchor=False)
    with st.popover("Other data", key=f"network-other-{title}"), st.container(width=900):
        source.show_sources()
lead = st.container()
with st.container(gap="xsmall"):
    if example := GENE_EXAMPLES.get(choices.settings().source):
        st.caption(f"Data of {example.credit}")
    loaded = source.load_network()
if loaded is None:
    st.stop()

network, data_key = loaded
settings = replace(choices.settings(), files=())  # `data_key` stands for those that the graph rests on
answer, threshold, method = lead.columns([5, 4, 1.3], gap="large", vertical_alignment="center")
with threshold:
    show_threshold()
with method, st.popover("Method", width="stretch"):
    show_method()
if network.genes.shape[1] > QUICK and state.extras().get("network-started") != data_key:
    answer.button(
        f"Find the network of {network.genes.shape[1]:,} genes",
        type="primary",
        on_click=state.extras().update,
        args=({"network-started": data_key},),
    )
    answer.caption("Check the preparation below first. Ten thousand genes take a few minutes.")
    st.stop()

shown = choices.background(
    "penpc", (data_key, settings), lambda: views.Shown.of(network, data_key, settings), "PenPC"
)
if shown is not None:
    answer.markdown(headline(shown))
    answer.caption("An edge joins two genes that stay related when other genes are adjusted for.")
    view = st.segmented_control(
        "View",
        list(VIEWS),
        required=True,
        label_visibility="collapsed",
        **state.remember("network-view", "Hubs"),
    )
    with st.container(), state.refusals():
        VIEWS[view](shown)
    if shown.notes:
        with st.expander(f"Notes on this search ({len(shown.notes)})"):
            st.markdown("\n".join(f"- {md(note)}" for note in shown.notes))
