"""Drawing by mouse or keyboard. Clicks in the picture and the two boxes beside it make one selection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from equidag.analysis import Analysis
from equidag.drawn import edit
from equidag.drawn.sources import matched, unknown_names
from equidag.errors import quoted
from equidag.graph.graph import Graph
from equidag.knowledge import Knowledge
from equidag.output.layout import has_tiers
from equidag.study import Drawing, Position
from pages.common import state
from pages.common.graph_view import Clicks, merged, show_graph
from pages.common.text import md

Edit = Callable[..., Drawing]


def change(how: Edit, *arguments: Any) -> None:
    """A callback. It edits the drawing as it is now, with its nodes kept where they were last drawn."""
    with state.refusals_later():
        drawing = state.analysis().study.drawing or Drawing()
        drawn: tuple[Position, ...] = st.session_state.get("dag-drawn-at", ())
        kept = merged((position for position in drawn if position[0] in drawing.names), drawing.positions)
        drawing = how(replace(drawing, positions=kept), *arguments)
        in_tiers = has_tiers(drawing.names, tiers_of(state.analysis()))  # which have a place for a new node
        state.update(drawing=drawing if in_tiers else edit.with_places(drawing))


def select(*names: str | None) -> None:
    state.extras()["dag-selected"] = (*names, None, None)[:2]


def labels_of(analysis: Analysis, drawing: Drawing) -> dict[str, str]:
    labels = analysis.labels
    return {name: labels.get(name, name) for name in drawing.names}


def tiers_of(analysis: Analysis) -> Knowledge:
    """Tiers place the nodes. Other knowledge would fold away or restyle what the user has drawn."""
    return Knowledge(analysis.study.knowledge.restricted_to(analysis.labels).tiers)


def show_editor(analysis: Analysis, drawing: Drawing, exposure: str | None, outcome: str | None) -> None:
    labels = labels_of(analysis, drawing)
    a, b = (name if name in labels else None for name in state.extras().get("dag-selected", (None, None)))
    picture, tools = st.columns([7, 3], gap="medium")
    with picture:
        st.caption(
            "Click a cause, then its effect, to draw an arrow. Click an arrow or a variable to change it. "
            "Drag to move."
        )
        clicks = show_graph(
            Graph(drawing.names, drawing.edges),
            key="your-dag",
            labels=labels,
            knowledge=tiers_of(analysis),
            exposure=exposure,
            outcome=outcome,
            positions=drawing.positions,
            latent=(*drawing.latent, *unknown_names(drawing, analysis)),
            suggested=False,
            pairs=True,
            selected=[name for name in (a, b) if name] if a else [],
            on_event=partial(_clicked, labels),
            height=620,
            download="your-dag",
        )
        st.session_state["dag-drawn-at"] = clicks.positions
    with tools:
        show_adder(analysis, drawing)
        box = partial(st.selectbox, options=labels, index=None, format_func=labels.__getitem__)
        box("From", placeholder="Choose a variable", **state.bind("dag-from", a, lambda new: select(new, b)))
        box("To", placeholder="Choose a second one", **state.bind("dag-to", b, lambda new: select(a, new)))
        if a and b and a != b:
            _show_edge_tools(analysis, drawing, a, b)
        elif a:
            _show_node_tools(analysis, drawing, a)
        _show_notes(analysis, drawing)


def _show_notes(analysis: Analysis, drawing: Drawing) -> None:
    """Beside the picture, which would jump under the pointer if they came and went above it."""
    noted_for, notes = state.extras().get("dag-notes", ((), []))
    if notes and noted_for == drawing.edges:
        st.info(md(" ".join(notes)))
    labels, known = analysis.labels, analysis.study.knowledge
    arrows = ((a, b) for a, symbol, b in drawing.edges if symbol == "-->" and a in labels and b in labels)
    if ruled_out := [f"{labels[a]} → {labels[b]}" for a, b in arrows if not known.allows(a, b)]:
        st.warning(
            md(f"The Knowledge page rules out {quoted(ruled_out, 4)}. The drawing is used as it stands.")
        )


def show_adder(analysis: Analysis, drawing: Drawing) -> None:
    labels = {name: label for name, label in analysis.labels.items() if name not in drawing.names}
    if labels:
        st.selectbox(
            "Add a variable of your data",
            labels,
            index=None,
            format_func=labels.__getitem__,
            placeholder="Choose a variable",
            **state.bind("dag-add-column", None, lambda name: change(edit.with_nodes, [name])),
        )
    with st.form("dag-add-form", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        title = "Add a variable" if analysis.data is None else "Add an unmeasured variable"
        row.text_input(title, key="dag-add", placeholder="Its name")
        row.form_submit_button(
            "Add", on_click=lambda: change(_with_typed, st.session_state["dag-add"].strip())
        )


def _with_typed(drawing: Drawing, name: str) -> Drawing:
    analysis = state.analysis()
    drawing = matched(edit.with_nodes(drawing, [name]), analysis)[0]
    name = drawing.names[-1]
    return edit.with_latent(drawing, name, analysis.data is not None and name not in analysis.labels)


def _clicked(labels: dict[str, str], clicks: Clicks) -> None:
    drawing = state.analysis().study.drawing or Drawing()
    if clicks.moved is not None:
        state.update(drawing=replace(drawing, positions=clicks.positions if clicks.moved else ()))
    elif clicks.pair:
        select(*clicks.pair)
        if (clicks.pair[0], "-->", clicks.pair[1]) not in drawing.edges:
            change(edit.with_arrow, *clicks.pair, labels)
    elif clicks.edge and (edge := edit.edge_between(drawing, *clicks.edge)):
        select(edge[0], edge[2])
    else:
        select(clicks.node)


def _show_edge_tools(analysis: Analysis, drawing: Drawing, a: str, b: str) -> None:
    labels, edge = labels_of(analysis, drawing), edit.edge_between(drawing, a, b)
    button = partial(st.button, on_click=change, width="stretch")
    with st.container(gap="xsmall"):
        if edge and edge[1] == "-->":
            button("Reverse the arrow", key="dag-reverse", args=(edit.with_arrow, edge[2], edge[0], labels))
        else:
            for key, (cause, effect) in {"dag-arrow": (a, b), "dag-arrow-back": (b, a)}.items():
                text = md(f"Draw {labels[cause]} → {labels[effect]}")
                button(text, key=key, args=(edit.with_arrow, cause, effect, labels))
        if edge:
            kind = "arrow" if edge[1] == "-->" else "edge"
            button(f"Remove the {kind}", key="dag-remove-edge", args=(edit.without_edge, a, b))
        button(
            "Add an unmeasured common cause",
            key="dag-common-cause",
            args=(edit.with_common_cause, a, b, analysis.labels),
        )


def _show_node_tools(analysis: Analysis, drawing: Drawing, name: str) -> None:
    def rename(new: str) -> None:
        change(edit.renamed, {name: new.strip()})
        if name not in (state.analysis().study.drawing or drawing).names:
            select(new.strip())

    label = analysis.labels.get(name, name)
    if name not in analysis.labels:  # the name ties a node to its column
        st.text_input("Name", **state.bind("dag-name", name, rename))
    st.checkbox(
        "Not measured",
        help="It shapes the paths, but cannot be adjusted for or tested.",
        **state.bind("dag-latent", name in drawing.latent, partial(change, edit.with_latent, name)),
    )
    st.button(md(f"Remove {label}"), key="dag-remove-node", on_click=change, args=(edit.without_node, name))
