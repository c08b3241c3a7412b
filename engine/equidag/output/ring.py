"""Nodes on a ring, where no node hides an edge however dense the graph is."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from equidag.graph.graph import Graph
from equidag.output.boxes import Box

RING_NODES = 12  # up to here a ring shows any graph well; more nodes without tiers are placed by their edges
_FLATTENING = 1.45  # screens and labels are wide


def on_ring(
    nodes: Mapping[str, Box], exposure: str | None, outcome: str | None, guide: Graph | None
) -> dict[str, Box]:
    """The exposure on the left and the outcome opposite. In a large ring, joined nodes stand close."""
    order = [name for name in nodes if name not in (exposure, outcome)]
    if exposure and exposure in nodes:
        order.insert(0, exposure)
    if outcome and outcome in nodes and outcome != exposure:
        order.insert(len(nodes) // 2, outcome)
    if guide is not None and len(order) > RING_NODES:
        order = _untangled(order, guide, fixed=(exposure, outcome))
    centres = _centres(np.array([(nodes[name].width, nodes[name].height) for name in order]).reshape(-1, 2))
    return {name: nodes[name].at(*centre) for name, centre in zip(order, centres, strict=True)}


def _untangled(order: list[str], guide: Graph, fixed: Sequence[str | None]) -> list[str]:
    """Swap nodes for as long as that shortens the edges, which then cross less."""
    size, number = len(order), {name: i for i, name in enumerate(order)}
    edges = [(number[a], number[b]) for a, _, b in guide.edges() if a in number and b in number]
    if not edges:
        return order
    swaps = np.array(list(combinations((number[name] for name in order if name not in fixed), 2)))
    place, (a, b), each = np.arange(size), np.array(edges).T, np.arange(len(swaps))[:, None]
    while True:
        trials = np.tile(place, (len(swaps) + 1, 1))  # the first stays as it is, and wins a tie
        trials[1 + each, swaps] = place[swaps[:, ::-1]]
        apart = abs(trials[:, a] - trials[:, b])
        if not (best := np.minimum(apart, size - apart).sum(axis=1).argmin()):
            return [order[node] for node in np.argsort(place)]
        place = trials[best]


def _centres(sizes: np.ndarray) -> np.ndarray:
    """The smallest ring with room between neighbours. In a large one each takes only the arc it needs."""
    count = len(sizes)
    needed = (sizes + np.roll(sizes, -1, axis=0)) / 2 + (34 if count <= RING_NODES else 26)
    arcs = np.ones(count)
    for _ in range(1 if count <= RING_NODES else 30):
        angles = np.pi + 2 * np.pi * (np.cumsum(arcs) - arcs) / arcs.sum()
        points = np.column_stack([_FLATTENING * np.cos(angles), np.sin(angles)])
        if count < 2:
            return points
        radii = 1 / (abs(points - np.roll(points, -1, axis=0)) / needed).max(axis=1)
        arcs *= np.sqrt(radii / radii.mean())
    return points * max(110, radii.max())
