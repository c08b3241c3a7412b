"""Warnings about a search: edges dropped by accident, its notes, and data too wide for it."""

from collections.abc import Sequence

import streamlit as st

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.networks.settings import penpc_advice
from equidag.search.order_evidence import order_summary
from equidag.study import Method
from equidag.tuning.accidents import Accident, accidents
from pages.common import jobs
from pages.common.knowing import require
from pages.common.sweep_view import MOST_NODES, question_key
from pages.common.text import in_labels, md

OPEN_ACCIDENTS = 2


def show_accidents(analysis: Analysis, methods: Sequence[Method]) -> None:
    question = {analysis.study.exposure, analysis.study.outcome}

    def recheck() -> list[Accident]:
        flagged = {(one.a, one.b): one for method in methods for one in accidents(analysis.found(method))}
        return sorted(flagged.values(), key=lambda one: -len({one.a, one.b} & question))

    key = *map(analysis.graph_key, methods), question_key(analysis)
    with st.container(key="accidents"):
        if not (flagged := jobs.background("accidents", key, recheck, "Rechecking the dropped edges")):
            return
        with st.container(border=True, gap="xsmall"):
            st.markdown(":orange[**Perhaps dropped by accident**]")
            _show_flagged(flagged[:OPEN_ACCIDENTS], analysis.labels)
            if len(flagged) > OPEN_ACCIDENTS:
                more = st.expander(
                    f"{len(flagged) - OPEN_ACCIDENTS} more", key="more-accidents", on_change="rerun"
                )
                with more:
                    _show_flagged(flagged[OPEN_ACCIDENTS:] if more.open else [], analysis.labels)


def _show_flagged(flagged: Sequence[Accident], labels: dict[str, str]) -> None:
    for accident in flagged:
        st.caption(md(accident.text(labels)))
        with st.container(horizontal=True, gap="xsmall"):
            for arrow in [(accident.a, accident.b), (accident.b, accident.a)][
                : 1 if accident.directed else 2
            ]:
                text = md(f"Require {labels[arrow[0]]} → {labels[arrow[1]]}")
                st.button(text, key=f"require-{arrow!r}", on_click=require, args=arrow)


def show_notes(analysis: Analysis, methods: Sequence[Method]) -> None:
    labels = analysis.labels

    def notes() -> list[str]:
        texts = []
        for method in methods:
            found, lead = analysis.found(method), f"{analysis.method_name(method)}: " * (len(methods) > 1)
            if found.search == "order":
                texts.append(
                    f"{lead}{order_summary(found, labels.__getitem__)} It assumes no hidden common cause."
                )
            texts += [lead + in_labels(note, labels) for note in found.notes]
        return list(dict.fromkeys(texts))

    if texts := jobs.background(
        "notes", tuple(map(analysis.graph_key, methods)), notes, "Checking the search"
    ):
        with st.container(border=True, key="notes", gap="xsmall"):
            st.markdown(":blue[**Good to know about this search**]")
            for text in texts:
                st.caption(md(text))


def can_draw(analysis: Analysis) -> bool:
    """Points to the Networks page where that suits the data better."""
    size = len(analysis.labels) - len(analysis.knowledge.baseline)
    table = analysis.prepared.searched
    advice = penpc_advice(table.n if isinstance(table, Covariance) else len(table), size)
    if size > MOST_NODES:
        advice = f"This page draws up to {MOST_NODES} variables, and the study has {size:,}. {advice or ''}"
    if advice:
        with st.container():
            st.info(md(advice))
            st.page_link("pages/networks.py", label="Go to the Networks page →")
    else:
        st.empty()
    return size <= MOST_NODES
