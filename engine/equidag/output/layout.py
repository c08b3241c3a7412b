"""Where the nodes of a graph go. Units are CSS pixels, with y growing downwards.

With tiers the places follow from the knowledge alone, so they stay put whatever the edges do.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from equidag.graph.graph import ARROW, TAIL, Graph
from equidag.knowledge import Knowledge
from equidag.output.boxes import Box, extent, node_box, text_width
from equidag.output.ring import RING_NODES, on_ring
from equidag.study import Position

CELL = 30  # of the matrix
_ROW, _TIER_GAP, _BAND_MARGIN, _TALLEST_ARC = 90, 46, 16, 1200
_graphviz = threading.Lock()  # Graphviz aborts the process if two threads enter it


@dataclass(frozen=True, eq=False)
class Layout:
    nodes: dict[str, Box]
    bands: tuple[Box, ...] = ()  # one behind each tier, with its heading
    is_matrix: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # in full, where a box has cut one short

    @property
    def positions(self) -> tuple[Position, ...]:
        return tuple((name, box.x, box.y) for name, box in self.nodes.items())


def lay_out(
    labels: Mapping[str, str],
    knowledge: Knowledge,
    exposure: str | None = None,
    outcome: str | None = None,
    guide: Graph | None = None,
    moved: Iterable[Position] = (),
) -> Layout:
    """Place the nodes that `labels` names: by tiers, else by the edges of `guide`, else on a ring."""
    nodes = {name: node_box(label, name in (exposure, outcome)) for name, label in labels.items()}
    moved = [position for position in moved if position[0] in nodes]
    if guide is not None and (not len(guide.pairs) or len(moved) == len(nodes)):
        guide = None
    if has_tiers(nodes, knowledge):
        layout = _by_tiers(nodes, knowledge)
    elif guide is None or _suits_ring(guide):
        layout = Layout(on_ring(nodes, exposure, outcome, guide))
    else:
        layout = Layout(_by_edges(nodes, guide))
    return replace(_with_moves(layout, moved) if moved else layout, labels=labels)


def has_tiers(names: Iterable[str], knowledge: Knowledge) -> bool:
    """Whether tiers place enough of these nodes to give the picture its shape."""
    tiers = [knowledge.tier_of.get(name) for name in names]
    return len(set(tiers) - {None}) > 1 and 2 * tiers.count(None) <= len(tiers)


def matrix_layout(labels: Mapping[str, str], knowledge: Knowledge) -> Layout:
    """Nodes down a diagonal in time order, as in a table of road distances."""
    nodes = {}
    for row, name in enumerate(in_time_order(labels, knowledge)):
        width = text_width(labels[name]) + 26
        nodes[name] = Box((row - 0.5) * CELL + 2 + width / 2, row * CELL, width, CELL - 4, (labels[name],))
    return Layout(nodes, is_matrix=True, labels=labels)


def in_time_order(names: Iterable[str], knowledge: Knowledge) -> list[str]:
    return sorted(names, key=lambda name: knowledge.tier_of.get(name, len(knowledge.tiers)))


def in_pixels(positions: Sequence[Position]) -> tuple[Position, ...]:
    """Positions in another program's units, stretched to a size at which the nodes have room."""
    if not positions:
        return ()
    points = np.array([position[1:] for position in positions], float)
    points -= points.min(axis=0)
    points *= np.array([230, 140]) * len(points) ** 0.5 / np.maximum(points.max(axis=0), 1e-9)
    return tuple((p[0], x, y) for p, (x, y) in zip(positions, points.round(1).tolist(), strict=True))


def _tier_shape(boxes: Sequence[Box], opens_right: bool) -> np.ndarray:
    """Centres about the origin. On an arc or a ring, nodes of one tier can see each other."""
    count, widest = len(boxes), max(box.width for box in boxes)
    row = max(_ROW if count <= 7 else 0, max(box.height for box in boxes) + 36)
    if count <= 2:
        return np.column_stack([np.zeros(count), (np.arange(count) - (count - 1) / 2) * 2 * row])
    if count * row > _TALLEST_ARC:
        left, right = _tier_arc((count + 1) // 2, row, widest), _tier_arc(count // 2, row, widest)
        gap = np.array([widest / 2 + 26, 0])
        return np.concatenate([left - gap, right * [-1, 1] + gap])
    return _tier_arc(count, row * max(1, 5 / count), widest) * [1 if opens_right else -1, 1]


def _tier_arc(count: int, row: float, widest: float) -> np.ndarray:
    along = np.linspace(-1, 1, count)
    return np.column_stack(
        [(along**2 - 1) * np.clip(widest * 0.22 * count, 64, 120), along * row * (count - 1) / 2]
    )


def _by_tiers(nodes: dict[str, Box], knowledge: Knowledge) -> Layout:
    tiers = {
        number: names
        for number, tier in enumerate(knowledge.tiers, 1)
        if (names := [name for name in tier if name in nodes])
    }
    shapes, spans, left = [], [], 0.0
    counts = [len(names) for names in tiers.values()]
    for place, names in enumerate(tiers.values()):
        boxes = [nodes[name] for name in names]
        shape, half = _tier_shape(boxes, 2 * place < len(tiers)), np.array([box.width for box in boxes]) / 2
        shape[:, 0] += left - (shape[:, 0] - half).min()
        shapes.append(shape)
        spans.append((left, (shape[:, 0] + half).max()))
        left = spans[-1][1] + _TIER_GAP + min(90, 4 * (len(names) * sum(counts[place + 1 : place + 2]) - 1))
    order = [name for names in tiers.values() for name in names]
    centres = _staggered(shapes, np.array([(nodes[name].width, nodes[name].height) for name in order]))
    placed = {name: nodes[name].at(*centre) for name, centre in zip(order, centres, strict=True)}

    _, top, right, bottom = extent(placed.values())
    top, bottom = top - 38, bottom + 18
    bands = [
        Box((a + b) / 2, (top + bottom) / 2, b - a + 2 * _BAND_MARGIN, bottom - top, (f"Tier {number}",))
        for number, (a, b) in zip(tiers, spans, strict=True)
    ]
    x, y = 0.0, bottom + 72
    for name, box in nodes.items():
        if name not in placed:
            if x and x + box.width > right:
                x, y = 0.0, y + _ROW
            placed[name], x = box.at(x + box.width / 2, y), x + box.width + 46
    if len(placed) > len(order):
        top, bottom = bottom + 12, extent(placed.values())[3] + 18
        bands.append(
            Box(right / 2, (top + bottom) / 2, right + 2 * _BAND_MARGIN, bottom - top, ("In no tier",))
        )
    return Layout(placed, tuple(bands))


def _staggered(shapes: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
    """Slide the short tiers up or down, until few nodes stand on the straight line between two others."""
    if len(sizes) > 24:
        return np.concatenate(shapes)
    a, b = np.triu_indices(len(sizes), 1)
    others = (np.arange(len(sizes)) != a[:, None]) & (np.arange(len(sizes)) != b[:, None])
    tier = np.repeat(np.arange(len(shapes)), [len(shape) for shape in shapes])
    centres, shifts = np.concatenate(shapes), np.zeros(len(shapes))
    reach = max(centres[:, 1].max(), 70)

    def obstruction(shifts: np.ndarray) -> float:
        at = centres[:, 0] + 1j * (centres[:, 1] + shifts[tier])
        line = (at[b] - at[a])[:, None]
        relative = (at - at[a, None]) / line
        needed = (abs(line.imag) * sizes[:, 0] + abs(line.real) * sizes[:, 1]) / 2 / abs(line) + 14
        depth = np.clip(1 - abs(relative.imag * line) / needed, 0, 1)
        return depth[others & (relative.real > 0) & (relative.real < 1)].sum() + abs(shifts).sum() / 900

    for moving in [*range(len(shapes))] * 2:
        room = reach - shapes[moving][:, 1].max()
        trials = np.tile(shifts, (9, 1))
        trials[:, moving] = np.linspace(room, -room, 9)
        shifts = min(trials, key=obstruction) if room > 1 else shifts
    centres[:, 1] += shifts[tier]
    return centres


def _suits_ring(graph: Graph) -> bool:
    """A dense graph that has no order to show is clearest on a ring, where every edge can be straight."""
    size, is_dag = len(graph.names), (graph.marks.sum(axis=1) == TAIL + ARROW).all()
    return size <= 36 and len(graph.pairs) > 1.4 * size and not is_dag


def _by_edges(nodes: dict[str, Box], guide: Graph) -> dict[str, Box]:
    number = {name: i for i, name in enumerate(nodes)}
    edges = [(number[a], s, number[b]) for a, s, b in guide.edges() if a in number and b in number]
    arrows = [symbol == "-->" for _, symbol, _ in edges]
    layered = any(arrows) if len(nodes) <= RING_NODES else len(nodes) <= 30 and all(arrows)
    sizes = tuple((box.width, box.height) for box in nodes.values())
    centres = _graphviz_centres(sizes, tuple((a, b) for a, _, b in edges), layered)
    return {name: box.at(*centre) for (name, box), centre in zip(nodes.items(), centres, strict=True)}


@lru_cache(maxsize=32)
def _graphviz_centres(
    sizes: tuple[tuple[float, float], ...], edges: tuple[tuple[int, int], ...], layered: bool
) -> list[tuple[float, float]]:
    import pygraphviz

    stretch = 1 if layered else 1.9  # neato aims for a disc, but labels and screens are wide
    with _graphviz:
        graph = pygraphviz.AGraph(directed=True, splines="false", rankdir="LR", ranksep=0.8, nodesep=0.55)
        graph.graph_attr.update(overlap="vpsc", sep="+8,12", pack="24", start="1")
        for node, (width, height) in enumerate(sizes):
            graph.add_node(
                node, label="", shape="box", fixedsize=True, width=width / 72 / stretch, height=height / 72
            )
        graph.add_edges_from(edges, len=1.15 if len(sizes) > 60 else 1.6)
        graph.layout("dot" if layered else "neato")
        written = [graph.get_node(node).attr["pos"].split(",") for node in range(len(sizes))]
        graph.close()
    return [(float(x) * stretch, -float(y)) for x, y in written]


def _with_moves(layout: Layout, moved: Sequence[Position]) -> Layout:
    """Moved nodes go where they were put, and others step aside. Bands stay while they tell the truth."""
    placed = {name: layout.nodes[name].at(x, y) for name, x, y in moved}
    fixed = list(placed.values())
    for name, box in layout.nodes.items():
        if name not in placed:
            if any(box.overlaps(other, 0) for other in fixed):
                taken = [
                    *placed.values(),
                    *(b for n, b in layout.nodes.items() if n != name and n not in placed),
                ]
                while any(box.overlaps(other) for other in taken):
                    box = replace(box, y=box.y + 20)
            placed[name] = box
    truthful = all(
        band.overlaps(Box(placed[name].x, placed[name].y, 0, 0), 0)
        for band in layout.bands
        for name, box in layout.nodes.items()
        if band.overlaps(box, 0)
    )
    return Layout({name: placed[name] for name in layout.nodes}, layout.bands if truthful else ())
