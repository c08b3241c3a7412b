"""What is selected in a graph: the evidence for a pair, or a variable's place."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer.summary import method_title
from equidag.output.graph_words import edge_text, node_summary
from equidag.output.routes import pair_of
from equidag.output.scene import lines_of
from equidag.output.tuning_charts import evidence_chart
from equidag.study import Method
from equidag.tuning.evidence import Evidence, evidence
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.knowing import change_knowledge
from pages.common.sweep_view import select, selection
from pages.common.text import md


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
    change_knowledge(
        tiers=[
            [other for other in tier if other != name] + [name] * (i == place) for i, tier in enumerate(tiers)
        ]
    )
