import math
from itertools import combinations

import pytest

import equidag as ed
from equidag.analysis import Analysis
from equidag.drawn import edit
from equidag.drawn.sources import from_graph, from_knowledge, matched, read_dagitty, unknown_names
from equidag.examples import load_example
from equidag.study import Drawing

CHAIN = read_dagitty('a -> b -> c; a [exposure, pos="1,2"]; b [latent, adjusted]; c [outcome]')[0]


@pytest.fixture(scope="module")
def nhefs():
    data, study = load_example("nhefs_weight")
    return Analysis(study, data)


def test_an_arrow_replaces_the_edge_unless_it_closes_a_cycle():
    assert set(edit.with_arrow(CHAIN, "b", "a").edges) == {("b", "-->", "a"), ("b", "-->", "c")}
    with pytest.raises(ed.InputError, match="Age → b → c → Age"):
        edit.with_arrow(CHAIN, "c", "a", {"a": "Age"})


def test_new_nodes_find_room_near_the_others():
    placed = edit.with_places(edit.with_nodes(CHAIN, "defgh")).positions
    assert placed[0] == ("a", 1, 2)
    gaps = [math.dist(one[1:], other[1:]) for one, other in combinations(placed, 2)]
    assert len(placed) == 8 and min(gaps) >= 100 and max(gaps) < 800
    assert edit.with_places(Drawing(("a", "b"))).positions == ()


def test_renaming_and_removing_reach_every_mention():
    assert edit.renamed(CHAIN, {"a": "x", "b": "m"}) == Drawing(
        ("x", "m", "c"), (("x", "-->", "m"), ("m", "-->", "c")), ("m",), ("m",), "x", "c", (("x", 1, 2),)
    )
    assert edit.without_node(edit.without_node(CHAIN, "a"), "b") == Drawing(("c",), outcome="c")


@pytest.mark.parametrize(
    ("name", "message"), [("b", "already"), (" ", "needs a name"), ("x" * 201, "Shorten")]
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(ed.InputError, match=message):
        edit.renamed(CHAIN, {"a": name})
    with pytest.raises(ed.InputError, match=message):
        edit.with_nodes(CHAIN, [name])


def test_a_two_headed_arrow_becomes_an_unmeasured_cause_beside_the_arrow():
    drawing, notes = read_dagitty("x -> y; x <-> y; y <-> x; U1", columns=["U2"])
    assert drawing.latent == ("U3",)
    assert set(drawing.edges) == {("x", "-->", "y"), ("U3", "-->", "x"), ("U3", "-->", "y")}
    assert "U3" in notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -> b -> c -> a", "a → b → c → a"),
        ("a -> b -> a", "cycle"),
        ("a -> a", "itself"),
        (" ".join(map(str, range(201))), "up to 200"),
    ],
    ids=range(4),
)
def test_text_that_is_no_dag_is_refused(text, message):
    with pytest.raises(ed.InputError, match=message):
        read_dagitty(text)


def test_what_a_drawing_cannot_hold_is_pointed_out():
    drawing, notes = read_dagitty("pag { a @-> b @-@ c; {a c} [exposure]; b [selected] }")
    assert drawing.edges == (("a", "-->", "b"), ("b", "---", "c"))
    assert [
        word in note for word, note in zip(("Circle", "one exposure", "selection"), notes, strict=True)
    ] == [True] * 3


def test_names_are_matched_to_columns_and_labels(nhefs):
    label = nhefs.labels["wt82_71"].upper().replace(" ", "_")
    drawing, notes = matched(read_dagitty(f'QSMK -> "{label}"; agee -> QSMK; Sex; SEX; u [latent]')[0], nhefs)
    assert drawing.edges == (("qsmk", "-->", "wt82_71"), ("agee", "-->", "qsmk"))
    assert unknown_names(drawing, nhefs) == ["agee", "Sex", "SEX"]  # two names claim one column
    assert "qsmk" in notes[0]


def test_starting_points(nhefs):
    assert from_knowledge(nhefs, False).edges == ()
    assert ("qsmk", "-->", "wt82_71") in from_knowledge(nhefs, True).edges
    graph = nhefs.found(nhefs.study.main).graph
    drawing, _ = from_graph(graph)
    assert ed.Graph(drawing.names, drawing.edges) == graph.without_baseline()
