"""Any graph as text that other programs read."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import pandas as pd

from equidag.errors import InputError, quoted
from equidag.graph.dagitty import EDGE_SYMBOLS, written_name
from equidag.graph.graph import Graph
from equidag.output.tables import csv_bytes
from equidag.search.discovery import Discovery, graph_of

_EDGE_KINDS = {
    "-->": "directed",
    "---": "undirected",
    "<->": "bidirected",
    "o->": "partially directed",
    "o-o": "nondirected",
    "--o": "partially undirected",
}
_DOT_ENDS = {"-": "none", "<": "normal", ">": "normal", "o": "odot"}


@dataclass(frozen=True)
class _Annotated:
    graph: Graph
    flags: Mapping[str, Collection[str]]  # such as "latent", and the nodes that are
    positions: Mapping[str, Sequence[float]]  # y runs downwards
    labels: Mapping[str, str]

    def flags_of(self, name: str) -> list[str]:
        return [flag for flag, names in self.flags.items() if name in names]

    def edge_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.graph.edges(), columns=["from", "symbol", "to"])
        kinds = table.pop("symbol").map(_EDGE_KINDS)
        return table.assign(kind=kinds, assumed=self.graph.assumed, disputed=self.graph.disputed)


def _dagitty(shown: _Annotated) -> str:
    graph = shown.graph
    directed = np.all(graph.marks[:, 0] != graph.marks[:, 1])
    lines = ["pag {" if graph.is_pag else "dag {" if directed else "pdag {"]
    written = {name: written_name(name) for name in graph.names}
    for name in graph.names:
        options = shown.flags_of(name)
        if name in shown.positions:
            options.append('pos="{:.3f},{:.3f}"'.format(*shown.positions[name]))
        lines.append(written[name] + (f" [{','.join(options)}]" if options else ""))
    lines += [f"{written[a]} {EDGE_SYMBOLS[symbol]} {written[b]}" for a, symbol, b in graph.edges()]
    return "\n".join([*lines, "}", ""])


def _dot_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _dot(shown: _Annotated) -> str:
    # Graphviz takes a name that starts with % for one of its own, and forgets it.
    written = {name: re.sub('^"%', r'"\\%', _dot_string(name)) for name in shown.graph.names}
    lines = ["digraph {"]
    for name in shown.graph.names:
        label = shown.labels.get(name, name).replace("&", "&amp;")  # Graphviz reads entities in labels
        options = [f"label={_dot_string(label)}"]
        if "latent" in shown.flags_of(name):
            options.append("style=dashed")
        if name in shown.positions:
            x, y = shown.positions[name]
            options.append(f'pos="{x:.3f},{-y:.3f}"')
        lines.append(f"  {written[name]} [{', '.join(options)}];")
    for a, symbol, b in shown.graph.edges():
        ends = f" [dir=both, arrowtail={_DOT_ENDS[symbol[0]]}, arrowhead={_DOT_ENDS[symbol[2]]}]"
        lines.append(f"  {written[a]} -> {written[b]}{'' if symbol == '-->' else ends};")
    return "\n".join([*lines, "}", ""])


def _percent_encoded(pattern: str, name: str) -> str:
    return re.sub(pattern, lambda match: quote(match[0], safe=""), name)


def _graphml(shown: _Annotated) -> str:
    import networkx as nx

    def in_xml(text: str) -> str:
        return _percent_encoded(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text)

    network = nx.DiGraph()
    for name in shown.graph.names:
        network.add_node(
            in_xml(name),
            label=in_xml(shown.labels.get(name, name)),
            **dict.fromkeys(shown.flags_of(name), True),
            **dict(zip("xy", map(float, shown.positions.get(name, ())), strict=False)),
        )
    for a, b, kind, assumed, disputed in shown.edge_table().itertuples(index=False):
        network.add_edge(in_xml(a), in_xml(b), kind=kind, assumed=assumed, disputed=disputed)
    written = io.BytesIO()
    nx.write_graphml_xml(network, written, named_key_ids=True)
    return written.getvalue().decode()


def _tetrad(shown: _Annotated) -> str:
    # The format has no quotes: it splits at white space, commas and semicolons. [S] is a selection node,
    # and (U) a latent one, from whose name Tetrad then strips every round bracket.
    latent = shown.flags["latent"]
    written = {
        name: _percent_encoded(r"[\s,;%()]" if name in latent else r"[\s,;%]|^[(\[]", name)
        for name in shown.graph.names
    }
    nodes = (f"({text})" if name in latent else text for name, text in written.items())
    edges = (
        f"{number}. {written[a]} {symbol} {written[b]}"
        for number, (a, symbol, b) in enumerate(shown.graph.edges(), 1)
    )
    return "\n".join(["Graph Nodes:", ";".join(nodes), "", "Graph Edges:", *edges, ""])


def _edge_list(shown: _Annotated) -> str:
    return csv_bytes(shown.edge_table()).decode()


class Format(NamedTuple):
    label: str
    suffix: str  # of the file's name
    mime: str
    write: Callable[[_Annotated], str]


FORMATS = {
    "dagitty": Format("DAGitty text", ".dagitty.txt", "text/plain", _dagitty),
    "dot": Format("DOT (Graphviz)", ".dot", "text/vnd.graphviz", _dot),
    "graphml": Format("GraphML (Cytoscape, Gephi)", ".graphml", "application/graphml+xml", _graphml),
    "tetrad": Format("Tetrad text", ".tetrad.txt", "text/plain", _tetrad),
    "edges": Format("Edge list (CSV)", ".edges.csv", "text/csv", _edge_list),
}


def graph_text(
    found: Discovery | Graph,
    format: str = "dagitty",
    *,
    exposure: str | None = None,
    outcome: str | None = None,
    latent: Collection[str] = (),
    adjusted: Collection[str] = (),
    positions: Mapping[str, Sequence[float]] | Sequence[tuple[str, float, float]] = (),
    labels: Mapping[str, str] | None = None,
) -> str:
    """A graph in one of `FORMATS`, with whichever of the annotations that format can hold."""
    if format not in FORMATS:
        raise InputError(f"“{format}” is not a graph format. Choose one of {quoted(FORMATS)}.")
    flags = {
        "exposure": [exposure] if exposure else [],
        "outcome": [outcome] if outcome else [],
        "latent": {*latent, *(found.latent if isinstance(found, Discovery) else ())},
        "adjusted": set(adjusted),
    }
    if not isinstance(positions, Mapping):
        positions = {name: (x, y) for name, x, y in positions}
    return FORMATS[format].write(_Annotated(graph_of(found), flags, positions, labels or {}))
