"""A picture of one or more graphs as plain data. The browser and matplotlib both draw exactly this."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

import numpy as np

from equidag.graph.graph import ARROW, CIRCLE, TAIL, Graph, members
from equidag.graph.reach import reach, shortest_path
from equidag.knowledge import Knowledge
from equidag.output import styles
from equidag.output.boxes import NOTE_SIZE, Box, extent, text_width
from equidag.output.layout import Layout, lay_out
from equidag.output.routes import Pair, along, cell_of, pair_of, route
from equidag.output.styles import NodeStyle, Stroke
from equidag.search.discovery import Discovery, graph_of
from equidag.search.order_evidence import unsettled_pairs
from equidag.study import Position

SPREAD_EDGES = 120  # up to here edges are routed with regard to each other


@dataclass(frozen=True)
class View:
    """Which edges are shown, and whether with their directions."""

    edges: Literal["all", "relevant", "missing", "matrix"] = "all"
    skeleton: bool = False
    frequencies: bool = False  # widths show how often the bootstrap finds each edge


class Line(NamedTuple):
    marks: tuple[int, int]
    kind: str = "found"
    emphasis: str = ""
    frequency: float | None = None

    @property
    def stroke(self) -> Stroke:
        stroke = styles.KINDS[self.kind][1]._replace(marks=self.marks)
        if self.emphasis and stroke.width:
            strong = styles.EMPHASES[self.emphasis][1]
            stroke = stroke._replace(colour=strong.colour, width=strong.width)
        if self.frequency is not None and stroke.width:
            stroke = stroke._replace(width=round(0.35 + 2.05 * self.frequency**2, 2))
        return stroke


@dataclass(frozen=True, eq=False)
class Frame:
    """One graph: the style of each node that it has, and its lines."""

    nodes: dict[str, str]
    lines: dict[Pair, Line]
    meanings: Mapping[tuple[int, int], str]  # of the marks
    edges: int  # in the graph, whatever the view
    qualifier: str  # what the legend puts before a role or an effect, so that no finding reads as a fact


@dataclass(frozen=True, eq=False)
class Scene:
    """What all frames share."""

    layout: Layout
    curves: dict[Pair, np.ndarray]
    baseline: Box | None
    bounds: tuple[float, float, float, float]  # left, top, right and bottom

    @property
    def cells(self) -> dict[Pair, Box]:
        nodes = self.layout.nodes
        return {(a, b): cell_of(nodes[a], nodes[b]) for a, b in self.curves if self.layout.is_matrix}


def scene_of(layout: Layout, pairs: Sequence[Pair], baseline: Sequence[str]) -> Scene:
    """Route the pairs, and fold the baseline's labels into one box underneath."""
    curves = route(layout, pairs, spread=len(pairs) <= SPREAD_EDGES)
    left, top, right, bottom = extent([*layout.nodes.values(), *layout.bands])
    if layout.is_matrix:
        left -= 4
    elif len(curves):
        points = along(curves, np.linspace(0, 1, 13))
        left, right = min(left, points.real.min()), max(right, points.real.max())
        top, bottom = min(top, points.imag.min()), max(bottom, points.imag.max())
    box = None
    if baseline:
        right = max(right, left + 320)
        text = f"Baseline, always adjusted for (arrows not drawn): {', '.join(baseline)}"
        lines = tuple(textwrap.wrap(text, int(len(text) * (right - left - 36) / text_width(text, NOTE_SIZE))))
        height = 12 + 16 * len(lines)
        box = Box((left + right) / 2, bottom + 10 + height / 2, right - left, height, lines)
        bottom += 10 + height
    bounds = float(left - 12), float(top - 12), float(right + 16), float(bottom + 8)
    return Scene(layout, dict(zip(pairs, curves, strict=True)), box, bounds)


def single_graph(
    found: Discovery | Graph,
    *,
    labels: Mapping[str, str] | None = None,
    knowledge: Knowledge | None = None,
    exposure: str | None = None,
    outcome: str | None = None,
    positions: Iterable[Position] = (),
    latent: Iterable[str] = (),
    highlight: Iterable[Sequence[str]] = (),
    marked: Iterable[str] = (),
    suggested: bool | None = None,
    meanings: Mapping[tuple[int, int], str] | None = None,
    roles: bool = True,
    guide: Graph | None = None,
) -> tuple[Scene, Frame]:
    """One graph, laid out to suit its edges or `guide`'s. `highlight` holds paths, and `marked` nodes."""
    graph, labels = graph_of(found), labels or {}
    knowledge = knowledge or getattr(found, "knowledge", None) or Knowledge()
    baseline = [name for name in graph.names if name in graph.baseline or name in knowledge.baseline]
    shown = {name: labels.get(name, name) for name in graph.names if name not in baseline}
    frame = frame_of(
        found, exposure, outcome, role_styles(found, exposure, outcome) if roles else {}, folded=baseline
    )
    for a, b in (step for path in highlight for step in pairwise(path)):
        if line := frame.lines.get(pair_of(a, b)):
            frame.lines[pair_of(a, b)] = line._replace(emphasis="path")
    for a, b in knowledge.required:
        if line := frame.lines.get(pair_of(a, b)):
            frame.lines[pair_of(a, b)] = line._replace(kind="assumed")
    for style, names in (("marked", marked), ("latent", latent)):
        frame.nodes.update(
            {name: style for name in names if name in shown and name not in (exposure, outcome)}
        )
    layout = lay_out(shown, knowledge, exposure, outcome, guide or graph, positions)
    folded = [labels.get(name, name) for name in baseline]
    scene = scene_of(layout, sorted(frame.lines), folded)
    qualifier = frame.qualifier if suggested is None else "suggested " * suggested
    return scene, replace(frame, qualifier=qualifier, meanings=meanings or frame.meanings)


def frame_of(
    found: Discovery | Graph,
    exposure: str | None,
    outcome: str | None,
    roles: Mapping[str, str],
    view: View = View(),
    folded: Iterable[str] = (),
    frequencies: Mapping[Pair, float] | None = None,
) -> Frame:
    whole = graph_of(found)
    hidden = {*whole.baseline, *folded}
    graph = whole.subgraph(set(whole.names) - hidden) if hidden else whole
    nodes = {name: roles.get(name, "plain") for name in graph.names}
    nodes |= {name: "latent" for name in getattr(found, "latent", ()) if name in nodes}
    nodes |= {name: style for name, style in ((exposure, "exposure"), (outcome, "outcome")) if name in nodes}

    lines = lines_of(graph, view.skeleton)
    if isinstance(found, Discovery) and found.search == "order":
        lines |= {pair_of(*pair): Line((TAIL, TAIL), "unsettled") for pair in unsettled_pairs(found)}
    if frequencies is not None:
        lines = {p: line._replace(frequency=round(frequencies.get(p, 0.0), 2)) for p, line in lines.items()}
    if view.edges == "missing":
        absent = Line((TAIL, TAIL), "missing")
        lines = {pair: absent for pair in combinations(sorted(graph.names), 2) if pair not in lines}
    elif view.edges == "relevant" and exposure and outcome and {exposure, outcome} <= nodes.keys():
        kept = relevant_pairs(graph, exposure, outcome)
        lines = {pair: line if pair in kept else line._replace(kind="aside") for pair, line in lines.items()}

    qualifier = "" if getattr(found, "search", "") == "drawn" else "suggested "
    meanings = styles.PAG_MARKS if graph.is_pag else styles.CPDAG_MARKS
    return Frame(
        nodes,
        lines,
        {(TAIL, TAIL): "{}direct link"} if view.skeleton else meanings,
        len(graph.pairs),
        qualifier,
    )


def lines_of(graph: Graph, skeleton: bool = False) -> dict[Pair, Line]:
    lines, names = {}, graph.names
    edges = graph.pairs.tolist(), graph.marks.tolist(), graph.assumed.tolist(), graph.disputed.tolist()
    for (i, j), (first, second), assumed, disputed in zip(*edges, strict=True):
        marks = (TAIL, TAIL) if skeleton else (first, second) if names[i] < names[j] else (second, first)
        kind = "assumed" if assumed else "disputed" if disputed and not skeleton else "found"
        lines[pair_of(names[i], names[j])] = Line(marks, kind)
    return lines


def edge_count(found: Discovery | Graph) -> int:
    """Without the baseline's, which are not drawn."""
    return len(graph_of(found).without_baseline().pairs)


def role_styles(found: Discovery | Graph, exposure: str | None, outcome: str | None) -> dict[str, str]:
    """The one style that sums up each covariate's roles over all the possible graphs."""
    from equidag.effects.roles import role_sets

    graph = graph_of(found)
    if exposure is None or outcome is None or len({exposure, outcome} & graph.index.keys()) < 2:
        return {}
    sets = role_sets(found, exposure, outcome)
    ranked = [("either", sets["confounder"][1] & sets["mediator"][1])]
    ranked += [
        (role + mark, sets[role][i])
        for role in ("confounder", "mediator")
        for i, mark in enumerate(("", "?"))
    ]
    ranked += [(role, sets[role][0]) for role in ("instrument", "predictor", "consequence")]
    return {name: style for style, nodes in reversed(ranked) for name in graph.named(nodes)}


def relevant_pairs(graph: Graph, exposure: str, outcome: str) -> set[Pair]:
    """Edges at the exposure or the outcome, on a possible causal path, or on a covariate's shortest way
    to either of the two."""
    x, y = graph.node(exposure), graph.node(outcome)
    onward = graph.joined([TAIL, CIRCLE], [TAIL, ARROW, CIRCLE])
    backward = graph.joined([TAIL, ARROW, CIRCLE], [TAIL, CIRCLE])
    between = reach(1 << x, onward, 1 << y) & reach(1 << y, backward, 1 << x)
    kept = [(end, other) for end in (x, y) for other in members(graph.neighbours[end])]
    kept += [
        (node, other) for node in members(between) for other in members(graph.neighbours[node] & between)
    ]
    for node in set(range(len(graph.names))) - {x, y}:
        for end, avoided in ((x, y), (y, x)):
            kept += pairwise(shortest_path(node, 1 << end, onward, 1 << avoided))
    return {pair_of(graph.names[a], graph.names[b]) for a, b in kept}


def with_differences(frame: Frame, other: Frame) -> Frame:
    """The frame with its lines emphasised where the other lacks them or marks them differently."""

    def emphasis(pair: Pair, line: Line) -> str:
        return (
            "only" if pair not in other.lines else "turned" if other.lines[pair].marks != line.marks else ""
        )

    return replace(
        frame, lines={p: line._replace(emphasis=emphasis(p, line)) for p, line in frame.lines.items()}
    )


def legend_of(frames: Sequence[Frame], emphases: Iterable[str] = ()) -> list[tuple[str, NodeStyle | Stroke]]:
    """An entry for everything that these frames show, in a fixed order."""
    qualifier = max(frame.qualifier for frame in frames)
    nodes = {style for frame in frames for style in frame.nodes.values()}
    entries: list[tuple[str, NodeStyle | Stroke]]
    entries = [(style.legend, style) for name, style in styles.NODE_STYLES.items() if name in nodes]
    distinct = [set(frame.lines.values()) for frame in frames]
    meanings: dict[tuple[int, int], str] = {}
    for frame, lines in zip(frames, distinct, strict=True):
        marks = {ends for line in lines if line.kind == "found" for ends in (line.marks, line.marks[::-1])}
        meanings |= {ends: meaning for ends, meaning in frame.meanings.items() if ends in marks}
    entries += [(meanings[ends], Stroke(ends)) for ends in styles.PAG_MARKS if ends in meanings]
    lines = set().union(*distinct)
    used = {*emphases, *(name for line in lines for name in (line.kind, line.emphasis))}
    entries += [entry for name, entry in (styles.KINDS | styles.EMPHASES).items() if name in used]
    if any(line.frequency is not None for line in lines):
        entries += [(f"in {f:.0%} of resamples", Line((TAIL, TAIL), frequency=f).stroke) for f in (0.5, 1.0)]
    return [(text.format(qualifier).capitalize(), sample) for text, sample in entries if text]
