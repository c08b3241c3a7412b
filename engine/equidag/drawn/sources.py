"""Drawings made from DAGitty text, a discovered graph or the tiers, and their names matched to the data's."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import permutations

from equidag.analysis import Analysis
from equidag.drawn.edit import checked, renamed, with_common_cause
from equidag.errors import quoted
from equidag.graph.dagitty import parse_dagitty
from equidag.graph.graph import Edge, Graph
from equidag.study import Drawing

_AS_DRAWN = {"-->": "-->", "o->": "-->", "---": "---", "o-o": "---", "--o": "---"}


def read_dagitty(text: str, columns: Collection[str] = ()) -> tuple[Drawing, list[str]]:
    """The drawing, and what was changed to make it one. New unmeasured nodes avoid the names in `columns`."""
    parsed = parse_dagitty(text)
    drawing, notes = drawing_of(list(parsed.names), list(parsed.edges), columns)
    flags = parsed.flags
    for role in ("exposure", "outcome"):
        if len(flags[role]) > 1:
            notes.append(f"The text has more than one {role}: {quoted(flags[role])}. The first is used.")
    if flags["selected"]:
        notes.append(
            f"The text selects on {quoted(flags['selected'])}. Equidag does not model selection, so the "
            "adjustment sets and the tests ignore any bias that it causes."
        )
    drawing = replace(
        drawing,
        latent=(*flags["latent"], *drawing.latent),
        adjusted=tuple(flags["adjusted"]),
        exposure=next(iter(flags["exposure"]), None),
        outcome=next(iter(flags["outcome"]), None),
        positions=tuple((name, x, y) for name, (x, y) in parsed.positions.items()),
    )
    return drawing, notes


def from_graph(graph: Graph, columns: Collection[str] = ()) -> tuple[Drawing, list[str]]:
    """As `read_dagitty`. The baseline stays out, since it is adjusted for whether it is drawn or not."""
    graph = graph.without_baseline()
    return drawing_of(graph.names, graph.edges(), columns)


def from_knowledge(analysis: Analysis, every_arrow: bool) -> Drawing:
    """The variables in use with the required arrows, or with every arrow that runs to a later tier too."""
    known = analysis.knowledge
    names = tuple(name for name in analysis.labels if name not in known.baseline)
    checked(Drawing(names))
    arrows = (
        (a, "-->", b)
        for a, b in permutations(names, 2)
        if (a, b) in known.required or (every_arrow and known.is_earlier(a, b) and known.allows(a, b))
    )
    return checked(Drawing(names, tuple(arrows)))


def drawing_of(
    names: Sequence[str], edges: Sequence[Edge], columns: Collection[str]
) -> tuple[Drawing, list[str]]:
    """From edges with any marks, and a note of those that a drawing cannot hold as they are."""
    plain = dict.fromkeys(
        (min(a, b), "---", max(a, b)) if _AS_DRAWN[symbol] == "---" else (a, "-->", b)
        for a, symbol, b in edges
        if symbol != "<->"
    )
    drawing, notes = checked(Drawing(tuple(names), tuple(plain))), []
    confounded = dict.fromkeys((min(a, b), max(a, b)) for a, symbol, b in edges if symbol == "<->" and a != b)
    for a, b in confounded:
        drawing = with_common_cause(drawing, a, b, columns)
    if confounded:
        notes.append(
            f"Each two-headed arrow is drawn as an unmeasured common cause: {quoted(drawing.latent)}."
        )
    if any("o" in symbol for _, symbol, _ in edges):
        notes.append(
            "Circle marks are drawn as plain ends, which assumes that those edges have no hidden common "
            "cause. Add one where you suspect it."
        )
    return drawing, notes


def unknown_names(drawing: Drawing, analysis: Analysis) -> list[str]:
    """Nodes that are drawn as measured, but are no variable in use."""
    known = {*analysis.labels, *drawing.latent}
    return [] if analysis.data is None else [name for name in drawing.names if name not in known]


def matches(drawing: Drawing, analysis: Analysis) -> dict[str, str]:
    """For unknown names, the one variable whose name or label differs only in case, spaces and separators."""
    free = [
        variable for variable in analysis.study.preparation.variables if variable.name not in drawing.names
    ]
    found = {}
    for name in unknown_names(drawing, analysis):
        fitting = [v.name for v in free if _plain(name) in map(_plain, (v.name, v.label or v.name, v.shown))]
        if len(fitting) == 1:
            found[name] = fitting[0]
    claims = Counter(found.values())
    return {name: column for name, column in found.items() if claims[column] == 1}


def matched(drawing: Drawing, analysis: Analysis) -> tuple[Drawing, list[str]]:
    """The drawing with its `matches` made, and a note of them."""
    found = matches(drawing, analysis)
    listed = ", ".join(f"“{name}” is {column}" for name, column in found.items())
    return renamed(drawing, found), [f"Names were matched to your data: {listed}."] if found else []


def _plain(name: str) -> str:
    # Other symbols stay: CD4+ and CD4- are different variables.
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace(".", " ").split()
    return "".join(words)
