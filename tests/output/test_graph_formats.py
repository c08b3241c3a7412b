import io
import itertools
import xml.etree.ElementTree as ET
from urllib.parse import unquote

import networkx as nx
import pandas as pd
import pygraphviz
import pytest

import equidag as ed
from equidag.graph.dagitty import parse_dagitty
from equidag.output.graph_formats import FORMATS, graph_text

NAMES = [
    "BMI (kg/m²)",
    "age at entry",
    "graph",
    "=1+1",
    "<b>x</b>",
    "$a$",
    'a "b"; c',
    "d\\",
    "(e)",
    "&lt;%41",
]
SYMBOLS = ["-->", "---", "<->", "o->", "o-o", "--o", "-->", "-->"]
PAG = ed.Graph(NAMES, zip(NAMES, SYMBOLS, NAMES[1:], strict=False))


def test_dagitty_keeps_names_marks_and_annotations():
    text = graph_text(PAG, exposure="graph", outcome="$a$", latent=["d\\"], positions=[("=1+1", 1.5, -2)])
    parsed = parse_dagitty(text)
    assert (parsed.kind, ed.Graph(list(parsed.names), parsed.edges)) == ("pag", PAG)
    assert [parsed.flags[flag] for flag in ("exposure", "outcome", "latent")] == [["graph"], ["$a$"], ["d\\"]]
    assert parsed.positions == {"=1+1": (1.5, -2)}


@pytest.mark.parametrize(("symbol", "kind"), [("-->", "dag"), ("---", "pdag"), ("<->", "pag")])
def test_dagitty_names_the_kind_of_graph(symbol, kind):
    assert graph_text(ed.Graph("ab", [("a", symbol, "b")])).startswith(f"{kind} {{")


def test_dagitty_shows_a_percent_sign_as_it_is_unless_it_would_be_read_as_a_code():
    names = ["%fat", "%fat\n", "50%25"]
    text = graph_text(ed.Graph(names))
    assert '"%fat"' in text and list(parse_dagitty(text).names) == names


def test_graphviz_draws_every_name_as_written():
    drawn = pygraphviz.AGraph(string=graph_text(PAG, "dot"))
    picture = ET.fromstring(drawn.draw(format="svg", prog="dot"))
    assert sorted(text.text for text in picture.iterfind(".//{*}text")) == sorted(NAMES)
    assert drawn.number_of_edges() == len(SYMBOLS)
    ends = drawn.get_edge("=1+1", "<b>x</b>").attr
    assert (ends["arrowtail"], ends["arrowhead"]) == ("odot", "normal")


def test_graphml_is_read_back():
    read = nx.parse_graphml(graph_text(PAG, "graphml", latent=["$a$"], labels={"graph": "Chart\x01"}))
    assert list(read) == NAMES
    assert set(read.edges) == {(a, b) for a, _, b in PAG.edges()}
    assert read.edges["graph", "=1+1"] == {"kind": "bidirected", "assumed": False, "disputed": False}
    assert read.nodes["$a$"]["latent"]
    assert read.nodes["graph"]["label"] == "Chart%01"


def test_tetrad_splits_only_where_it_should():
    _, nodes, _, _, *edges = graph_text(PAG, "tetrad", latent=["$a$"]).splitlines()
    assert [unquote(node) for node in nodes.split(";")] == ["($a$)" if n == "$a$" else n for n in NAMES]
    assert [tuple(map(unquote, edge.split()[1:])) for edge in edges] == PAG.edges()


def test_tetrad_takes_no_name_for_a_latent_or_selection_node():
    graph = ed.Graph(["[Ca]", "U(1)", "f(x)"], [("U(1)", "-->", "[Ca]")])
    lines = graph_text(graph, "tetrad", latent=["U(1)"]).splitlines()
    assert (lines[1], lines[-1]) == ("%5BCa];(U%281%29);f(x)", "1. U%281%29 --> %5BCa]")


def test_graphviz_keeps_a_name_that_starts_with_a_percent_sign():
    read = pygraphviz.AGraph(string=graph_text(ed.Graph(["%fat", "y"], [("%fat", "-->", "y")]), "dot"))
    assert [(a, a.attr["label"], b) for a, b in read.edges()] == [("\\%fat", "%fat", "y")]


def test_edge_list_holds_no_formula():
    table = pd.read_csv(io.StringIO(graph_text(PAG, "edges")))
    assert list(table.iloc[0]) == ["BMI (kg/m²)", "age at entry", "directed", False, False]
    assert len(table) == len(SYMBOLS)
    assert not table["from"].str.startswith("=").any()


@pytest.mark.parametrize("format", FORMATS)
def test_large_and_empty_graphs(format):
    names = [f"g{i}" for i in range(20_000)]
    chain = ed.Graph(names, [(a, "-->", b) for a, b in itertools.pairwise(names)])
    assert "g19999" in graph_text(chain, format)
    assert graph_text(ed.Graph(["a"]), format)


def test_unknown_format_is_refused():
    with pytest.raises(ed.InputError, match="graphml"):
        graph_text(PAG, "gml")
