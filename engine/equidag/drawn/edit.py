"""Edits to a drawing. Each returns a new one or is refused, so a drawing never holds a cycle."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from equidag.errors import InputError
from equidag.graph.graph import Edge, Graph
from equidag.graph.reach import refuse_cycle
from equidag.study import Drawing

MOST_NODES, MOST_EDGES, LONGEST_NAME = 200, 2000, 200
# In pixels, nearest first on a wide screen. Rows are staggered, so that arrows miss other nodes.
_GRID = (90 * x + 20 * y + 55j * y for x in range(20, -21, -1) for y in range(-30, 31))
_OFFSETS = np.array(sorted(_GRID, key=lambda z: z.real**2 + 4 * z.imag**2))


def checked(drawing: Drawing, labels: Mapping[str, str] | None = None) -> Drawing:
    """The drawing, unless it is too large or has a cycle, which is named with `labels`."""
    if len(drawing.names) > MOST_NODES or len(drawing.edges) > MOST_EDGES:
        raise InputError(
            f"A drawing holds up to {MOST_NODES} variables and {MOST_EDGES:,} edges, and this one would have "
            f"{len(drawing.names):,} and {len(drawing.edges):,}. Keep the part that bears on your question."
        )
    if long := [name for name in drawing.names if len(name) > LONGEST_NAME]:
        raise InputError(f"The name “{long[0][:40]}…” has over {LONGEST_NAME} characters. Shorten it.")
    graph = Graph(drawing.names, drawing.edges)
    shown = [(labels or {}).get(name, name) for name in graph.names]
    refuse_cycle(Graph.from_arrays(shown, graph.pairs, graph.marks))
    return drawing


def edge_between(drawing: Drawing, a: str, b: str) -> Edge | None:
    return next((edge for edge in drawing.edges if {edge[0], edge[2]} == {a, b}), None)


def with_nodes(drawing: Drawing, names: Iterable[str], latent: bool = False) -> Drawing:
    added = tuple(names)
    _refuse_taken(drawing, added)
    return checked(replace(drawing, names=drawing.names + added, latent=drawing.latent + added * latent))


def without_node(drawing: Drawing, name: str) -> Drawing:
    return _translated(drawing, {other: other for other in drawing.names if other != name})


def renamed(drawing: Drawing, new_names: Mapping[str, str]) -> Drawing:
    _refuse_taken(drawing, [new for old, new in new_names.items() if new != old])
    return checked(_translated(drawing, {name: new_names.get(name, name) for name in drawing.names}))


def without_edge(drawing: Drawing, a: str, b: str) -> Drawing:
    return replace(drawing, edges=tuple(edge for edge in drawing.edges if {edge[0], edge[2]} != {a, b}))


def with_arrow(drawing: Drawing, cause: str, effect: str, labels: Mapping[str, str] | None = None) -> Drawing:
    """The arrow takes the place of any edge between the two."""
    edges = (*without_edge(drawing, cause, effect).edges, (cause, "-->", effect))
    return checked(replace(drawing, edges=edges), labels)


def with_common_cause(drawing: Drawing, a: str, b: str, taken: Collection[str] = ()) -> Drawing:
    """With a new unmeasured parent of both, whose name is not among `taken`."""
    name = next(f"U{i}" for i in count(1) if f"U{i}" not in drawing.names and f"U{i}" not in taken)
    drawing = with_nodes(drawing, [name], latent=True)
    return checked(replace(drawing, edges=(*drawing.edges, (name, "-->", a), (name, "-->", b))))


def with_latent(drawing: Drawing, name: str, latent: bool) -> Drawing:
    others = tuple(other for other in drawing.latent if other != name)
    return replace(drawing, latent=others + (name,) * latent)


def with_places(drawing: Drawing) -> Drawing:
    """If some nodes have a position, each other one takes a free place near its neighbours, or near all."""
    at = {name: complex(x, y) for name, x, y in drawing.positions}
    for name in (name for name in drawing.names if at and name not in at):
        joined = (b if a == name else a for a, _, b in drawing.edges if name in (a, b))
        near = [at[other] for other in joined if other in at] or list(at.values())
        places = np.mean(near) + _OFFSETS
        gaps = places[:, None] - np.array(list(at.values()))
        at[name] = places[((abs(gaps.real) >= 170) | (abs(gaps.imag) >= 100)).all(axis=1).argmax()]
    return replace(drawing, positions=tuple((name, float(z.real), float(z.imag)) for name, z in at.items()))


def _refuse_taken(drawing: Drawing, names: Iterable[str]) -> None:
    for name in names:
        if not name.strip():
            raise InputError("A variable needs a name. Type one.")
        if name in drawing.names:
            raise InputError(f"The drawing already has a variable called “{name}”. Choose another name.")


def _translated(drawing: Drawing, to: Mapping[str, str]) -> Drawing:
    """With every name replaced. What mentions a name that is not in `to` is left out."""

    def listed(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(to[name] for name in names if name in to)

    return Drawing(
        names=listed(drawing.names),
        edges=tuple((to[a], symbol, to[b]) for a, symbol, b in drawing.edges if a in to and b in to),
        latent=listed(drawing.latent),
        adjusted=listed(drawing.adjusted),
        exposure=to.get(drawing.exposure or ""),
        outcome=to.get(drawing.outcome or ""),
        positions=tuple((to[name], x, y) for name, x, y in drawing.positions if name in to),
    )
