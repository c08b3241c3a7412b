"""A scene and its frames in the form that the browser component reads."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from equidag.output import boxes, styles
from equidag.output.chart import SKY
from equidag.output.scene import Frame, Line, Scene, legend_of

Data = dict[str, Any]

_SHARED = {
    "sizes": {
        "font": boxes.FONT_SIZE,
        "lineHeight": boxes.LINE_HEIGHT,
        "note": boxes.NOTE_SIZE,
        "badge": styles.BADGE_SIZE,
        "corner": styles.CORNER,
        "headLength": styles.HEAD_LENGTH,
        "headWidth": styles.HEAD_WIDTH,
        "circle": styles.CIRCLE_RADIUS,
        "slate": styles.SLATE,
        "glow": SKY,
    },
    "lighter": styles.LIGHTER,
    "nodeStyles": {name: style._asdict() for name, style in styles.NODE_STYLES.items()},
    "emphases": {name: stroke._asdict() for name, (_, stroke) in styles.EMPHASES.items()},
}
_OPTIONS = {
    "physics": False,
    "autoResize": False,
    "layout": {"improvedLayout": False},
    "interaction": {"selectConnectedEdges": False},
    "nodes": {"borderWidth": 0, "borderWidthSelected": 0, "margin": 1, "chosen": False},
}


def board_data(scene: Scene, sweeps: Sequence[Sequence[Frame]], emphases: Iterable[str] = ()) -> Data:
    """For each pane, its frames as `steps`. A frame's lines are indices into `strokes`, or −1."""
    numbers: dict[Line | None, int] = {None: -1}
    panes = [
        [
            {
                "nodes": [frame.nodes.get(name) for name in scene.layout.nodes],
                "lines": [
                    numbers.setdefault(frame.lines.get(pair), len(numbers) - 1) for pair in scene.curves
                ],
            }
            for frame in frames
        ]
        for frames in sweeps
    ]
    legend = legend_of([frame for frames in sweeps for frame in frames], emphases)
    return _SHARED | {
        "scene": _network(scene),
        "strokes": [line.stroke._asdict() for line in numbers if line is not None],
        "legend": [(text, sample._asdict()) for text, sample in legend],
        "panes": [{"steps": steps, "at": 0} for steps in panes],
    }


def _network(scene: Scene) -> Data:
    from pyvis.network import Network

    network, nodes, cells = Network(directed=True), scene.layout.nodes, scene.cells
    number = {name: i for i, name in enumerate(nodes)}
    for name, box in nodes.items():
        handle = {"x": box.x, "y": box.y, "widthConstraint": box.width, "heightConstraint": box.height}
        drawn = {"name": name, "text": scene.layout.labels[name], "box": asdict(box)}
        network.add_node(number[name], " ", "box", "rgba(0,0,0,0)", **handle, **drawn)
    for (a, b), curve in scene.curves.items():
        points = np.column_stack([curve.real, curve.imag]).round(1).tolist()
        network.add_edge(number[a], number[b], curve=points, cell=vars(cells[a, b]) if cells else None)
    shape = tuple(nodes), scene.layout.is_matrix
    return {
        "nodes": network.nodes,
        "edges": network.edges,
        "options": _OPTIONS,
        "bands": [asdict(band) for band in scene.layout.bands],
        "baseline": scene.baseline and asdict(scene.baseline),
        "bounds": scene.bounds,
        "matrix": scene.layout.is_matrix,
        "shape": str(hash(shape)),  # while this stays, so do the user's pan and zoom
        "version": str(hash((shape, *nodes.values(), *scene.layout.bands, scene.baseline, *scene.curves))),
    }
