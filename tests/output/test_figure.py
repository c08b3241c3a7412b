import io
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest
from PIL import Image

import equidag as ed
from equidag.analysis import Analysis
from equidag.examples import load_example
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.output.figure import graph_bytes
from equidag.output.scene import View, frame_of, legend_of, relevant_pairs, single_graph, with_differences
from equidag.output.study_scene import study_frame, study_scene
from equidag.study import Drawing, Method

AWKWARD = ["BMI (kg/m²)", "=1+1", "<b>x</b>", "$a$", "graph", "年齢"]
PC, EPC = Method("pc"), Method("epc")


@pytest.fixture(scope="module")
def nhefs():
    data, study = load_example("nhefs_weight")
    return Analysis(study, data)


def arrows(text, extra=""):
    edges = [(edge[0], "-->", edge[1]) for edge in text.split()]
    return ed.Graph(sorted({*text.replace(" ", ""), *extra}), edges)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def legend(frames):
    return [text for text, _ in legend_of(frames)]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_stay_editable_text_in_the_svg(tmp_path):
    graph = ed.Graph(AWKWARD, [(a, "-->", b) for a, b in combinations(AWKWARD, 2)])
    ed.save_figure(graph, tmp_path / "graph.SVG")
    assert set(AWKWARD) <= set(texts((tmp_path / "graph.SVG").read_bytes()))


def test_png_has_300_dots_an_inch_and_pdf_embeds_its_fonts(nhefs):
    image = Image.open(io.BytesIO(graph_bytes(nhefs, [EPC], "png")))
    assert round(image.info["dpi"][0]) == 300 and 1500 < image.width <= 7.2 * 300 + 1
    pdf = graph_bytes(nhefs, [PC, EPC], "pdf")
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize("name", ["graph.jpg", "graph", "absent/graph.svg"])
def test_a_bad_path_is_refused_and_leaves_no_file(tmp_path, name):
    with pytest.raises(ed.InputError):
        ed.save_figure(arrows("XY"), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("names", [[], ["only"]])
def test_graphs_without_edges_are_drawn(tmp_path, names):
    ed.save_figure(ed.Graph(names), tmp_path / "graph.svg")
    assert texts((tmp_path / "graph.svg").read_bytes()) == names


def test_the_pair_has_both_titles_and_a_legend(nhefs):
    found = texts(graph_bytes(nhefs, [PC, EPC], "svg"))
    assert [
        bool(re.search(pattern, " ".join(found))) for pattern in ("PC .*: 23 edges", "e-PC .*: 37 edges")
    ] == [True] * 2
    assert {"In this graph only", "Suggested confounder", "Exposure"} <= set(found)
    assert found.count("Education") == 2


def test_a_moved_node_moves_in_the_export(nhefs):
    def place(analysis):
        root = ElementTree.fromstring(graph_bytes(analysis, [EPC], "svg"))
        return {
            element.text: float(element.get("y")) for element in root.iter() if element.text in ("Sex", "Age")
        }

    age = study_scene(nhefs, [], View()).layout.nodes["age"]
    before, after = (
        place(nhefs),
        place(nhefs.with_study(replace(nhefs.study, positions=(("sex", age.x, age.y + 70),)))),
    )
    assert before["Sex"] < before["Age"] and after["Sex"] > after["Age"]


def test_nodes_and_curves_are_the_same_for_every_method(nhefs):
    fresh = Analysis(nhefs.study, nhefs.data)
    one, other = (study_scene(a, [study_frame(a, m, View())], View()) for a, m in ((nhefs, PC), (fresh, EPC)))
    assert one.layout.nodes == other.layout.nodes and one.bounds == other.bounds
    assert all((one.curves[pair] == other.curves[pair]).all() for pair in one.curves)


def test_marks_are_at_the_right_ends():
    graph = ed.Graph("ZAMB", [("Z", "-->", "A"), ("A", "o->", "M"), ("M", "<->", "B"), ("B", "o-o", "Z")])
    _, frame = single_graph(graph)
    assert {pair: line.marks for pair, line in frame.lines.items()} == {
        ("A", "Z"): (ARROW, TAIL),
        ("A", "M"): (CIRCLE, ARROW),
        ("B", "M"): (ARROW, ARROW),
        ("B", "Z"): (CIRCLE, CIRCLE),
    }
    assert "Suggested hidden common cause" in legend([frame])


def test_roles_colour_the_nodes_and_are_only_suggested():
    graph = arrows("CX CY XM MY IX PY XD", "N")
    _, frame = single_graph(graph, exposure="X", outcome="Y")
    roles = "confounder consequence instrument mediator plain predictor exposure outcome"
    assert frame.nodes == dict(zip("CDIMNPXY", roles.split(), strict=True))
    assert "Suggested mediator" in legend([frame]) and "Mediator" not in legend([frame])
    assert "Mediator" in legend([single_graph(graph, exposure="X", outcome="Y", suggested=False)[1]])
    open_ = ed.Graph("XVY", [("X", "---", "V"), ("V", "-->", "Y"), ("X", "-->", "Y")])
    assert single_graph(open_, exposure="X", outcome="Y")[1].nodes["V"] == "either"


def test_the_baseline_is_one_box_and_required_arrows_are_assumed():
    known = ed.Knowledge(baseline=["A", "B"], required=[("X", "Y")])
    scene, frame = single_graph(arrows("XY").with_baseline(["A", "B"]), knowledge=known, labels={"A": "Age"})
    assert list(scene.layout.nodes) == ["X", "Y"] and " ".join(scene.baseline.lines).endswith("Age, B")
    assert [line.kind for line in frame.lines.values()] == ["assumed"]


def test_missing_edges_are_the_complement_and_the_skeleton_has_no_marks(nhefs):
    present, missing, skeleton = (
        study_frame(nhefs, EPC, view).lines for view in (View(), View("missing"), View(skeleton=True))
    )
    assert set(map(frozenset, present)) == nhefs.found(EPC).graph.skeleton()
    assert sorted([*present, *missing]) == list(combinations(sorted(nhefs.labels), 2))
    assert skeleton.keys() == present.keys() and {line.marks for line in skeleton.values()} == {(TAIL, TAIL)}


@pytest.mark.parametrize("seed", range(20))
def test_relevant_edges_keep_every_causal_path_and_every_confounder(seed):
    dag = nx.DiGraph([(str(a), str(b)) for a, b in nx.gnp_random_graph(9, 0.45, seed).edges])
    dag.add_nodes_from("47")
    kept = relevant_pairs(ed.Graph(list(dag), [(a, "-->", b) for a, b in dag.edges]), "4", "7")
    part = nx.restricted_view(dag, [], set(dag.edges) - kept)

    def confounders(graph):
        return nx.ancestors(graph, "4") & nx.ancestors(nx.restricted_view(graph, ["4"], []), "7")

    assert sorted(nx.all_simple_paths(part, "4", "7")) == sorted(nx.all_simple_paths(dag, "4", "7"))
    assert confounders(part) == confounders(dag)


def test_differences_in_presence_and_direction_are_told_apart():
    left, right = (frame_of(arrows(text), None, None, {}) for text in ("AB BC CD", "AB CB AD"))
    emphases = {"".join(pair): line.emphasis for pair, line in with_differences(left, right).lines.items()}
    assert emphases == {"AB": "", "BC": "turned", "CD": "only"}


def test_a_drawn_graph_with_a_latent_node_shares_the_scene(nhefs):
    drawing = Drawing(("qsmk", "wt82_71", "U"), (("U", "-->", "qsmk"), ("qsmk", "-->", "wt82_71")), ("U",))
    analysis = nhefs.with_study(replace(nhefs.study, drawing=drawing))
    found = texts(graph_bytes(analysis, [Method("drawn"), EPC], "svg"))
    assert found.count("U") == found.count("Education") == 1 and "Not measured" in found
