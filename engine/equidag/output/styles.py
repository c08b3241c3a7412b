"""How each kind of node and edge looks, and what the legend calls it. The screen and the figure share this.

Colour never works alone: roles also carry a letter, and edges a dash or a width.
"""

from typing import NamedTuple

from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.output.chart import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION

SLATE, CHARCOAL, GOLD, PLUM = "#737B86", "#3F4753", "#B8A900", "#B0508A"
HEAD_LENGTH, HEAD_WIDTH, CIRCLE_RADIUS, CORNER, BADGE_SIZE = 10.0, 7.0, 3.8, 7.0, 10


class NodeStyle(NamedTuple):
    legend: str
    colour: str
    tint: float  # how strongly the colour fills the box; at 1 the text is white
    badge: str = ""
    dashed: bool = False


class Stroke(NamedTuple):
    """A line as drawn, with the marks at the first and the second node of its pair."""

    marks: tuple[int, int] = (TAIL, TAIL)
    colour: str = SLATE
    width: float = 1.25
    dash: tuple[float, ...] = ()


# "{}" becomes "suggested " for a graph that was found in the data.
NODE_STYLES = {
    "exposure": NodeStyle("exposure", BLUE, 1),
    "outcome": NodeStyle("outcome", CHARCOAL, 1),
    "confounder": NodeStyle("{}confounder", ORANGE, 0.3, "C"),
    "confounder?": NodeStyle("may be a confounder", ORANGE, 0.1, "C?"),
    "mediator": NodeStyle("{}mediator", GREEN, 0.26, "M"),
    "mediator?": NodeStyle("may be a mediator", GREEN, 0.08, "M?"),
    "either": NodeStyle("may be a confounder or a mediator", PURPLE, 0.26, "C/M"),
    "instrument": NodeStyle("{}cause of the exposure only", SKY, 0.26, "E"),
    "predictor": NodeStyle("{}cause of the outcome only", GOLD, 0.18, "O"),
    "consequence": NodeStyle("{}consequence of the exposure", SLATE, 0.2, "A"),
    "latent": NodeStyle("not measured", SLATE, 0, dashed=True),
    "marked": NodeStyle("", ORANGE, 0.3),
    "plain": NodeStyle("", SLATE, 0.04),
}

# What an edge is. Emphasis then changes the colour and the width, but keeps the dash.
KINDS = {
    "found": ("", Stroke()),
    "assumed": ("assumed, not tested", Stroke(dash=(8, 4), width=1.7)),
    "disputed": ("disputed: the data point both ways", Stroke(colour=PLUM, dash=(2, 3), width=1.7)),
    "missing": ("no edge: taken to have no direct effect", Stroke(colour=VERMILION, dash=(5, 4), width=1.6)),
    "unsettled": ("in only some of the near-best orderings", Stroke(dash=(1.5, 4), width=1.1)),
    "aside": ("", Stroke(width=0)),  # in the graph, but left out of this view
}
EMPHASES = {
    "path": ("highlighted path", Stroke(colour=VERMILION, width=3.0)),
    "only": ("in this graph only", Stroke(colour=VERMILION, width=2.1)),
    "turned": ("in both, but marked differently", Stroke(colour=BLUE, width=2.1)),
    "came": ("just came", Stroke(colour=GREEN, width=3.0)),
    "went": ("just went", Stroke(colour=VERMILION, width=2.0, dash=(3, 5))),
}

CPDAG_MARKS = {(TAIL, ARROW): "{}direct effect", (TAIL, TAIL): "linked, direction unknown"}
PAG_MARKS = {
    (TAIL, ARROW): "{}cause",
    (CIRCLE, ARROW): "a cause, a hidden common cause, or both",
    (ARROW, ARROW): "{}hidden common cause",
    (CIRCLE, CIRCLE): "linked, in a way that is unknown",
    (TAIL, CIRCLE): "a cause, or linked by selection",
    (TAIL, TAIL): "linked by selection",
}

# On a dark page, lines in these colours are drawn lighter.
LIGHTER = {SLATE: "#98A1AD", BLUE: SKY, CHARCOAL: "#98A1AD", VERMILION: "#F07F2E", PLUM: PURPLE}
