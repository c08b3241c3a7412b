"""Graphs in words: titles, summaries and captions."""

from collections import Counter
from collections.abc import Mapping, Sequence

from equidag.analysis import Analysis
from equidag.answer import effect_rows, units_of
from equidag.answer.rows import question_of
from equidag.answer.summary import in_sentence, method_title
from equidag.answer.units import listed
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.output.routes import Pair
from equidag.output.scene import Line, View, lines_of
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
    graph, labels = analysis.found(method).graph.without_baseline(), analysis.labels
    size, is_given = len(graph.names), method.kind in ("drawn", "truth")
    text = (
        f"{method_title(analysis, method)} {'has' if is_given else 'keeps'} {len(graph.pairs)} of "
        f"{counted(size * (size - 1) // 2, 'possible edge')}."
    )
    if graph.is_pag:  # counting its confounders would leave out those that are not measured
        hidden, plain = ((graph.marks == ARROW).all(axis=1).sum(), (graph.marks == TAIL).any(axis=1).sum())
        text += f" It suggests a hidden common cause behind {hidden or 'none'} of them"
        unknown = len(graph.pairs) - hidden - plain
        text += f", and leaves that open for {unknown}." if unknown else "."
        return text + " On dense data such double arrows are often wrong." * bool(hidden)
    if not analysis.has_question:
        return text
    baseline = analysis.knowledge.baseline  # confounders by assumption, which the picture folds away
    roles = Counter(role for name, role in study_roles(analysis, method).items() if name in graph.index)
    unsure = roles["either"] + roles["confounder?"] + roles["mediator?"]
    exposure, outcome = map(labels.get, question_of(analysis))
    # While a role is open, "no confounders" would claim too much.
    sure = [counted(roles[role], role) for role in ("confounder", "mediator") if roles[role] or not unsure]
    besides = " besides the baseline" * any(name not in graph.index for name in baseline)
    claims = [f"{'has' if is_given else 'suggests'} {' and '.join(sure)}{besides}"] * bool(sure)
    claims += [f"leaves the role of {counted(unsure, 'variable')} open"] * bool(unsure)
    return f"{text} For the effect of {exposure} on {outcome} it {', and '.join(claims)}."


def difference_summary(analysis: Analysis, methods: Sequence[Method]) -> str:
    """How two graphs differ among the measured variables outside the baseline."""
    compared = analysis.labels.keys() - set(analysis.knowledge.baseline)
    unmeasured = any(analysis.found(method).latent for method in methods)
    among = "Among the measured variables, the" if unmeasured else "The"
    first, second = (
        {
            pair: line.marks
            for pair, line in lines_of(analysis.found(method).graph).items()
            if compared.issuperset(pair)
        }
        for method in methods
    )
    shared = first.keys() & second.keys()
    turned = sum(first[pair] != second[pair] for pair in shared)
    left, right = (analysis.method_name(method) for method in methods)
    if left == right:
        left, right = (f"{left} at {analysis.threshold_text(method)}" for method in methods)
    if first == second:
        return f"{among} two graphs are the same, with {counted(len(shared), 'edge')}."
    return (
        f"{among} graphs share {counted(len(shared), 'edge')}"
        f"{f', {turned} of them marked differently' * bool(turned)}."
        + "".join(
            f" {name} alone has {counted(len(edges) - len(shared), 'edge')}."
            for name, edges in ((right, second), (left, first))
            if len(edges) > len(shared)
        )
    )


def graph_caption(analysis: Analysis, methods: Sequence[Method], view: View = View()) -> str:  # noqa: B008
    titles = [in_sentence(method_title(analysis, method)) for method in methods]
    if len(titles) == 2:
        parts = [f"Graphs from (A) {titles[0]} and (B) {titles[1]}.", difference_summary(analysis, methods)]
    else:
        parts = [f"Graph from {titles[0]}."]
    if any(method.kind not in ("drawn", "truth") for method in methods):
        given = ", given the stated tiers" * any(analysis.knowledge.tiers)
        parts.append(f"Edges and roles found by a search are suggestions from the data{given}.")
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
    units, parts, values = units_of(analysis), [], []
    for method, side in zip(methods, ("left", "right"), strict=True):
        rows = effect_rows(analysis, method)
        answered = rows["estimate"].dropna()
        value = units.span(answered.min(), answered.max()) if len(answered) else "not available"
        place = (
            f"on the {side}"
            if methods[0].kind == methods[1].kind
            else f"under {in_sentence(analysis.method_name(method))}"
        )
        values.append(value if rows["identified"].all() else "not identified")
        parts.append(f"{values[-1]} {place}")
    if values[0] == values[1]:
        parts = [f"{values[0]} under {'either' if values[0].startswith('not') else 'both'}"]
    estimated = "" if values == ["not identified"] * 2 else "estimated "
    return f"The {estimated}{units.measure} is {' and '.join(parts)}."


def interval_comparison(analysis: Analysis, methods: Sequence[Method]) -> str:
    """What goes with `effect_comparison`, so that a difference within chance does not look like a finding."""
    spans = []
    for method in methods:
        rows = effect_rows(analysis, method)
        if not rows["identified"].all() or rows["low"].isna().all():
            return ""
        spans.append(units_of(analysis).span(rows["low"].min(), rows["high"].max()))
    return f"Their 95% intervals cover {' and '.join(dict.fromkeys(spans))}."
