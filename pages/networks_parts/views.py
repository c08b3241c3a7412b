"""The ways to look at one network."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from equidag.graph.graph import Graph
from equidag.networks.hubs import hubs, neighbours, surroundings, undirected
from equidag.networks.ida import effects_from, effects_on
from equidag.networks.network import Network, methods_text
from equidag.networks.settings import NetworkSettings
from equidag.output.graph_formats import graph_text
from equidag.output.network_charts import bic_chart, degree_chart, path_chart
from equidag.output.tables import csv_bytes
from equidag.search.neighbourhoods import solution_paths
from equidag.search.penpc import regression_moments
from pages.common import state
from pages.common.charts import show_chart, show_downloads, show_graph_downloads
from pages.common.graph_view import Clicks, show_graph
from pages.common.text import md
from pages.networks_parts import choices


@dataclass(frozen=True, eq=False)
class Shown:
    """PenPC's result, and what it came from."""

    network: Network
    data_key: Hashable
    settings: NetworkSettings
    graph: Graph
    hubs: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, network: Network, data_key: Hashable, settings: NetworkSettings) -> "Shown":
        found = network.found(settings)
        graph = found.graph.without_baseline()
        disputed = (
            f"{graph.disputed.sum():,} of the edges are left undirected because the tests point both ways. "
            "Hidden common causes, such as cell type, often do that."
        )
        return cls(
            network,
            data_key,
            settings,
            graph,
            hubs(graph),
            [disputed] * bool(graph.disputed.any()) + found.notes,
        )

    @property
    def key(self) -> Hashable:
        return self.data_key, self.settings


def open_gene(gene: str) -> None:
    state.extras().update({"network-gene": gene, "network-view": "One gene"})


def choose_gene(shown: Shown, label: str = "Search for a gene") -> str:
    gene = state.extras().get("network-gene")
    return st.selectbox(
        label,
        shown.graph.names,
        width=320,
        **state.bind(
            "network-gene",
            gene if gene in shown.graph.index else shown.hubs.gene[0],
            lambda chosen: state.extras().update({"network-gene": chosen}),
        ),
    )


def _show_table(table: pd.DataFrame, name: str, **options: object) -> None:
    """A click on a row opens the gene in its first column."""

    def clicked() -> None:
        if cells := st.session_state[f"table-{name}"]["selection"]["cells"]:
            open_gene(table.iat[cells[0][0], 0])

    st.dataframe(
        table,
        hide_index=True,
        key=f"table-{name}",
        on_select=clicked,
        selection_mode="single-cell",
        **options,
    )  # type: ignore[call-overload]
    show_downloads(name, ["csv"], lambda _: csv_bytes(table))


def show_hubs(shown: Shown) -> None:
    table, chart = st.columns(2, gap="large")
    with table:
        st.caption("Hubs are the genes with the most neighbours. Click one to see its neighbourhood.")
        _show_table(shown.hubs, "hubs")
    with chart:
        show_chart(degree_chart({"PenPC": shown.graph}), "degrees")


def show_gene(shown: Shown) -> None:
    measure = shown.network.measure(shown.settings)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        gene = choose_gene(shown)
        steps = st.radio(
            "Show",
            [1, 2],
            format_func={1: "Its neighbours", 2: "And theirs"}.__getitem__,
            horizontal=True,
            **state.remember("network-steps", 1),
        )
        # On real expression data most directions are disputed, and would only clutter the picture.
        settled = 4 * shown.graph.disputed.sum() <= len(shown.graph.pairs)
        directed = st.toggle("Directions", **state.remember("network-directions", bool(settled)))
    near, hidden = surroundings([shown.graph], gene, measure, steps)

    def follow(clicks: Clicks) -> None:
        if clicks.node:
            open_gene(clicks.node)

    if len(near) == 1:
        st.info(f"PenPC joins {md(gene)} to no other gene at this threshold.")
    else:
        picture, table = st.columns([3, 2], gap="large")
        with picture:
            part = shown.graph.subgraph(near)
            plain = undirected(part.names, part.pairs)
            show_graph(
                part if directed else plain,
                key="neighbourhood",
                guide=plain,
                marked=[gene],
                selected=[],
                suggested=True,
                height=520,
                on_event=follow,
                download="neighbourhood",
            )
        with table:
            left_out = f" The picture leaves out the {hidden:,} that are least correlated with it." * bool(
                hidden
            )
            st.caption(f"Click a gene to move to it. Directions are suggestions, and often wrong.{left_out}")
            _show_table(
                neighbours(shown.graph, gene, measure),
                "neighbours",
                column_config={"correlation": st.column_config.NumberColumn(format="%.2f")},
            )

    st.subheader("How step 1 chose its neighbours", anchor=False)
    start = measure.moments.start
    column = int(start[shown.graph.node(gene)])
    paths = solution_paths(*regression_moments(measure), column, shown.settings.penalty)
    columns = np.repeat(np.array(measure.names, object), np.diff(start)).tolist()
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(path_chart(gene, paths, columns), "solution-path")
    with right:
        show_chart(bic_chart(gene, paths), "bic-surface")


def show_effects(shown: Shown) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        gene = choose_gene(shown)
        way = st.radio(
            "Question",
            ["What might it affect?", "What might affect it?"],
            horizontal=True,
            **state.remember("network-way", "What might it affect?"),
        )
        linked = st.toggle("Only genes with a path in the graph", **state.remember("network-linked", True))
    ida = effects_from if way == "What might it affect?" else effects_on
    table = choices.background(
        "effects",
        (shown.key, gene, way),
        lambda: ida(shown.network.found(shown.settings), gene),
        "Estimating effects",
    )
    if table is None:
        return
    if linked and (table := table[table.path].drop(columns="path")).empty:
        st.info(
            "The graph has no path that runs this way. Switch the filter off to see adjusted associations."
        )
        return
    st.caption(
        "The graph leaves some directions open, so each effect has several possible values (IDA). Genes "
        "are ranked by the one nearest to zero, in standard deviations per standard deviation. Use the "
        "ranking to choose experiments: it rests on an estimated graph, and assumes no hidden common causes."
    )
    number = partial(st.column_config.NumberColumn, format="%.2f")
    headings = {
        "variable": "gene",
        "smallest": number("effect nearest to zero"),
        "lowest": number(),
        "highest": number(),
        "sets": "possible values",
        "complete": st.column_config.CheckboxColumn(
            "all were tried", help="If not, there were too many, and the true range may be somewhat wider."
        ),
        "path": st.column_config.CheckboxColumn(
            "path in the graph",
            help="Without a possible causal path, the number is only an adjusted association.",
        ),
    }
    _show_table(table, "effects", column_config=headings)


def show_export(shown: Shown) -> None:
    st.markdown("**The whole network**")
    show_graph_downloads("network", partial(graph_text, shown.graph), ("edges", "graphml", "dot"))
    st.caption("Pictures and tables have their own download buttons, under each of them.")
    st.markdown("**For your methods section**")
    st.code(methods_text(shown.network.genes, shown.settings, shown.graph), language=None, wrap_lines=True)
