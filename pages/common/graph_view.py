"""The live graph, for every page that draws one."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st

from equidag.graph.graph import Graph
from equidag.output.canvas import FORMATS
from equidag.output.figure import single_graph_bytes
from equidag.output.graph_words import counted
from equidag.output.scene import single_graph
from equidag.paths import ASSETS
from equidag.search.discovery import Discovery, graph_of
from equidag.study import Position
from pages.common import state
from pages.common.charts import show_downloads
from pages.common.graph_data import Data, board_data


@dataclass(frozen=True)
class Clicks:
    """What the user has just done. All but `positions` is empty on other runs."""

    node: str | None = None
    edge: tuple[str, str] | None = None  # its two nodes, in sorted order
    pair: tuple[str, str] | None = None  # two nodes clicked in turn, in that order
    blank: bool = False  # a click on nothing, or on the selected node again
    moved: tuple[Position, ...] | None = None  # after a drag, every moved node; () after “Reset nodes”
    steps: tuple[tuple[str, int], ...] = ()  # for each pane, its sweep and where the slider came to rest
    positions: tuple[Position, ...] = ()  # of every node as drawn


def show_graph(
    graph: Discovery | Graph,
    *,
    key: str,
    positions: Iterable[Position] | None = None,
    height: int | None = None,
    pairs: bool = False,
    selected: Sequence[str] | None = None,
    on_event: Callable[[Clicks], object] | None = None,
    download: str | None = None,
    **options: Any,
) -> Clicks:
    """One graph with its legend. `options` are those of `single_graph`.

    Without `positions`, moves are remembered here while the nodes stay the same. `height` is the usual limit.
    With `pairs`, two nodes clicked in turn make a pair. `selected` rings up to two nodes. `on_event` runs
    before the page, so what it changes is drawn at once. `download` names the files of a row of buttons.
    """
    remembered = positions is None
    memory, names = state.extras().setdefault("moved-nodes", {}), graph_of(graph).names
    moved_among, moves = memory.get(key, (names, ()))
    given = tuple(moves * (moved_among == names) if positions is None else positions)
    clicks = st.session_state.pop(f"clicks-{key}", Clicks())
    given = given if clicks.moved is None else clicks.moved
    scene, frame = single_graph(graph, positions=given, **options)

    def happened(event: Clicks) -> None:
        if remembered and event.moved is not None:
            memory[key] = names, event.moved
        if on_event:
            on_event(replace(event, positions=merged(scene.layout.positions, event.moved or ())))
        st.session_state[f"clicks-{key}"] = event

    data = board_data(scene, [[frame]])
    data["panes"][0]["steps"][0] |= {"count": counted(frame.edges, "edge"), "edges": frame.edges}
    data |= {"height": height, "pairs": pairs, "shortest": min(height or 0, 320) if pairs else 140}
    mount(data, key, given, selected, happened)
    if download:
        show_downloads(download, FORMATS, partial(single_graph_bytes, graph, positions=given, **options))
    return replace(clicks, positions=scene.layout.positions)


def merged(positions: Iterable[Position], moves: Iterable[Position]) -> tuple[Position, ...]:
    return tuple({name: (name, float(x), float(y)) for name, x, y in (*positions, *moves)}.values())


def mount(
    data: Data,
    key: str,
    moved: tuple[Position, ...],
    selected: Sequence[str] | None,
    on_event: Callable[[Clicks], object],
) -> None:
    def happened() -> None:
        if event := st.session_state[key].get("event"):
            with state.refusals_later():
                on_event(_clicks(event, moved))

    numbers = {node["name"]: node["id"] for node in data["scene"]["nodes"]}
    chosen = None if selected is None else [numbers[name] for name in selected if name in numbers]
    data = data | {"selected": chosen, "moved": bool(moved)}
    # Updates that arrive while the script is loading can reach it in any order, so each is dated.
    if st.session_state.get(f"sent-{key}", (None,))[0] != data:
        st.session_state[f"sent-{key}"] = data, time.time_ns() // 1000
    library, board = _components()
    with st.container(gap=None):
        # Streamlit sends a large element that never changes only once, so the library has one to itself.
        library(key=f"{key}-library", height=0)
        board(key=key, data=data | {"made": st.session_state[f"sent-{key}"][1]}, on_event_change=happened)


def _clicks(event: Mapping[str, Any], moved: tuple[Position, ...]) -> Clicks:
    if "move" in event or "reset" in event:
        return Clicks(moved=merged(moved, [event["move"]]) if "move" in event else ())
    fields: Any = {name: tuple(value) if isinstance(value, list) else value for name, value in event.items()}
    return Clicks(**fields)


@cache
def _components() -> tuple[Any, Any]:
    def read(path: Path) -> str:
        return path.read_text(encoding="utf-8")

    pyvis: Any = find_spec("pyvis")
    bundle = read(Path(pyvis.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js")
    announced = f'{bundle}\n;dispatchEvent(new Event("equidag-vis"));\nexport default () => {{}};'
    folder = ASSETS / "graph"
    script = "\n".join(read(folder / f"{name}.js") for name in ("paint", "slider", "pane", "cursor", "board"))
    return (
        st.components.v2.component("equidag_vis", js=announced),
        st.components.v2.component("equidag_graph", js=script, css=read(folder / "graph.css")),
    )
