"""Graphs in words: titles, summaries and captions."""

from collections import Counter
from collections.abc import Mapping, Sequence

from equidag.analysis import Analysis
from equidag.answer import effect_rows, units_of
from equidag.answer.summary import method_title
from equidag.answer.units import listed
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.output.routes import Pair
from equidag.output.scene import Line, View, edge_count, lines_of
from equidag.output.study_scene import study_roles
from equidag.output.styles import NODE_STYLES
from equidag.study import Method

_SYMBOLS = {(TAIL, TAIL): "–", (TAIL, ARROW): "→", (ARROW, ARROW): "↔"}
_SYMBOLS |= {(CIRCLE, ARROW): "o→", (CIRCLE, CIRCLE): "o–o", (CIRCLE, TAIL): "o–"}
_VIEWS = {
    "all": "",
    "relevant": "Only edges that bear on the exposure and the outcome are drawn.",
    "missing": "Lines join the pairs that have no edge.",
    "matrix": "Each cell joins the variable above it to the variable on its right; a blank cell has no edge.",
}


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"


def edge_text(pair: Pair, line: Line, labels: Mapping[str, str]) -> str:
    """Such as "Age → BMI", with a single arrowhead on the right."""
    (a, b), (left, right) = pair, line.marks
    if (left == ARROW, left) > (right == ARROW, right):
        a, b, left, right = b, a, right, left
    return f"{labels.get(a, a)} {_SYMBOLS[left, right]} {labels.get(b, b)}"


def graph_summary(analysis: Analysis, method: Method) -> str:
    found = analysis.found(method)
    size = len(found.graph.names) - len(found.graph.baseline)
    possible = size * (size - 1) // 2
    text = f"{method_title(analysis, method)} keeps {edge_count(found)} of {possible} possible edges."
    if not analysis.has_question:
        return text
    roles = Counter(study_roles(analysis, method).values())
    unsure = roles["either"] + roles["confounder?"] + roles["mediator?"]
    exposure, outcome = (
        analysis.labels[str(name)] for name in (analysis.study.exposure, analysis.study.outcome)
    )
    return (
        f"{text} For the effect of {exposure} on {outcome} it suggests "
        f"{counted(roles['confounder'], 'confounder')} and {counted(roles['mediator'], 'mediator')}"
        + (f", and leaves {counted(unsure, 'more variable')} open." if unsure else ".")
    )


def difference_summary(analysis: Analysis, methods: Sequence[Method]) -> str:
    """How two graphs differ outside the baseline."""
    baseline = set(analysis.knowledge.baseline)
    first, second = (
        {
            pair: line.marks
            for pair, line in lines_of(analysis.found(method).graph).items()
            if baseline.isdisjoint(pair)
        }
        for method in methods
    )
    shared = first.keys() & second.keys()
    turned = sum(first[pair] != second[pair] for pair in shared)
    left, right = (analysis.method_name(method) for method in methods)
    if left == right:
        left, right = (f"{left} at {analysis.threshold_text(method)}" for method in methods)
    if first == second:
        return f"The two graphs are the same, with {counted(len(shared), 'edge')}."
    return (
        f"The graphs share {counted(len(shared), 'edge')}"
        f"{f', {turned} of them marked differently' * bool(turned)}. "
        f"{right} has {counted(len(second) - len(shared), 'edge')} that {left} lacks, "
        f"and lacks {len(first) - len(shared) or 'none'} that it has."
    )


def graph_caption(analysis: Analysis, methods: Sequence[Method], view: View = View()) -> str:  # noqa: B008
    titles = [method_title(analysis, method) for method in methods]
    if len(titles) == 2:
        parts = [f"Graphs from (A) {titles[0]} and (B) {titles[1]}.", difference_summary(analysis, methods)]
    else:
        parts = [f"Graph from {titles[0]}."]
    if any(method.kind not in ("drawn", "truth") for method in methods):
        parts.append(
            "Edges and roles found by a search are suggestions from the data, given the stated tiers."
        )
    return " ".join(filter(None, [*parts, _VIEWS[view.edges], "Directions are left out." * view.skeleton]))


def node_summary(analysis: Analysis, method: Method, name: str) -> str:
    graph, labels = analysis.found(method).graph, analysis.labels
    if name in analysis.knowledge.baseline:
        return f"{labels[name]} is in the baseline, which is adjusted for throughout."
    if name not in graph.index:
        return f"{labels[name]} is not in this graph."
    node, folded = graph.node(name), graph.node_set(graph.baseline)
    causes, effects = graph.parents[node] & ~folded, graph.children[node]
    groups = {
        "arrows from": causes,
        "arrows to": effects,
        "other edges to": graph.neighbours[node] & ~(causes | effects | folded),
    }
    parts = [f"{words} {listed(graph.named(nodes), labels, 8)}" for words, nodes in groups.items() if nodes]
    text = f"{labels[name]} has {'; '.join(parts) or 'no edges'}."
    if role := study_roles(analysis, method).get(name):
        qualifier = "" if method.kind in ("drawn", "truth") else "suggested "
        text += f" Its role: {NODE_STYLES[role].legend.format(qualifier)}."
    return text


def effect_comparison(analysis: Analysis, methods: Sequence[Method]) -> str:
    units, parts = units_of(analysis), []
    for method, side in zip(methods, ("left", "right"), strict=True):
        rows = effect_rows(analysis, method)
        answered = rows["estimate"].dropna()
        value = units.span(answered.min(), answered.max()) if len(answered) else "not available"
        place = (
            f"on the {side}"
            if methods[0].kind == methods[1].kind
            else f"under {analysis.method_name(method)}"
        )
        parts.append(f"{value if rows['identified'].all() else 'not identified'} {place}")
    return f"The estimated {units.measure} is {' and '.join(parts)}."
