"""What goes beside a graph: the evidence for a pair, a variable's place, accidents, notes and downloads."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.summary import method_title
from equidag.networks.settings import penpc_advice
from equidag.output.graph_formats import FORMATS, graph_text
from equidag.output.graph_words import edge_text, node_summary
from equidag.output.routes import pair_of
from equidag.output.scene import View, lines_of
from equidag.output.study_scene import study_frame, study_scene
from equidag.output.tuning_charts import evidence_chart
from equidag.search.order_evidence import order_summary
from equidag.study import Method
from equidag.tuning.accidents import accidents
from equidag.tuning.evidence import evidence
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.sweep_view import MOST_NODES, select, selection
from pages.common.text import in_labels, md

MOST_ACCIDENTS = 4


def show_selection(analysis: Analysis, methods: Sequence[Method], beside: bool = False) -> None:
    """The evidence for the selected pair under each method. With `beside`, its chart stands to the right."""
    labels, chosen = analysis.labels, selection(analysis)
    words, picture = st.columns([3, 2], gap="large") if beside else [st.container()] * 2
    with words:
        with st.container(horizontal=True):
            for place, title in enumerate(("Evidence for", "and")):
                st.selectbox(
                    title,
                    labels,
                    index=None,
                    format_func=labels.__getitem__,
                    placeholder="A variable",
                    **state.bind(
                        f"pair-{place}", (*chosen, None, None)[place], partial(_choose, chosen, place)
                    ),
                )
        if len(chosen) == 1:
            _show_variable(analysis, methods, chosen[0])
        if len(chosen) < 2:
            st.caption(
                "Click a second variable to see why the two are joined or not."
                if chosen
                else "Click an edge, or any two variables in turn, to see why they are joined or not. "
                "Point at a variable to pick out its edges, and drag it to move it."
            )
            return
        a, b = pair_of(*chosen)
        having = [
            method for method in dict.fromkeys(methods) if {a, b} <= {*analysis.found(method).graph.names}
        ]
        key = a, b, *map(analysis.graph_key, having)
        results = jobs.background(
            "evidence",
            key,
            lambda: [evidence(analysis.found(m), a, b, labels) for m in having],
            "Finding the test",
        )
        tests = {}
        for method, result in zip(having, results or (), strict=False):
            line = lines_of(analysis.found(method).graph).get((a, b))
            verdict = edge_text((a, b), line, labels) if line else "No edge"
            name = (
                method_title(analysis, method)
                if len({m.kind for m in having}) < len(having)
                else analysis.method_name(method)
            )
            lead = f"{name}: {verdict}" if len(methods) > 1 else verdict
            st.markdown(f"**{md(lead)}.** {md(result.presence)} {md(result.direction)}")
            if result.test:
                tests[name] = result.test
    if tests:
        with picture:
            show_chart(evidence_chart(tests), "evidence")


def _choose(chosen: tuple[str, ...], place: int, name: str | None) -> None:
    names = [*chosen, None, None][:2]
    names[place] = name
    select(*dict.fromkeys(filter(None, names)))


def _show_variable(analysis: Analysis, methods: Sequence[Method], name: str) -> None:
    for method in dict.fromkeys(methods):
        lead = f"**{md(analysis.method_name(method))}:** " * (len(methods) > 1)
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
    labels, key = analysis.labels, tuple(map(analysis.graph_key, methods))

    def recheck() -> list:
        return list(
            {(one.a, one.b): one for method in methods for one in accidents(analysis.found(method))}.values()
        )

    flagged = jobs.background("accidents", key, recheck, "Rechecking the dropped edges") or []
    flagged = sorted(
        flagged, key=lambda one: -len({one.a, one.b} & {analysis.study.exposure, analysis.study.outcome})
    )
    if not flagged:
        return
    with st.container(border=True, key="accidents", gap="xsmall"):
        st.markdown(":orange[**Perhaps dropped by accident**]")
        rest = st
        for number, accident in enumerate(flagged[:40]):
            if number == MOST_ACCIDENTS:
                rest = st.expander(f"{len(flagged) - number} more")  # type: ignore[assignment]
            rest.caption(md(accident.text(labels)))
            for cause, effect in [(accident.a, accident.b), (accident.b, accident.a)][
                : 2 - accident.directed
            ]:
                rest.button(
                    f"Require {md(labels[cause])} → {md(labels[effect])}",
                    on_click=_require,
                    args=(cause, effect),
                )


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
        with st.container(key="notes"):
            st.info("\n".join(f"{'- ' * (len(texts) > 1)}{md(text)}" for text in texts))


def can_draw(analysis: Analysis) -> bool:
    """Points to the Networks page where that suits the data better."""
    size = len(analysis.labels) - len(analysis.knowledge.baseline)
    table = analysis.prepared.searched
    advice = penpc_advice(len(table) if hasattr(table, "columns") else table.n, size)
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
