"""The scene that all of a study's graphs share, on every page and in every export."""

from collections.abc import Sequence
from itertools import combinations

from equidag.analysis import Analysis
from equidag.graph.graph import Graph
from equidag.output.graph_formats import graph_text
from equidag.output.layout import has_tiers, lay_out, matrix_layout
from equidag.output.ring import RING_NODES
from equidag.output.routes import pair_of
from equidag.output.scene import SPREAD_EDGES, Frame, Scene, View, frame_of, role_styles, scene_of
from equidag.study import Method


def study_roles(analysis: Analysis, method: Method) -> dict[str, str]:
    exposure, outcome = analysis.study.exposure, analysis.study.outcome
    key = analysis.graph_key(method), exposure, outcome
    return analysis.memo.get(
        "role styles", key, lambda: role_styles(analysis.found(method), exposure, outcome), 600
    )


def study_frame(analysis: Analysis, method: Method, view: View) -> Frame:
    exposure, outcome, frequencies = analysis.study.exposure, analysis.study.outcome, None
    if view.frequencies:
        edges = analysis.stability(method).edges
        frequencies = dict(zip(map(pair_of, edges["a"], edges["b"]), edges["present"], strict=True))
    found, roles = analysis.found(method), study_roles(analysis, method)
    return frame_of(found, exposure, outcome, roles, view, analysis.knowledge.baseline, frequencies)


def guide_graph(analysis: Analysis) -> Graph | None:
    """What places many nodes that have no tiers: the strongest edges, which no slider changes."""
    names = analysis.labels.keys() - set(analysis.knowledge.baseline)
    if len(names) <= RING_NODES or has_tiers(names, analysis.knowledge):
        return None
    return analysis.found(Method("pc", alpha=0.01)).graph


def study_scene(analysis: Analysis, frames: Sequence[Frame], view: View) -> Scene:
    """No node depends on which frames are given, so one graph of a sweep exports as it was seen.

    Nor does any curve of a small study. In a large one, a graph on its own has its arrowheads set apart.
    """
    study, knowledge, labels = analysis.study, analysis.knowledge, analysis.labels
    drawn = {name for frame in frames for name in frame.nodes} - labels.keys()
    shown = {
        name: labels.get(name, name) for name in (*labels, *sorted(drawn)) if name not in knowledge.baseline
    }
    is_matrix, few = view.edges == "matrix", len(shown) * (len(shown) - 1) <= 2 * SPREAD_EDGES
    if few or is_matrix:
        pairs = tuple(combinations(sorted(shown), 2))
    else:
        pairs = tuple(sorted({pair for frame in frames for pair in frame.lines}))

    def build() -> Scene:
        if is_matrix:
            layout = matrix_layout(shown, knowledge)
        else:
            layout = lay_out(
                shown, knowledge, study.exposure, study.outcome, guide_graph(analysis), study.positions
            )
        return scene_of(layout, pairs, [labels[name] for name in knowledge.baseline])

    key = (
        analysis.search_key,
        *shown.items(),
        study.exposure,
        study.outcome,
        study.positions,
        pairs,
        is_matrix,
    )
    return analysis.memo.get("scene", key, build)


def study_graph_text(analysis: Analysis, method: Method, format: str) -> str:
    """A method's graph for another program, with its nodes where the app draws them."""
    found, study = analysis.found(method), analysis.study
    exposure, outcome = (
        name if name in found.graph.index else None for name in (study.exposure, study.outcome)
    )
    positions = study_scene(analysis, [study_frame(analysis, method, View())], View()).layout.positions
    return graph_text(
        found, format, exposure=exposure, outcome=outcome, positions=positions, labels=analysis.labels
    )
