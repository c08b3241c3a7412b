"""Choosing the expression data, and preparing it."""

from collections.abc import Callable, Hashable

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.errors import quoted
from equidag.networks.examples import GENE_EXAMPLES
from equidag.networks.genes import Expression, Genes, prepare_genes, read_expression
from equidag.networks.network import Network
from equidag.networks.settings import NetworkFile, NetworkSettings
from pages.common import state
from pages.common.text import md
from pages.networks_parts import choices, files

_COVARIATES = "Sample covariates, such as batch and age: a row for each sample"


def source_title() -> str | None:
    """The name of the chosen data, if they are at hand."""
    source, analysis = choices.settings().source, state.analysis()
    if source in GENE_EXAMPLES:
        return GENE_EXAMPLES[source].title
    if source == "file" and (upload := files.at_hand("genes")):
        return upload.file.name
    if source == "study" and analysis.data is not None:
        return analysis.study.title or "The study's table"
    return None


def show_sources() -> None:
    own, examples = st.columns(2, gap="large")
    with own:
        if files.awaited("genes"):
            names = quoted(file.name for file in choices.settings().files if files.awaited(file.role))
            st.info(
                md(f"Your study keeps the settings of a gene network, but never its data. It needs {names}.")
            )
        label = "Your expression table, with genes in rows or in columns (CSV, TSV, Excel and more)"
        files.show_uploader("genes", label, _start_with)
        if (earlier := files.latest().get("genes")) and choices.settings().source != "file":
            label = f"Go back to {md(earlier.file.name)}"
            st.button(label, key="network-file", on_click=_start_with, args=(earlier.file,))
        if state.analysis().data is not None:
            st.button(
                "Use the study's table",
                key="network-study",
                on_click=_start,
                args=(NetworkSettings("study"),),
            )
    with examples:
        st.markdown(":small[Or try an example]")
        for key, example in GENE_EXAMPLES.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    example.title, key=f"network-{key}", on_click=_start, args=(example.settings,), width=170
                )
                st.caption(example.description, width="stretch")


def _start_with(file: NetworkFile) -> None:
    _start(NetworkSettings("file", files=(file,)))


def _start(settings: NetworkSettings) -> None:
    for role in files.latest().keys() - {"genes"}:  # they belong to the data that are being left
        del files.latest()[role]
    for key in ("network-gene", "network-view"):
        state.extras().pop(key, None)
    state.update(network=settings)


def load_network() -> tuple[Network, Hashable] | None:
    """The prepared genes and their key, with the controls that prepare them. None while that takes."""
    settings, analysis = choices.settings().preparation, state.analysis()
    if settings.source == "study" and (len(analysis.labels) > 1 or isinstance(analysis.data, Covariance)):
        key: Hashable = analysis.rows_key, analysis.knowledge
        network = choices.background(
            "genes", key, lambda: Network(_study_genes(analysis)), "Preparing the table"
        )
        st.caption("The variables, transforms and knowledge are those of the Data and Knowledge pages.")
        return (network, key) if network else None

    if files.awaited("covariates"):
        files.show_uploader("covariates", _COVARIATES)
        return None
    identity, table = _table_of(settings.source, analysis)
    covariates = files.at_hand("covariates")
    key = identity, covariates and covariates.file.sha256, settings
    summary, controls = (
        st.container(),
        st.expander("Preparation: layout, log transform, filter and covariates"),
    )
    expression = network = None
    with summary, state.refusals():
        expression = choices.background(
            "table",
            key,
            lambda: read_expression(table(), settings, covariates and covariates.table),
            "Reading the table",
        )
        if read := expression:
            network = choices.background(
                "genes", key, lambda: Network(prepare_genes(read)), "Preparing the genes"
            )
        if read and network:
            samples, genes = network.genes.shape
            layout = f"{genes:,} genes in {samples:,} samples, read with genes in {read.settings.genes_in}."
            st.caption(md(" ".join([layout, *network.genes.steps])))
    with controls:
        _show_controls(expression)
    return (network, key) if network else None


def _study_genes(analysis: Analysis) -> Genes:
    if len(analysis.labels) < 2 and isinstance(analysis.data, Covariance):
        return Genes(analysis.data)
    baseline = ", ".join(analysis.knowledge.baseline)
    steps = (f"Every variable was adjusted for {baseline}.",) if baseline else ()
    return Genes(analysis.prepared.searched, analysis.knowledge, steps)


def _table_of(source: str, analysis: Analysis) -> tuple[Hashable, Callable[[], pd.DataFrame]]:
    if source in GENE_EXAMPLES:
        return source, GENE_EXAMPLES[source].table
    if source == "study":
        return analysis.study.source, lambda: analysis.data
    upload = files.latest()["genes"]
    return upload.file.sha256, lambda: upload.table


def _show_controls(expression: Expression | None) -> None:
    settled = expression.settings if expression else choices.settings()
    layout, values, covariates = st.columns(3, gap="large")
    with layout:
        st.radio(
            "Genes are in", ["columns", "rows"], horizontal=True, **choices.bind("genes_in", settled.genes_in)
        )
        st.checkbox("The first column holds names", **choices.bind("names_first", bool(settled.names_first)))
        st.number_input(
            "Keep the genes that vary most",
            min_value=2,
            value=None,
            step=500,
            placeholder="All genes",
            **choices.bind("most_genes", settled.most_genes),
        )
    with values:
        st.checkbox(
            "Take logs, as log₂(x + 1)",
            help="For counts and raw intensities. Leave it off if the values are already on a log scale.",
            **choices.bind("log", bool(settled.log)),
        )
        st.checkbox(
            "Adjust for read depth",
            help="A sample that was sequenced more deeply has higher counts of every gene, which makes "
            "all genes look related. Each sample's upper quartile then serves as a covariate.",
            **choices.bind("depth", bool(settled.depth)),
        )
    with covariates:
        files.show_uploader("covariates", _COVARIATES)
        if expression is not None:
            st.multiselect(
                "Adjust every gene for",
                list(dict.fromkeys([*expression.covariates.columns, *settled.covariates])),
                placeholder="No covariates",
                **choices.bind("covariates", list(settled.covariates), tuple),
            )
    if expression is not None:
        st.caption("The first samples and genes, as read:")
        st.dataframe(expression.values.iloc[:4, :10])
