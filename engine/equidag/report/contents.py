"""What a report holds. The charts and most sentences are the app's own."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np
import pandas as pd

from equidag import progress
from equidag.analysis import Analysis
from equidag.answer.advice import advice_for
from equidag.answer.mediation import mediation_of
from equidag.answer.rows import estimator_of, has_answer, own_set
from equidag.answer.sensitivity import e_value_sentence
from equidag.answer.sets import ValidSets
from equidag.answer.summary import headline, in_sentence, method_title
from equidag.answer.tables import level_table, shown_rows
from equidag.answer.units import units_of
from equidag.data.table_one import TABLE_ONE_NOTE, table_one
from equidag.errors import InputError
from equidag.output import tuning_charts
from equidag.output.data_charts import flow_chart, missing_chart
from equidag.output.figure import graph_bytes
from equidag.output.forest import effect_table, forest_chart, readable
from equidag.output.graph_words import graph_caption, graph_summary
from equidag.output.labels import in_labels
from equidag.output.sweep_chart import sweep_chart
from equidag.report.assumptions import assumptions
from equidag.report.disclosure import arrows, explored
from equidag.report.document import Figure, Part, Report, Section, Table
from equidag.report.methods import methods_of, methods_paragraphs
from equidag.report.references import cited_in
from equidag.tuning.accidents import accidents

MOST_VARIABLES = 100
MOST_EFFECT_ROWS = 80
_LIBRARIES = ("equidag", "numpy", "scipy", "pandas", "numba", "scikit-learn", "matplotlib")


def can_resample(analysis: Analysis) -> bool:
    return isinstance(analysis.data, pd.DataFrame) and analysis.study.main.kind in ("pc", "epc", "order")


def resamples_by_default(analysis: Analysis) -> bool:
    """Where a search is slow, a thousand of them are made only on request."""
    settings = analysis.study.settings
    quick = settings.measure == "correlation" and settings.missing in ("em", "complete", "pairwise")
    return can_resample(analysis) and quick and len(analysis.labels) <= 25


def outline_of(analysis: Analysis, resample: bool) -> Report:
    """The summary, methods and references, which need little more than the graphs."""
    if len(analysis.labels) > MOST_VARIABLES:
        raise InputError(
            f"A report shows up to {MOST_VARIABLES} variables, and this study uses {len(analysis.labels):,}. "
            "Use fewer, or download the results on the Networks page."
        )
    study = analysis.study
    summary = [graph_summary(analysis, study.main)]
    if analysis.has_question:
        summary.insert(0, headline(analysis, study.main))
    paragraphs = methods_paragraphs(analysis, resample)
    sections = [
        Section("Summary", summary),
        Section("Methods", paragraphs),
        Section("References", cited_in(" ".join(paragraphs))),
    ]
    return Report(study.title or "Causal graph and effect estimates", sections)


def report_of(analysis: Analysis, resample: bool) -> Report:
    with progress.stage(0, 0.1):
        outline = outline_of(analysis, resample)
    study, asked = analysis.study, analysis.has_question
    plan: list[tuple[str, Callable[[Analysis], Iterator[Part]], float]] = [
        ("Sample", _sample, 1),
        ("Graphs", _graphs, 1),
        ("Arrows", arrows, 1),
        ("Roles", _roles, asked),
        ("Effects", _effects, 2 * asked),
        ("Other thresholds", _thresholds, 3 * (study.main.kind in ("pc", "epc", "order"))),
        ("Stability", _stability, 12 * resample),
        ("Check of the drawn graph", _drawing, bool(study.drawing and study.drawing.edges)),
        ("Settings explored", explored, 1),
    ]
    ends = 0.1 + 0.9 * np.cumsum([0, *(weight for *_, weight in plan)]) / sum(weight for *_, weight in plan)
    sections = []
    for number, (title, parts, weight) in enumerate(plan):
        if weight:
            progress.report(ends[number], title)
            # A short section's many small searches would only make the bar flicker.
            with progress.stage(ends[number], ends[number + (title == "Stability")]):
                sections.append(Section(title, list(_as_far_as_possible(parts(analysis)))))
    *opening, references = outline.sections
    closing = [
        Section("Assumptions", [assumptions(analysis)]),
        Section("Software and data", _versions(analysis)),
    ]
    return replace(outline, sections=[*opening, *sections, *closing, references])


def _as_far_as_possible(parts: Iterator[Part]) -> Iterator[Part]:
    try:
        yield from parts
    except InputError as refusal:
        yield f"Not available. {refusal}"


def _sample(analysis: Analysis) -> Iterator[Part]:
    study = analysis.study
    yield Figure.of("row_flow", flow_chart(analysis))
    assert analysis.data is not None
    try:
        table, by = table_one(analysis.data, study.preparation, study.exposure), study.exposure
    except InputError:  # an exposure with too many levels for a column each
        table, by = table_one(analysis.data, study.preparation), None
    grouped = f", by {analysis.labels[by]}" if by in analysis.labels else ""
    grouped += ", without the survey weights" * bool(study.design.weights)
    yield Table("table_1", f"Characteristics of the sample{grouped}. {TABLE_ONE_NOTE}", table)
    if chart := missing_chart(analysis):
        yield Figure.of("missing_values", chart)


def _graphs(analysis: Analysis) -> Iterator[Part]:
    methods = methods_of(analysis)
    for name, shown in {"graph": methods[:1], "graphs_compared": methods[::-1]}.items():
        if name == "graph" or len(shown) > 1:
            draw = partial(graph_bytes, analysis, shown, arrange="column")  # side by side, they are too small
            yield Figure(name, graph_caption(analysis, shown), draw)
    for method in methods:
        found = analysis.found(method)
        notes = [in_labels(note, analysis.labels) for note in found.notes]
        if notes := [*notes, *(accident.text(analysis.labels) for accident in accidents(found))]:
            yield f"Cautions for {in_sentence(method_title(analysis, method))}:"
            yield notes


def _roles(analysis: Analysis) -> Iterator[Part]:
    main = analysis.study.main
    advice = advice_for(analysis, main)
    yield [f"{heading}: {text}" for heading, text in advice.sentences().items() if text]
    if disputes := advice.disputes():
        yield disputes
    caption = f"The role of each covariate under {in_sentence(method_title(analysis, main))}."
    if not advice.is_given:
        caption += " Only a role that follows from the background knowledge is more than a suggestion."
    if advice.covariates:
        yield Table("roles", caption, advice.roles_table().reset_index(drop=True))


def _effects(analysis: Analysis) -> Iterator[Part]:
    study, units = analysis.study, units_of(analysis)
    methods = [method for method in methods_of(analysis)[::-1] if has_answer(analysis, method)]
    yield replace(Figure.of("forest", forest_chart(analysis, methods)), numbers=None)
    table = effect_table(analysis, methods)
    groups, each = table.groupby("source", sort=False), MOST_EFFECT_ROWS // 8
    ends = (
        table
        if len(table) <= MOST_EFFECT_ROWS
        else table[(groups.cumcount() < each) | (groups.cumcount(False) < each)]
    )
    caption = f"{units.axis_title}, {units.contrast}, under each adjustment set."
    if len(ends) < len(table):
        caption += (
            f" The {each} lowest and highest of each source are shown; effects.csv has all {len(table):,}."
        )
    yield Table("effects", caption, shown_rows(analysis, ends), readable(table, analysis))
    if len(estimator_of(analysis).levels) > 2:
        title = in_sentence(method_title(analysis, study.main))
        caption = (
            f"The {units.measure} for each level of {analysis.labels[str(study.exposure)]}, under {title}."
        )
        yield Table("levels", caption, level_table(analysis, study.main))
    if (own := own_set(analysis)) is not None:
        yield f"Your set: {ValidSets(advice_for(analysis, study.main)).verdict(own).text}"
    yield e_value_sentence(analysis, study.main)
    if study.design.mediator in estimator_of(analysis).covariates:
        mediation = mediation_of(analysis, study.main)
        yield " ".join(mediation.sentences)
        if mediation.chart:
            yield Figure.of("mediation", mediation.chart)


def _thresholds(analysis: Analysis) -> Iterator[Part]:
    main = analysis.study.main
    yield Figure.of("sweep", sweep_chart(analysis, main, mark=main))


def _stability(analysis: Analysis) -> Iterator[Part]:
    main = analysis.study.main
    with progress.stage(0, 0.9):
        result = analysis.stability(main)
    yield tuning_charts.stability_text(analysis, main)
    yield Figure.of("edge_stability", tuning_charts.edge_stability_chart(analysis, main))
    if analysis.has_question and len(result.roles):
        yield Figure.of("role_stability", tuning_charts.role_stability_chart(analysis, main))
    if np.isfinite(result.low):
        yield Figure.of("effect_stability", tuning_charts.effect_stability_chart(analysis, main))
    if main.kind == "epc":
        with progress.stage(0.9, 1):
            analysis.delta_choice()
        yield tuning_charts.delta_text(analysis)
        yield Figure.of("choice_of_delta", tuning_charts.delta_chart(analysis))


def _drawing(analysis: Analysis) -> Iterator[Part]:
    from equidag.drawn.check import check_drawing
    from equidag.output.dag_check import check_chart, check_headline

    check = check_drawing(analysis)
    yield check_headline(check)
    if len(check.tests):
        yield Figure.of("dag_check", check_chart(check, analysis.labels))


def _versions(analysis: Analysis) -> list[Part]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    files = [f"{file.name}: SHA-256 {file.sha256}" for file in analysis.study.source.files]
    return [f"Python {platform.python_version()}, {libraries}. Seed {analysis.study.settings.seed}.", files]
