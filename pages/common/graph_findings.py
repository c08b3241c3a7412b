"""What goes beside a graph: the evidence for a pair, a variable's place, accidents, notes and downloads."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.summary import method_title
from equidag.data.covariance import Covariance
from equidag.networks.settings import penpc_advice
from equidag.output.graph_formats import FORMATS, graph_text
from equidag.output.graph_words import edge_text, node_summary
from equidag.output.routes import pair_of
from equidag.output.scene import View, lines_of
from equidag.output.study_scene import study_frame, study_scene
from equidag.output.tuning_charts import evidence_chart
from equidag.search.order_evidence import order_summary
from equidag.study import Method
from equidag.tuning.accidents import Accident, accidents
from equidag.tuning.evidence import Evidence, evidence
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.sweep_view import MOST_NODES, question_key, select, selection
from pages.common.text import in_labels, md

OPEN_ACCIDENTS = 2


def show_selection(analysis: Analysis, methods: Sequence[Method]) -> None:
    labels, chosen, methods = analysis.labels, selection(analysis), list(dict.fromkeys(methods))
    with st.container(horizontal=True):
        for place, title in enumerate(("Evidence for", "and")):
            st.selectbox(
                title,
                labels,
                index=None,
                format_func=labels.__getitem__,
                placeholder="A variable",
                **state.bind(f"pair-{place}", (*chosen, None, None)[place], partial(_choose, chosen, place)),
            )
    if len(chosen) == 2:
        _show_pair(analysis, methods, *pair_of(*chosen))
    elif chosen:
        _show_variable(analysis, methods, chosen[0])
        st.caption("Click a second variable to see why the two are joined or not.")
    else:
        st.caption(
            "Click an edge, or any two variables in turn, to see why they are joined or not. "
            "Point at a variable to pick out its edges, and drag it to move it."
        )


def _names(analysis: Analysis, methods: Sequence[Method]) -> list[str]:
    """The shortest names that tell the methods apart."""
    alike = len({method.kind for method in methods}) < len(methods)
    return [method_title(analysis, method) if alike else analysis.method_name(method) for method in methods]


def _show_pair(analysis: Analysis, methods: Sequence[Method], a: str, b: str) -> None:
    labels = analysis.labels
    found = dict(zip(_names(analysis, methods), map(analysis.found, methods), strict=True))

    def look_up() -> dict[str, Evidence]:
        return {
            name: evidence(one, a, b, labels) for name, one in found.items() if {a, b} <= {*one.graph.names}
        }

    key = a, b, *map(analysis.graph_key, methods)
    results = jobs.background("evidence", key, look_up, "Finding the decisive test") or {}
    for name, result in results.items():
        line = lines_of(found[name].graph).get((a, b))
        verdict = f"{name}: " * (len(methods) > 1) + (edge_text((a, b), line, labels) if line else "No edge")
        st.markdown(f"**{md(verdict + '.')}** {md(result.presence)} {md(result.direction)}")
    if tests := {name: result.test for name, result in results.items() if result.test}:
        show_chart(evidence_chart(tests), "evidence")


def _choose(chosen: tuple[str, ...], place: int, name: str | None) -> None:
    names = [*chosen, None, None][:2]
    names[place] = name
    select(*dict.fromkeys(filter(None, names)))


def _show_variable(analysis: Analysis, methods: Sequence[Method], name: str) -> None:
    for method, title in zip(methods, _names(analysis, methods), strict=True):
        lead = f"**{md(title)}:** " * (len(methods) > 1)
        st.markdown(lead + md(node_summary(analysis, method, name)))
    known = analysis.study.knowledge
    if known.tiers and name not in known.baseline:
        st.segmented_control(
            f"Tier of {md(analysis.labels[name])}",
            range(len(known.tiers)),
            format_func=lambda tier: str(tier + 1),
            help="Move it to another tier, and see what that changes. Undo takes it back.",
            **state.bind("tier-of-selected", known.tier_of.get(name), partial(_move, name)),
        )


def _move(name: str, place: int | None) -> None:
    tiers = state.analysis().study.knowledge.tiers
    _know(
        tiers=[
            [other for other in tier if other != name] + [name] * (i == place) for i, tier in enumerate(tiers)
        ]
    )


def _require(cause: str, effect: str) -> None:
    with state.refusals_later():
        _know(required=(*state.analysis().study.knowledge.required, (cause, effect)))


def _know(**changes: Sequence) -> None:
    current = state.analysis()
    knowledge = replace(current.study.knowledge, **changes)
    _ = current.with_study(replace(current.study, knowledge=knowledge)).knowledge  # refuses a contradiction
    state.update(knowledge=knowledge)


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
                st.button(text, key=f"require-{arrow!r}", on_click=_require, args=arrow)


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


def show_text_downloads(analysis: Analysis, method: Method, name: str) -> None:
    def text(key: str) -> str:
        study, scene = analysis.study, study_scene(analysis, [study_frame(analysis, method, View())], View())
        found = analysis.found(method)
        ends = {
            role: name
            for role in ("exposure", "outcome")
            if (name := getattr(study, role)) in found.graph.index
        }
        return graph_text(found, key, positions=scene.layout.positions, labels=analysis.labels, **ends)

    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{name}-text"):
        st.caption("For other programs", width="content")
        for key, form in FORMATS.items():
            file = f"{name}.{form.suffix.lstrip('.')}"
            st.download_button(
                form.label, partial(text, key), file, form.mime, f"download-{name}-{key}", on_click="ignore"
            )
