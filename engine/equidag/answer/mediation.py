"""Mediation for the study's mediator: the adjustment that the graph calls for, or why there is none."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equidag.answer.advice import Advice, advice_for
from equidag.answer.model_text import unmixed_caution
from equidag.answer.rows import estimate_key, estimator_of, question_of
from equidag.answer.undecided import settled
from equidag.answer.units import effect_axis, units_of
from equidag.effects.adjustment import Criterion
from equidag.effects.e_value import RARE
from equidag.effects.known import known_earlier, known_later
from equidag.effects.mediation import mediation
from equidag.effects.paths import blockers, open_walk, path_of
from equidag.errors import InputError
from equidag.graph.reach import reach
from equidag.output.chart import Axis, Chart, Guide, Panel, Series
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis


class NotIdentified(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"Direct and indirect effects are not identified. {reason}")


@dataclass(frozen=True, eq=False)
class Mediation:
    sentences: list[str]
    adjusted_for: tuple[str, ...] = ()
    table: pd.DataFrame | None = None  # None if there is no answer, and the sentences then say why
    chart: Chart | None = None


def mediation_set(advice: Advice, mediator: str) -> tuple[str, ...]:
    """Covariates that the exposure cannot affect, and that leave no two of the three confounded."""
    graph, label = advice.graph, advice.labels.get(mediator, mediator)
    if graph.is_pag:
        raise NotIdentified(f"With hidden causes allowed, one may affect both {label} and the outcome.")
    if mediator not in graph.index or not advice.role_sets["mediator"][1] >> graph.node(mediator) & 1:
        raise NotIdentified(f"In this graph {label} is on no causal path from the exposure to the outcome.")
    question, m = advice.ida.question, graph.node(mediator)
    x, y, roles = question.x, question.y, advice.role_sets
    if not roles["mediator"][0] >> m & 1:
        raise NotIdentified(f"{label} is a mediator in only some of the possible graphs. Direct its edges.")
    following = roles["mediator"][1] | roles["consequence"][1]
    upstream = 0
    for each in question.classes:
        upstream |= reach(1 << y, each.backward)
    held = upstream & question.covariates & ~following & ~question.unmeasured & ~advice.ida.barred
    for cause, effect, given in ((m, y, held | 1 << x), (x, m, held), (x, y, held)):
        criterion = Criterion(replace(question, x=cause, y=effect))
        if not (walk := criterion.left_open(given)):
            continue
        dag = next(dag for dag in criterion.dags if open_walk(dag, cause, effect, given))
        path = advice.written(path_of(cause, walk), dag.children)
        culprits = blockers(walk) & following & ~(1 << m)
        names = advice.named(graph.named(culprits))
        if not culprits:
            why = "no measured variable closes it"
        elif culprits & (roles["confounder"][1] | roles["instrument"][1] | roles["predictor"][1]):
            why = f"{names} may follow from the exposure. If you know that it comes first, record that"
        else:
            why = f"{names} follows from the exposure, so adjusting for it would block part of the effect"
        raise NotIdentified(f"The path {path} can bias them, and {why}.")
    return graph.named(held)


def possible_mediators(analysis: Analysis, method: Method) -> list[str]:
    """Those that the knowledge allows, even if a search has dropped their edges."""
    advice, (exposure, outcome), known = (
        advice_for(analysis, method),
        question_of(analysis),
        analysis.knowledge,
    )
    names = [each.name for each in advice.covariates if each.name not in advice.unmeasured]
    if advice.is_given:
        return [name for name in advice.graph.named(advice.role_sets["mediator"][1]) if name in names]
    return [name for name in names if known.allows(exposure, name) and known.allows(name, outcome)]


def mediation_key(analysis: Analysis, method: Method) -> Hashable:
    design = analysis.study.design
    return estimate_key(analysis), analysis.graph_key(method), design.mediator, design.interaction


def mediation_of(analysis: Analysis, method: Method) -> Mediation:
    def compute() -> Mediation:
        try:
            return _mediation(analysis, method)
        except InputError as refusal:
            return Mediation([str(refusal)])

    return analysis.memo.get("mediation", mediation_key(analysis, method), compute)


def _assumed(analysis: Analysis, method: Method, mediator: str) -> Advice:
    """A search is repeated with the path through the mediator required, since the question assumes it."""
    if method.kind in ("drawn", "truth"):
        return advice_for(analysis, method)
    (exposure, outcome), known, label = question_of(analysis), analysis.knowledge, analysis.labels[mediator]
    if not known.allows(exposure, mediator) or not known.allows(mediator, outcome):
        raise NotIdentified(
            f"Your knowledge rules out that {label} lies between the exposure and the outcome."
        )
    return advice_for(analysis.with_study(settled(analysis, mediator, "mediator")), method)


def _mediation(analysis: Analysis, method: Method) -> Mediation:
    design, settings = analysis.study.design, analysis.study.settings
    mediator, fits = design.mediator, estimator_of(analysis)
    if mediator is None or mediator not in fits.covariates:
        raise InputError("Choose a mediator on the Effects page.")
    advice = _assumed(analysis, method, mediator)
    held = mediation_set(advice, mediator)
    table = mediation(fits, mediator, held, design.interaction, settings.bootstrap_runs, settings.seed)
    units = units_of(analysis, "risk_ratio" if fits.scale == "odds_ratio" else None)
    label = analysis.labels[mediator]
    values = table[["estimate", "low", "high"]].to_numpy()
    units = units.suited_to(values)
    total, direct, indirect = (units.interval(*row) for row in values)
    sentences = [
        f"If {label} is a mediator, the total {units.measure} of {total} "
        f"{'is the product of' if units.is_ratio else 'splits into'} {indirect} through {label} and {direct} "
        "by other ways."
    ]
    if not table.at["total", "low"] <= units.null <= table.at["total", "high"] and table["low"].notna().all():
        scaled = np.log(table["estimate"]) if units.is_ratio else table["estimate"]
        if 0 <= (share := scaled["indirect"] / scaled["total"]) <= 1:
            sentences.append(
                f"That would be about {share:.0%} of the effect{', on the log scale' * units.is_ratio}."
            )
    interaction = "and allow for" if design.interaction else "and assume no"
    sentences.append(
        f"These natural effects are adjusted for {advice.named(held)}, {interaction} interaction between the "
        f"exposure and the mediator (n = {table['n'].iloc[0]:,}; {table['runs'].iloc[0]:,} resamples). "
        "Their total can differ from the main estimate."
    )
    sentences.append(
        "They hold only if nothing unmeasured affects any two of the exposure, mediator and outcome."
    )
    if table["low"].isna().any():
        sentences.append("Too many bootstrap samples could not be fitted for intervals to be given.")
    if fits.model == "survival":
        common = f", and here {fits.event_share:.0%} of rows have one" * (fits.event_share >= RARE)
        sentences.append(f"On the hazard scale the split is an approximation for rare events{common}.")
    if fits.scale == "odds_ratio":
        sentences.append("They are risk ratios, since odds ratios do not split.")
    sentences += unmixed_caution(analysis)
    if rivals := _rivals(advice, mediator):
        sentences.append(
            f"Your knowledge does not rule out that the exposure acts on {label} and on the outcome through "
            f"{advice.named(rivals, 6)}, which would bias the split. Only the search speaks against it."
        )
    estimate, low, high = values.T * units.factor
    panel = Panel(
        [
            Guide("x", units.null),
            Series("points", estimate, np.arange(3), x_range=(low, high), hover=[total, direct, indirect]),
        ],
        effect_axis(table, units),
        Axis(labels=["Total", "Direct", f"Indirect, through {label}"]),
    )
    caption = f"Total, direct and indirect effects ({units.contrast}), with 95% bootstrap intervals."
    return Mediation(
        sentences, held, table, Chart([panel], table.rename_axis("effect").reset_index(), caption, height=200)
    )


def _rivals(advice: Advice, mediator: str) -> list[str]:
    """Variables that the knowledge allows between the exposure and the mediator."""
    if advice.is_given:
        return []
    names, known = advice.graph.names, advice.knowledge
    placed = {*known_earlier(known, names, advice.exposure), *known_later(known, names, mediator), mediator}
    return [each.name for each in advice.covariates if each.name not in placed]
