"""The methods section, written from the settings that were used."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from equidag.analysis import Analysis
from equidag.answer.mediation import mediation_of
from equidag.answer.model_text import model_sentence, unmixed_caution
from equidag.answer.rows import effect_rows, estimator_of, resampled_units
from equidag.answer.summary import method_title
from equidag.answer.units import listed, units_of
from equidag.data.describe import preparation_text
from equidag.errors import InputError
from equidag.examples import CREDITS
from equidag.independence.imputation import IMPUTATIONS
from equidag.independence.learners import FOLDS
from equidag.independence.missing import ROWS_PER_EM_COLUMN
from equidag.independence.rule import matching_alpha
from equidag.search.order import EXACT_UP_TO
from equidag.study import Method
from equidag.tuning.select_delta import GRID

_COLLIDERS = {
    "majority": "by the majority rule (Colombo and Maathuis 2014)",
    "conservative": "by the conservative rule (Ramsey et al. 2006)",
    "single": "from the separating set of each pair",
}
_GAPS = {
    "em": "Rows with missing values were kept: correlations were estimated by the EM algorithm, and each "
    "test took as its sample size the number of rows complete on its variables.",
    "complete": "The search used only the rows with no missing value.",
    "pairwise": "Correlations used pairwise-complete rows with the full sample size, as in Malinsky 2024, "
    "which overstates the evidence.",
    "testwise": "Each test used the rows that were complete on its variables (Witte et al. 2022).",
    "impute": f"Missing values were imputed {IMPUTATIONS} times from a joint normal model, and tests were "
    "pooled by Rubin's rules (Witte et al. 2022).",
}


def methods_of(analysis: Analysis) -> list[Method]:
    """The main method, and the one that it is compared with unless that is the same or does not apply."""
    main, other = analysis.study.main, analysis.study.other
    title = method_title(analysis, main)
    try:
        analysis.found(other)
    except InputError:  # "Settings explored" says so
        return [main]
    return [main] if title == method_title(analysis, other) else [main, other]


def methods_paragraphs(analysis: Analysis, resample: bool) -> list[str]:
    """The data and knowledge; the graphs; the effects."""
    study = analysis.study
    data = [preparation_text(study.preparation, analysis.prepared), *_knowledge(analysis)]
    if study.source.example in CREDITS:
        data.insert(0, f"Data source: {CREDITS[study.source.example]}")
    software = f"All analyses used Equidag {version('equidag')}."
    effects = [*_effects(analysis), *_robustness(analysis, resample), software]
    return [" ".join(sentences) for sentences in (data, _graphs(analysis), effects)]


def _knowledge(analysis: Analysis) -> Iterator[str]:
    study, labels = analysis.study, analysis.labels
    known = study.knowledge.restricted_to(labels)
    if analysis.has_question:
        exposure, outcome = labels[str(study.exposure)], labels[str(study.outcome)]
        yield f"The exposure was {exposure}, and the outcome was {outcome}."
        yield "The outcome was assumed not to cause the exposure."
    if len(tiers := [tier for tier in known.tiers if tier]) > 1:
        order = "; ".join(f"({number}) {listed(tier, labels)}" for number, tier in enumerate(tiers, 1))
        yield (
            f"Variables were placed in {len(tiers)} tiers by time order, and no arrow was allowed from a "
            f"later tier to an earlier one (Andrews et al. 2021): {order}."
        )
        if free := [name for name in labels if name not in known.tier_of]:
            yield f"{listed(free, labels)} {'was' if len(free) == 1 else 'were'} placed in no tier."
    else:
        yield "No time order was assumed" + (" otherwise." if analysis.has_question else ".")
    if known.baseline:
        yield (
            f"Every test, and every adjustment set that a search gave, included the baseline: "
            f"{listed(known.baseline, labels)}."
        )
    for arrows, kind in ((known.required, "assumed without a test"), (known.forbidden, "ruled out")):
        if named := listed((f"{labels[a]} → {labels[b]}" for a, b in arrows), {}) * bool(arrows):
            yield f"The arrow {named} was {kind}." if len(arrows) == 1 else f"The arrows {named} were {kind}."
    if study.main.kind in ("drawn", "truth") and analysis.knowledge.names:
        yield "These assumptions did not change the arrows of the given graph."


def _graphs(analysis: Analysis) -> Iterator[str]:
    methods, settings = methods_of(analysis), analysis.study.settings
    for number, method in enumerate(methods):
        lead = "For comparison, a second graph was" if number else "The causal graph was"
        yield f"{lead} {_origin(analysis, method, again=number > 0 and methods[0].kind in ('pc', 'epc'))}"
    kinds = {method.kind for method in methods}
    if kinds & {"pc", "epc"}:
        yield from _measure(analysis)
        if settings.max_depth is not None:
            yield f"Conditioning sets held at most {settings.max_depth} variables, beside any baseline."
        ways = {
            _COLLIDERS[analysis.colliders(method)]: analysis.method_name(method)
            for method in methods
            if method.kind in ("pc", "epc")
        }
        colliders = " and ".join(way + f" for {name}" * (len(ways) > 1) for way, name in ways.items())
        rules = "Zhang's rules (Zhang 2008)" if settings.hidden_causes else "Meek's rules (Meek 1995)"
        yield f"Colliders were identified {colliders}, and further edges were directed by {rules}."
        yield "Arrows that conflicted or formed a cycle were withdrawn, and their edges left undirected."
    if kinds & {"pc", "epc", "order"}:
        yield from _gaps(analysis)
        if (design := analysis.study.design).model == "survival":
            yield "The censored outcome entered the search as the martingale residual of a null Cox model."
        elif design.model == "count" and design.time:
            yield "The outcome entered the search as a count, without its follow-up time."


def _origin(analysis: Analysis, method: Method, again: bool) -> str:
    if method.kind == "drawn":
        return "specified by the investigators."
    if method.kind == "truth":
        return "the one from which the data were simulated."
    if method.kind == "order":
        exact = len(analysis.measure.names) <= EXACT_UP_TO
        search = "searched exactly" if exact else "searched locally (after Andrews et al. 2023)"
        return (
            f"estimated by scoring orderings of the variables, {search}, by the BIC of linear models. "
            f"Graphs within {analysis.found(method).slack:.3g} of the best score were kept; this set is a "
            "heuristic, and not a confidence set."
        )
    if again:
        search = "the same algorithm"
    elif analysis.study.settings.hidden_causes:
        search = "the FCI algorithm (Spirtes et al. 2000), which allows for unmeasured common causes,"
    else:
        search = "the PC-stable algorithm (Spirtes et al. 2000; Colombo and Maathuis 2014)"
    if method.kind == "pc":
        return (
            f"estimated by {search} with significance tests: an edge was removed when a conditional "
            f"association was not significant at α = {method.alpha:.3g}."
        )
    rule = analysis.rule(method)
    margin = analysis.threshold_text(method)
    if method.delta is None and rule.delta is not None:
        n, rows = analysis.measure.n, analysis.prepared.flow[-1].rows
        fewer = (
            "complete rows" if analysis.study.settings.missing == "complete" else "rows for the median pair"
        )
        margin += f" ({method.c:.3g}/√n, n = {n:,}{f' {fewer}' * (n < rows)})"
    text = (
        f"estimated by {search} with equivalence tests ({analysis.method_name(method)}; Malinsky 2024): an "
        f"edge was removed only when a conditional association was shown, at level {rule.alpha:g}, to be "
        f"smaller than {margin}."
    )
    if method.delta is None and method.c in GRID and _is_chosen(analysis, method):
        text += " This is the margin that the subsampling rule of that paper selects."
    if method.delta is None and analysis.study.settings.measure == "correlation":
        alpha = matching_alpha(method.c, rule.alpha)
        text += f" This nearly equals significance testing at α = {alpha:.2g}." * (alpha < 1)
    return text


def _is_chosen(analysis: Analysis, method: Method) -> bool:
    return isinstance(analysis.data, pd.DataFrame) and analysis.delta_choice().c == method.c


def _measure(analysis: Analysis) -> Iterator[str]:
    settings = analysis.study.settings
    learner = {"splines": "additive splines", "trees": "additive splines and boosted trees"}[settings.learner]
    covariance = (
        f"the scaled expected conditional covariance (Shah and Peters 2020), from {FOLDS}-fold cross-fitted "
        f"{learner}"
    )
    if settings.measure == "covariance":
        yield f"Association was measured by {covariance}."
    elif settings.measure == "odds_ratio":
        yield (
            "Association was measured by a doubly robust conditional log odds ratio (Tchetgen Tchetgen et "
            f"al. 2010) and, for two continuous variables, by {covariance}."
        )
    else:
        ratio = ", or by a likelihood-ratio statistic for unordered categories"
        unordered = "unordered" in analysis.prepared.kinds.values()
        yield f"Association was measured by partial correlation with Fisher's z{ratio * unordered}."


def _gaps(analysis: Analysis) -> Iterator[str]:
    settings, table = analysis.study.settings, analysis.prepared.searched
    if not isinstance(table, pd.DataFrame) or not table.isna().any(axis=None):
        return
    sizes, kinds = analysis.prepared.levels, analysis.prepared.kinds
    columns = sum(len(sizes[name]) - 1 if kind == "unordered" else 1 for name, kind in kinds.items())
    if settings.measure != "correlation" and settings.missing != "complete":
        yield _GAPS["testwise"]
    elif settings.missing == "em" and len(table) < ROWS_PER_EM_COLUMN * columns:
        yield _GAPS["em"].replace("by the EM algorithm", "from pairwise-complete rows")
    else:
        yield _GAPS[settings.missing]


def _effects(analysis: Analysis) -> Iterator[str]:
    if not analysis.has_question:
        return
    study = analysis.study
    found, rows = analysis.found(study.main), effect_rows(analysis, study.main)
    if not rows["identified"].all():
        yield (
            "In this graph, no set of measured variables was sure to identify the total effect by the "
            "generalised adjustment criterion (Perković et al. 2018)."
        )
        if rows["n"].any():
            citation = " (Malinsky and Spirtes 2017)" * found.graph.is_pag
            yield f"Estimates are given for sets that were valid in some of the possible graphs{citation}."
    elif found.graph.is_pag:
        yield (
            "The total effect was estimated with a set that met the generalised adjustment criterion "
            "(Perković et al. 2018)."
        )
    else:
        yield (
            "The total effect was estimated with adjustment for each set of parents of the exposure that the "
            "graph allowed (IDA; Maathuis et al. 2009; Perković et al. 2017)"
            + ", each replaced by its optimal set where possible (Henckel et al. 2022)"
            * (study.design.sets == "optimal")
            + "."
        )
        if found.latent:
            yield "Where a parent was unmeasured, a valid set of measured variables was used instead."
    if rows["identified"].all() and rows.attrs["every_set"]:
        yield _sets(analysis, list(rows["adjusted_for"]))
    if not rows.attrs["every_set"]:
        yield "The sets were too many to fit, so the extremes were searched for, and the range may be wider."
    yield "The result was set beside the range that the assumptions alone allowed, with no search."
    yield model_sentence(analysis)
    units = units_of(analysis)
    yield f"The effect is given as the {units.measure} ({units.contrast})."
    if len(levels := estimator_of(analysis).levels) > 2:
        yield f"Each other level of the exposure was also compared with {levels[0]}."
    yield from _mediation(analysis)
    yield "Sensitivity to unmeasured confounding is given as an E-value (VanderWeele and Ding 2017)."


def _sets(analysis: Analysis, sets: list[tuple[str, ...]]) -> str:
    labels = analysis.labels
    shared = [name for name in sets[0] if all(name in names for names in sets)]
    if len(sets) == 1:
        return f"This gave one set: {listed(shared, labels)}." if shared else "This called for no adjustment."
    varying = [name for name in labels if name not in shared and any(name in names for names in sets)]
    always = f"all held {listed(shared, labels)}, and " * bool(shared)
    return f"This gave {len(sets):,} sets, which {always}differed in {listed(varying, labels)}."


def _mediation(analysis: Analysis) -> Iterator[str]:
    study, fits = analysis.study, estimator_of(analysis)
    if study.design.mediator not in fits.covariates:
        return
    if (found := mediation_of(analysis, study.main)).table is None:
        return
    resampled = "rows" if fits.plain_samples[0].sampling.unit is None else "clusters"
    if study.design.strata:
        resampled = f"{'sampling units' if study.design.cluster else 'rows'} within strata"
    yield (
        f"Natural direct and indirect effects through {analysis.labels[str(study.design.mediator)]} were "
        "estimated by the mediation formula (Pearl 2001) from regressions of the mediator and the outcome, "
        f"{'with' if study.design.interaction else 'without'} an exposure–mediator interaction, adjusted for "
        f"{listed(found.adjusted_for, analysis.labels)}. Their intervals are percentiles of "
        f"{found.table['runs'].iloc[0]:,} bootstrap resamples of the {resampled}."
    )
    yield from unmixed_caution(analysis)


def _robustness(analysis: Analysis, resample: bool) -> Iterator[str]:
    study = analysis.study
    if study.main.kind in ("pc", "epc", "order"):
        yield "The search was repeated over a range of thresholds."
    if study.drawing and study.drawing.edges:
        yield "The independences implied by the investigators' graph were tested (Textor et al. 2016)."
    if resample:
        units = "clusters" if resampled_units(analysis) else "rows"
        estimates = analysis.has_question and not analysis.found(study.main).graph.is_pag
        repeated = "the search" + ", and the estimate for each parent set," * estimates
        yield (
            f"Stability was assessed by repeating {repeated} on {study.settings.bootstrap_runs:,} "
            f"bootstrap resamples of the {units}"
            f"{', drawn without regard to strata' * bool(study.design.strata)} (seed {study.settings.seed})."
        )
