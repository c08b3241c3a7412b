from contextlib import suppress
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equidag as ed
from equidag.drawn.sources import read_dagitty
from equidag.graph.dagitty import EDGE_SYMBOLS, parse_dagitty
from equidag.output.graph_formats import graph_text

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)

FROM_THE_WEBSITE = """dag {
bb="-0.5,-0.5,0.5,0.5"
"Blood pressure" [outcome,pos="0.312,-0.021"]
"Social class" [latent,pos="-0.100,-0.400"]
Age [adjusted,pos="-.2,1e-1"]
Salt [exposure,pos="-0.350,0.000"]
"Social class" -> Salt
Age -> "Blood pressure" [pos="0.1,0.2"]
Salt -> "Blood pressure" [beta=-.3]
}
"""


def arrows(text):
    return {f"{a}>{b}" for a, _, b in parse_dagitty(text).edges}


def test_text_as_the_website_writes_it():
    parsed = parse_dagitty(FROM_THE_WEBSITE)
    assert list(parsed.names) == ["Blood pressure", "Social class", "Age", "Salt"]
    assert len(parsed.edges) == 3
    assert parsed.positions["Age"] == (-0.2, 0.1)
    assert parsed.positions["Blood pressure"] == (0.312, -0.021)
    assert parsed.flags == {
        "exposure": ["Salt"],
        "outcome": ["Blood pressure"],
        "latent": ["Social class"],
        "adjusted": ["Age"],
        "selected": [],
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dag{x<-a->m<-b}", {"a>x", "a>m", "b>m"}),
        ("dag { {a b} -> {c, d} }", {"a>c", "a>d", "b>c", "b>d"}),
        ("dag { a -> {b -> c} }", {"a>b", "a>c", "b>c"}),
        ("a -> b; b -> c\r\nc <- d", {"a>b", "b>c", "d>c"}),
        ('strict DAG "my model" { a -> b }', {"a>b"}),
        ("dag { my%20x -> x.1 -> Größe }", {"my x>x.1", "x.1>Größe"}),
        ('dag { "%fat" -> "100%" -> "a \\"b\\" # c" }', {"%fat>100%", '100%>a "b" # c'}),
        ('dag { graph [bb="0,0,1,1"] a -> b # why\n // and why\n }', {"a>b"}),
        ("g <- dagitty('dag {\n a -> b\n}')\nplot(g)", {"a>b"}),
        ('g <- dagitty("dag { a -> b }")', {"a>b"}),
        ("\ufeffdag { dag -> magnesium --> pag }", {"dag>magnesium", "magnesium>pag"}),
        ("magnesium -> {a b}", {"magnesium>a", "magnesium>b"}),
    ],
)
def test_forms_of_text(text, expected):
    assert arrows(text) == expected
    assert set(parse_dagitty(text).names) == {name for arrow in expected for name in arrow.split(">")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no variable"),
        ("dag { a -> b", "ends too early"),
        ("dag {\na -> b\nb => c\n}", "Line 3"),
        ('dag { "a -> b }', "never closed"),
        ("dag { “a b” -> c }", "straight quotes"),
        ("dag { a -> b } dag { c }", "Line 1"),
        ('dag { a [pos="1"] }', "position of “a”"),
        ('dag { a [pos="1e999,0"] }', "position of “a”"),
        ('dag { "" -> a }', "empty name"),
        ("{" * 5000 + "a" + "}" * 5000, "nested"),
        ("{%s} -> {%s}" % ((" ".join(map(str, range(600))),) * 2), "edges"),
        ("a " * 1_000_001, "characters"),
    ],
    ids=range(12),
)
def test_faults_are_named(text, message):
    with pytest.raises(ed.InputError, match=message):
        parse_dagitty(text)


awkward = st.sampled_from([*"\"\\%{}[]#/=;,\n\r\t -><@'()", "%41", "graph", "dag", "dagitty('", "')", "é"])
names = (
    st.lists(awkward | st.characters(codec="utf-8"), min_size=1, max_size=5).map("".join).filter(str.strip)
)
hundredths = st.integers(-(10**6), 10**6).map(lambda number: number / 100)


@seeded
@given(st.lists(names, min_size=2, max_size=5, unique=True), st.data())
def test_any_graph_survives_a_round_trip(nodes, data):
    symbols = st.sampled_from([None, "<--", "<-o", *EDGE_SYMBOLS])
    graph = ed.Graph(nodes, [(a, s, b) for a, b in combinations(nodes, 2) if (s := data.draw(symbols))])
    positions = data.draw(st.dictionaries(st.sampled_from(nodes), st.tuples(hundredths, hundredths)))
    text = graph_text(graph, exposure=nodes[0], outcome=nodes[1], latent=nodes[3:], positions=positions)
    parsed = parse_dagitty(text)
    assert list(parsed.names) == nodes
    assert ed.Graph(nodes, parsed.edges) == graph
    assert parsed.positions == positions
    assert [parsed.flags[flag] for flag in ("exposure", "outcome", "latent")] == [
        nodes[:1],
        nodes[1:2],
        nodes[3:],
    ]


pieces = st.sampled_from(
    [*'abc{}[]=;,"\n ', "dag {", "->", "<-", "<->", "--", "@->", "pos", '"1,2"', "latent", "-1"]
)


@seeded
@given(
    st.lists(pieces, max_size=14).map(" ".join), st.integers(0, 300), st.integers(0, 9), st.text(max_size=3)
)
def test_any_text_gives_a_drawing_or_a_refusal(soup, at, cut, inserted):
    for text in (soup, FROM_THE_WEBSITE[:at] + inserted + FROM_THE_WEBSITE[at + cut :]):
        with suppress(ed.InputError):
            drawing, _ = read_dagitty(text)
            assert {*drawing.latent, *(end for a, _, b in drawing.edges for end in (a, b))} <= {
                *drawing.names
            }
