from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import equidag as ed
from equidag.output.boxes import Box, extent, node_box, text_width
from equidag.output.layout import Layout, in_pixels, lay_out, matrix_layout
from equidag.output.routes import along, cell_of, route


def tiered(sizes, seed=0):
    rng = np.random.default_rng(seed)
    words = ["Age", "Blood pressure", "BMI (kg/m²)", "Years of smoking", "X1", "Albumin creatinine ratio"]
    tiers = [[f"t{tier}n{i}" for i in range(size)] for tier, size in enumerate(sizes)]
    return {name: str(rng.choice(words)) for tier in tiers for name in tier}, ed.Knowledge(tiers)


def through_nodes(layout, pairs, curves):
    points, crossing = along(curves, np.linspace(0, 1, 400)), set()
    for name, box in layout.nodes.items():
        inside = (abs(points.real - box.x) < box.width / 2) & (abs(points.imag - box.y) < box.height / 2)
        crossing |= {
            pair for pair, hit in zip(pairs, inside.any(axis=1), strict=True) if hit and name not in pair
        }
    return crossing


def apart(layout):
    return not any(a.overlaps(b, 0) for a, b in combinations(layout.nodes.values(), 2))


@pytest.mark.parametrize(
    "sizes", [(3, 6, 1, 1), (3, 6, 1, 1, 1), (2, 5, 2, 1), (1,) * 6, (4, 4, 4), (9, 1, 1)]
)
def test_tiers_run_left_to_right_and_no_edge_of_the_complete_graph_crosses_a_node(sizes):
    labels, knowledge = tiered(sizes)
    layout = lay_out(labels, knowledge)
    for a, b in combinations(labels, 2):
        if knowledge.is_earlier(a, b):
            assert (
                layout.nodes[a].x + layout.nodes[a].width / 2 < layout.nodes[b].x - layout.nodes[b].width / 2
            )
    pairs = list(combinations(sorted(labels), 2))
    assert apart(layout)
    assert not through_nodes(layout, pairs, route(layout, pairs, spread=True))


@pytest.mark.parametrize("count", [2, 3, 7, 12, 25])
def test_no_edge_crosses_a_node_of_a_ring(count):
    labels, _ = tiered([count])
    layout, pairs = lay_out(labels, ed.Knowledge()), list(combinations(sorted(labels), 2))
    assert apart(layout)
    assert not through_nodes(layout, pairs, route(layout, pairs, spread=count < 16))


@pytest.mark.parametrize("spread", [True, False])
def test_curves_end_on_the_borders_of_their_nodes(spread):
    labels, knowledge = tiered((3, 4, 2))
    layout, pairs = lay_out(labels, knowledge), list(combinations(sorted(labels), 2))
    for pair, curve in zip(pairs, route(layout, pairs, spread), strict=True):
        for box, tip in zip(map(layout.nodes.get, pair), curve[[0, 3]], strict=True):
            assert 0 < max(abs(tip.real - box.x) - box.width / 2, abs(tip.imag - box.y) - box.height / 2) < 4


def test_a_short_edge_between_wide_nodes_keeps_its_arrowhead_in_the_open():
    layout = Layout({"a": Box(0, 0, 160, 60), "b": Box(186, 0, 160, 60)})
    (curve,) = route(layout, [("a", "b")], spread=False)
    assert 80 < curve[0].real < curve[3].real < 106


def test_without_spreading_a_curve_does_not_depend_on_the_other_pairs():
    labels, knowledge = tiered((10, 10, 10))
    layout, pairs = lay_out(labels, knowledge), list(combinations(sorted(labels), 2))
    assert np.allclose(route(layout, pairs, False)[::7], route(layout, pairs[::7], False))


def test_a_moved_node_stays_where_it_was_put_and_the_bands_go_when_they_would_mislead():
    labels, knowledge = tiered((2, 2, 1))
    before = lay_out(labels, knowledge)
    first, last = before.nodes["t0n0"], before.nodes["t2n0"]
    nudged = lay_out(labels, knowledge, moved=[("t0n0", first.x, first.y + 20), ("gone", 0, 0)])
    assert nudged.bands == before.bands
    assert nudged.nodes == before.nodes | {"t0n0": nudged.nodes["t0n0"]}
    covering = lay_out(labels, knowledge, moved=[("t0n0", last.x, last.y)])
    assert (covering.nodes["t0n0"].x, covering.nodes["t0n0"].y) == (last.x, last.y)
    assert apart(covering) and not covering.bands


def test_variables_in_no_tier_have_their_own_band():
    labels, knowledge = tiered((2, 2, 2))
    layout = lay_out(labels | {"u": "U", "v": "V"}, knowledge)
    assert layout.bands[-1].lines == ("In no tier",)
    assert [name for name, box in layout.nodes.items() if layout.bands[-1].overlaps(box, 0)] == ["u", "v"]


def test_large_graphs_can_be_laid_out_from_several_threads():
    def laid_out(seed):
        network = nx.barabasi_albert_graph(150, 1, seed)
        graph = ed.Graph([f"G{i}" for i in network], [(f"G{a}", "---", f"G{b}") for a, b in network.edges])
        return lay_out({name: name for name in graph.names}, ed.Knowledge(), guide=graph)

    with ThreadPoolExecutor(3) as pool:
        assert all(map(apart, pool.map(laid_out, range(3))))


def test_each_pair_has_its_own_cell_of_the_matrix():
    layout = matrix_layout(*tiered((3, 3)))
    cells = [cell_of(a, b) for a, b in combinations(layout.nodes.values(), 2)]
    assert not any(a.overlaps(b, 0) for a, b in combinations([*cells, *layout.nodes.values()], 2))


def test_foreign_coordinates_keep_their_order():
    (_, ax, ay), (_, bx, by), (_, cx, _) = in_pixels([("a", -2.2, 1.5), ("b", 1.4, 1.5), ("c", 0, 1.5)])
    assert ax + 100 < cx < bx - 100 and ay == by


@pytest.mark.parametrize("label", ["Weight change", "WWW MMM", "Illness", "BMI (kg/m²)", "HbA1c", "log PFNA"])
def test_a_label_fits_its_box_even_in_the_widest_fallback_font(label):
    from matplotlib.textpath import TextPath

    assert TextPath((0, 0), label, 15, prop="DejaVu Sans").get_extents().width < text_width(label) + 18


@pytest.mark.parametrize("sizes", [(6, 12, 5, 1, 1), (10, 10, 10)])
def test_edges_find_their_way_round_the_nodes_of_crowded_tiers(sizes):
    layout = lay_out(*tiered(sizes, seed=1))
    pairs = list(combinations(sorted(layout.nodes), 2))
    assert not through_nodes(layout, pairs, route(layout, pairs, spread=False))


def test_a_large_ring_is_tight_and_puts_joined_nodes_close():
    labels, _ = tiered([24])
    names = list(labels)
    network = nx.relabel_nodes(nx.circulant_graph(24, [1, 2]), lambda node: names[node * 7 % 24])
    guide = ed.Graph(names, [(a, "---", b) for a, b in network.edges])
    plain, guided = (lay_out(labels, ed.Knowledge(), names[0], names[1], graph) for graph in (None, guide))

    def length(layout):
        at = {name: complex(box.x, box.y) for name, box in layout.nodes.items()}
        return sum(abs(at[a] - at[b]) for a, b in network.edges)

    left, _, right, _ = extent(guided.nodes.values())
    assert apart(guided) and right - left < 1250 and length(guided) < 0.7 * length(plain)
    assert guided.nodes[names[0]].x < left + 150 and guided.nodes[names[1]].x > right - 200


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("Alanine aminotransferase", ("Alanine", "aminotransferase")),
        ("alcohol_units_per_week_wave1", ("alcohol_", "units_per_", "week_wave1")),
        ("Income-to-poverty ratio", ("Income-to-", "poverty", "ratio")),
        ("x" * 30, ("x" * 22, "x" * 8)),
        (" ", ()),
    ],
)
def test_labels_break_between_words(label, lines):
    assert node_box(label, roomy=False).lines == lines
