"""PenPC beside its first step and PC-stable, and all of them against a reference network."""

import numpy as np
import pandas as pd
import streamlit as st

from equidag.networks.examples import GENE_EXAMPLES
from equidag.networks.hubs import comparison, shared_edges, surroundings, undirected
from equidag.networks.network import METHOD_NAMES, NetworkMethod
from equidag.networks.overlap import ALPHAS, overlap, reference_of
from equidag.output.network_charts import degree_chart, overlap_chart
from pages.common import state
from pages.common.charts import show_chart
from pages.common.graph_view import show_graph
from pages.common.text import md
from pages.networks_parts import choices, files
from pages.networks_parts.views import Shown, choose_gene

QUICK_PC = 1000  # genes up to which PC-stable runs unasked
MOST_DRAWN = 18


def _with_pc(shown: Shown) -> bool:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        quick = len(shown.graph.names) <= QUICK_PC
        wanted = st.toggle(
            "Also run PC-stable" + " (slow with this many genes)" * (not quick),
            **state.remember("network-pc" if quick else "network-slow-pc", quick),
        )
        if wanted:
            st.number_input(
                "Adjusting for at most this many genes",
                0,
                20,
                width=260,
                help="PC-stable tries every set of neighbours up to this size, which soon takes very long.",
                **choices.bind("pc_depth", shown.settings.pc_depth),
            )
    return wanted


def show_methods(shown: Shown) -> None:
    st.caption(
        "Step 1 joins genes that are related given all others, which includes two causes of the same gene. "
        "Step 2 tests those away. PC-stable starts from all pairs, and uses tests alone."
    )
    network, settings = shown.network, shown.settings
    graphs = {METHOD_NAMES["step 1"]: network.graph(settings, "step 1"), METHOD_NAMES["penpc"]: shown.graph}
    if _with_pc(shown) and (
        pc := choices.background("pc", shown.key, lambda: network.graph(settings, "pc"), "PC-stable")
    ):
        graphs[METHOD_NAMES["pc"]] = pc
    table = comparison(graphs, METHOD_NAMES["penpc"])
    st.dataframe(table.style.format(thousands=","), hide_index=True)

    gene, near, hidden = "", list(shown.graph.names), 0
    if len(near) > MOST_DRAWN:
        gene = choose_gene(shown, "Compare around a gene")
        near, hidden = surroundings(list(graphs.values()), gene, network.measure(settings), most=MOST_DRAWN)
    parts = {name: undirected(graph.names, graph.pairs).subgraph(near) for name, graph in graphs.items()}
    pairs = np.unique(np.concatenate([part.pairs for part in parts.values()]), axis=0)
    union = undirected(parts["PenPC"].names, pairs)
    for number, (column, (name, part)) in enumerate(zip(st.columns(len(parts)), parts.items(), strict=True)):
        with column:
            st.markdown(f"**{name}**")
            key = f"method-{number + 1}"
            show_graph(part, key=key, guide=union, marked=[gene], suggested=True, height=420, download=key)
    if hidden:
        st.caption(f"The pictures leave out the {hidden:,} neighbours least correlated with {md(gene)}.")
    show_chart(degree_chart(graphs), "degrees-by-method")


def _known_edges(source: str) -> pd.DataFrame | None:
    if upload := files.at_hand("reference"):
        return upload.table
    if source in GENE_EXAMPLES:
        return GENE_EXAMPLES[source].reference()
    truth = state.analysis().study.truth
    return pd.DataFrame(truth.edges, columns=["from", "", "to"]) if source == "study" and truth else None


def show_reference(shown: Shown) -> None:
    network, settings, upload = shown.network, shown.settings, files.at_hand("reference")
    result = st.container()
    with st.container(width=640):
        files.show_uploader(
            "reference", "Your list of known edges, such as protein interactions: two columns of gene names"
        )
    if files.awaited("reference"):
        return
    with result:
        edges = _known_edges(settings.source)
        if edges is None:
            st.markdown("Open a list of known edges, to see how many of the network's edges are among them.")
            return
        key = shown.data_key, upload and upload.file.sha256
        reference = choices.background(
            "reference", key, lambda: reference_of(edges, shown.graph.names), "Matching the reference"
        )
        if reference is None:
            return
        found = len(shown.graph.pairs)
        st.markdown(
            f"**{shared_edges(shown.graph.pairs, reference.pairs):,} of PenPC's {found:,} edges are in the "
            f"reference**, where chance would give {found * reference.density:,.1f}. "
            f"Its {reference.listed:,} rows hold {len(reference.pairs):,} different pairs of these genes. "
            "Directions are ignored."
        )
        methods: list[NetworkMethod] = ["penpc", "pc"] if _with_pc(shown) else ["penpc"]
        table = choices.background(
            "overlap",
            (key, settings, *methods),
            lambda: overlap(
                {METHOD_NAMES[m]: network.sweep(settings, m, ALPHAS) for m in methods}, reference
            ),
            "Varying α",
        )
        if table is not None:
            show_chart(overlap_chart(table), "overlap")
