"""What was assumed rather than found, and what else was tried."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from equidag.analysis import Analysis
from equidag.answer.rows import effect_rows
from equidag.answer.summary import in_sentence, method_title
from equidag.answer.units import units_of
from equidag.errors import InputError
from equidag.graph.graph import ARROW, CIRCLE
from equidag.output.graph_words import edge_text
from equidag.output.routes import Pair
from equidag.output.scene import Line, edge_count, lines_of
from equidag.report.document import Part, Table
from equidag.report.methods import methods_of
from equidag.study import Method

MOST_EXPLORED = 40
_BASES = {
    "assumed": "Assumed, not tested",
    "given": "Part of the given graph",
    "known": "Edge found; direction assumed",
    "found": "Edge and direction found",
    "open": "Edge found; direction unknown",
    "disputed": "Edge found; direction disputed",
}
_SETTINGS = {
    "hidden_causes": "allowing for unmeasured common causes",
    "missing": "missing values",
    "max_depth": "depth limit",
}


def _basis(analysis: Analysis, method: Method, pair: Pair, line: Line) -> str:
    if method.kind in ("drawn", "truth"):
        return "given"
    if line.kind in ("assumed", "disputed"):
        return line.kind
    # In a PAG the knowledge gives one arrowhead; a tail or a second head is the search's.
    is_settled = analysis.found(method).graph.is_pag and CIRCLE not in line.marks
    if not (is_settled or (analysis.knowledge.allows(*pair) and analysis.knowledge.allows(*pair[::-1]))):
        return "known"
    return "found" if ARROW in line.marks else "open"


def arrows(analysis: Analysis) -> Iterator[Part]:
    yield (
        "An edge is “found” when no test removed it, which does not show that it is real. Directions found "
        "within a tier are weak evidence. A direction is disputed when the data point both ways."
    )
    for name, method in zip(("edges", "edges_compared"), methods_of(analysis), strict=False):
        lines = lines_of(analysis.found(method).graph.without_baseline())
        bases = {pair: _basis(analysis, method, pair, line) for pair, line in lines.items()}
        texts = {
            text: [edge_text(pair, lines[pair], analysis.labels) for pair in lines if bases[pair] == basis]
            for basis, text in _BASES.items()
            if (basis == "given") == (method.kind in ("drawn", "truth"))
        }
        rows = [(basis, len(edges), "; ".join(edges)) for basis, edges in texts.items()]
        title = in_sentence(method_title(analysis, method))
        yield Table(
            name,
            f"Which arrows were assumed, found or disputed under {title}.",
            pd.DataFrame(rows, columns=["Basis", "Count", "Edges"]),
            pd.DataFrame(
                [(edge, basis) for basis in texts for edge in texts[basis]], columns=["Edge", "Basis"]
            ),
        )


def explored(analysis: Analysis) -> Iterator[Part]:
    study = analysis.study
    tried = {_choice(method): method for method in (study.main, study.other, *study.explored)}
    rows = [_outcome(analysis, method) for method in list(tried.values())[:MOST_EXPLORED]]
    uses = ["Main result", "Comparison"][: len(methods_of(analysis))]
    table = pd.DataFrame(rows, columns=["Method", "Edges", "Estimate"])
    table.insert(1, "Use", uses + ["Explored"] * (len(rows) - len(uses)))
    caption = (
        "Each method and threshold that was chosen at some point, with its result under the final settings. "
        "Dragging a slider also shows the values in between. Earlier choices of variables, knowledge and "
        "outcome model are not recorded."
    )
    caption += f" {len(tried) - len(rows)} more are listed in study.toml." * (len(tried) > len(rows))
    yield Table("explored", caption, table if analysis.has_question else table.drop(columns="Estimate"))
    final = asdict(study.settings)
    changes = dict.fromkeys(
        f"{_SETTINGS.get(name, name.replace('_', ' '))}: {_setting_text(value)}"
        for settings in study.explored_settings
        for name, value in asdict(settings).items()
        if value != final[name]
    )
    if changes:
        yield f"Other settings were tried and left ({'; '.join(changes)})."


def _setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "the default" if value is None else str(value).replace("_", " ")


def _choice(method: Method) -> tuple[object, ...]:
    """Without the thresholds that it keeps for other kinds."""
    own = {"pc": (method.alpha,), "epc": (method.delta, method.delta or method.c), "order": (method.slack,)}
    return method.kind, *own.get(method.kind, ())


def _outcome(analysis: Analysis, method: Method) -> tuple[str, str, str]:
    try:
        edges, estimate = str(edge_count(analysis.found(method))), ""
        if analysis.has_question:
            rows = effect_rows(analysis, method)
            estimate = units_of(analysis).of_rows(rows) if rows["identified"].all() else "not identified"
        return method_title(analysis, method), edges, estimate
    except InputError:
        return analysis.method_name(method), "", "does not apply under the final settings"
