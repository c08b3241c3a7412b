"""The curve of each edge: one cubic Bézier from border to border, bent just enough to clear other nodes.

Points are complex numbers here, x + iy. A single arc is easier to follow through a dense graph than a
shortest path, which hugs the corners of nodes and runs on top of its neighbours.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from equidag.output.boxes import Box, extent
from equidag.output.layout import CELL, Layout

Pair = tuple[str, str]  # two names, in sorted order

# Each candidate pushes the two inner control points sideways by these distances.
_DEPTHS = np.array([12, 26, 42, 60, 82, 108, 138, 172, 215, 270])
_SHAPES = np.array([(1, 1), (1.25, 0.35), (0.35, 1.25), (1, -0.6), (-0.6, 1)])
_BENDS = np.concatenate([[(0, 0)], *(side * depth * _SHAPES for depth in _DEPTHS for side in (1, -1))])
_BEND_COST = abs(_BENDS).sum(axis=1) / 90 + abs(_BENDS[:, 0] - _BENDS[:, 1]) / 110 + (_BENDS.prod(axis=1) < 0)
_BEND_COST[1:] += 1.2  # a straight line is worth a crossing or two
# Detours from 0 to 1, whose inner control points may also slide along the way.
_INNER = [(a + 1j * b) for a in (0.02, 1 / 3, 0.65) for b in np.linspace(-0.6, 0.6, 15)]
_DETOURS = np.array([(0, first, 1 - second.conjugate(), 1) for first in _INNER for second in _INNER])
DETOUR_NODES = 50  # among more, so many edges are blocked that the search for detours takes seconds
_TOUCHING = 40.0
_CLEARANCE = ((18, 0.12), (10, 1.5), (4, _TOUCHING))  # within this distance of a node, this cost a sample
_AIMS = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])
_GRAIN, _SAMPLES, _FINE, _SHORTLIST, _END_GAP, _HEAD_ROOM = 3, 40, 200, 10, 2.0, 16


def pair_of(a: str, b: str) -> Pair:
    return (a, b) if a < b else (b, a)


def along(curves: np.ndarray, t: np.ndarray) -> np.ndarray:
    """The points of each curve at each t."""
    return curves @ np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])


def route(layout: Layout, pairs: Sequence[Pair], spread: bool) -> np.ndarray:
    """Four control points for each pair.

    With `spread`, edges also keep their ends apart. Without, no curve depends on the other pairs.
    """
    if not pairs:
        return np.empty((0, 4), complex)
    if layout.is_matrix:
        return np.array([_elbow(layout.nodes[a], layout.nodes[b]) for a, b in pairs])
    boxes, number = list(layout.nodes.values()), {name: i for i, name in enumerate(layout.nodes)}
    ends = np.array([(number[a], number[b]) for a, b in pairs])
    centres = np.array([complex(box.x, box.y) for box in boxes])[ends]
    halves = np.array([complex(box.width / 2 + _END_GAP, box.height / 2 + _END_GAP) for box in boxes])[ends]
    line = centres[:, 1:] - centres[:, :1]
    curves = np.repeat((centres[:, :1] + line * np.linspace(0, 1, 4))[:, None], len(_BENDS), axis=1)
    curves[:, :, 1:3] += (1j * line / np.maximum(abs(line), 1))[:, None] * _BENDS
    ground = _Ground(boxes)
    cost = _BEND_COST + ground.obstruction(curves, ends)
    each = np.arange(len(pairs))
    if not spread:
        best = _clipped(curves[each, cost.argmin(axis=1)], centres, halves)
        return _freed(best, ends, centres, halves, ground) if len(boxes) <= DETOUR_NODES else best

    # The best few bends, each also aimed to the left or right of the middle of either node.
    shortlist = np.argsort(cost, axis=1, kind="stable")[:, :_SHORTLIST]
    aims = _AIMS * np.maximum(halves.real - 14, 0)[:, None] * 0.7
    slides = aims @ np.array([np.linspace(1, 0, 4), np.linspace(0, 1, 4)])
    curves = (curves[each[:, None], shortlist][:, :, None] + slides[:, None]).reshape(len(pairs), -1, 4)
    cost = (_BEND_COST[shortlist][:, :, None] + 0.3 * abs(_AIMS).sum(axis=1)).reshape(len(pairs), -1)
    curves = _clipped(curves, centres[:, None], halves[:, None])
    cost += ground.obstruction(curves, ends)
    to_corner = curves[..., [0, 3]] - (centres + halves.conj())[:, None]
    cost += 4 * ((to_corner.real > -32) & (to_corner.imag < 9)).sum(axis=2)  # where a role's letter sits
    best = curves[each, _spread(curves, cost, ends, abs(line[:, 0]), ground)]
    return _freed(best, ends, centres, halves, ground)


def _freed(
    curves: np.ndarray, ends: np.ndarray, centres: np.ndarray, halves: np.ndarray, ground: _Ground
) -> np.ndarray:
    """The curves, with a far wider search for the few that still touch a node."""
    blocked = ground.obstruction(curves[:, None], ends, _FINE)[:, 0]
    for edge in np.flatnonzero(blocked >= _TOUCHING):
        start, end = centres[edge]
        scale = max(abs(end - start), 1)
        trials = start + (end - start) * (_DETOURS.real + 1j * _DETOURS.imag * min(1, 900 / scale))
        cost = abs(_DETOURS.imag).sum(axis=1) * 6 + ground.obstruction(trials[None], ends[[edge]])[0]
        trials = _clipped(trials[np.argsort(cost, kind="stable")[:60]], centres[edge], halves[edge])
        cost = ground.obstruction(trials[None], ends[[edge]], _FINE)[0]
        if cost.min() < blocked[edge]:
            curves[edge] = trials[(cost // _TOUCHING).argmin()]
    return curves


def cell_of(a: Box, b: Box) -> Box:
    """The matrix cell below the upper node, in the row of the lower one."""
    return Box(min(a.y, b.y), max(a.y, b.y), CELL - 2, CELL - 2)


def _elbow(a: Box, b: Box) -> np.ndarray:
    cell = cell_of(a, b)
    points = complex(cell.x, cell.y) + np.array([-6 - 12j, -6 + 6j, -6 + 6j, 12 + 6j])
    return points if a.y < b.y else points[::-1]


class _Ground:
    """A raster of the picture, which says at a glance what passing over a point costs."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        left, top, right, bottom = extent(boxes)
        self.grain = max(_GRAIN, (right - left + bottom - top) / 1500)
        self.origin = complex(left - 60, top - 60)
        self.shape = int((right - left + 120) / self.grain), int((bottom - top + 120) / self.grain)
        self.price, self.owner = np.zeros(self.shape, np.float32), np.full(self.shape, -1, np.int16)
        self.price[:12] = self.price[-12:] = 0.3  # detours outside would shrink the whole picture
        self.price[:, :12] = self.price[:, -12:] = 0.3
        for distance, cost in _CLEARANCE:
            for node, box in enumerate(boxes):
                half = complex(box.width / 2 + distance, box.height / 2 + distance)
                low, high = ((complex(box.x, box.y) + h - self.origin) / self.grain for h in (-half, half))
                area = np.s_[int(low.real) : int(high.real) + 1, int(low.imag) : int(high.imag) + 1]
                self.price[area], self.owner[area] = cost, node

    def cells(self, curves: np.ndarray, samples: int) -> np.ndarray:
        points = along((curves - self.origin) / self.grain, np.linspace(0.02, 0.98, samples))
        x, y = points.real.astype(np.int32), points.imag.astype(np.int32)
        return x.clip(1, self.shape[0] - 2) * self.shape[1] + y.clip(1, self.shape[1] - 2)

    def obstruction(self, curves: np.ndarray, ends: np.ndarray, samples: int = _SAMPLES) -> np.ndarray:
        """How much each curve runs through or beside nodes other than its own."""
        costs = []
        for first in range(0, len(ends), 16):
            at, own = self.cells(curves[first : first + 16], samples), ends[first : first + 16, :, None]
            met = self.owner.take(at)
            costs.append((self.price.take(at) * ((met != own[:, :1]) & (met != own[:, 1:]))).sum(axis=2))
        return np.concatenate(costs)

    def strip(self, curve: np.ndarray) -> np.ndarray:
        """The cells on and beside a curve."""
        around = np.add.outer(np.array([-1, 0, 1]) * self.shape[1], [-1, 0, 1]).ravel()
        return self.cells(curve, 160)[:, None] + around


def _clipped(curves: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """The part of each curve between the borders of its two nodes."""
    for end in (0, 1):
        t, half = np.full(curves.shape[:-1], 0.48), halves[..., end]
        for step in 0.48 / 2 ** np.arange(1, 11):
            offset = _tail(curves, t)[0] - centres[..., end]
            t += np.where((abs(offset.real) < half.real) & (abs(offset.imag) < half.imag), step, -step)
        curves = np.stack(_tail(curves, t)[::-1], axis=-1)
    return curves


def _tail(curves: np.ndarray, t: np.ndarray) -> list[np.ndarray]:
    """De Casteljau's construction: the control points of the part from t onwards."""
    points, tail = [curves[..., i] for i in range(4)], []
    while points:
        tail.append(points[-1])
        points = [a + (b - a) * t for a, b in pairwise(points)]
    return tail[::-1]


def _spread(
    curves: np.ndarray, cost: np.ndarray, ends: np.ndarray, lengths: np.ndarray, ground: _Ground
) -> np.ndarray:
    """A candidate for each edge, chosen in turn so that arrowheads stay apart and lines do not merge."""
    tips, cells = curves[..., [0, 3]], ground.cells(curves, 24)
    chosen, settled = cost.argmin(axis=1), np.zeros(len(ends), bool)
    traffic = np.zeros(ground.price.size, np.int8)
    strips: dict[int, np.ndarray] = {}
    for edge in np.tile(np.argsort(lengths, kind="stable"), 2):
        if settled[edge]:
            traffic[strips[edge]] -= 1
        settled[edge] = False
        total = cost[edge] + traffic.take(cells[edge]).sum(axis=1) * (0.1 + lengths[edge] / 1500)
        for end in (0, 1):
            rivals, their_end = np.nonzero((ends == ends[edge, end]) & settled[:, None])
            apart = abs(tips[edge, :, end, None] - tips[rivals, chosen[rivals], their_end])
            total += 14 * (np.maximum(0, 1 - apart / _HEAD_ROOM) ** 2).sum(axis=1)
        chosen[edge], settled[edge] = total.argmin(), True
        strips[edge] = ground.strip(curves[edge, chosen[edge]])
        traffic[strips[edge]] += 1
    return chosen
