"""What a report's results rest on."""

import pandas as pd

from equidag.analysis import Analysis
from equidag.answer.rows import estimator_of
from equidag.answer.units import listed


def assumptions(analysis: Analysis) -> list[str]:
    study, settings = analysis.study, analysis.study.settings
    searched, hidden = study.main.kind in ("pc", "epc", "order"), analysis.found(study.main).graph.is_pag
    table = analysis.prepared.table
    gaps = isinstance(table, pd.DataFrame) and bool(table.isna().any(axis=None))
    asked, linear = analysis.has_question, settings.measure == "correlation"
    known = study.knowledge.restricted_to(analysis.labels)
    parts = {
        "tiers": sum(map(bool, known.tiers)) > 1,
        "baseline variables": known.baseline,
        "single arrows": known.required or known.forbidden,
    }
    imposed = [what for what, is_used in parts.items() if is_used]
    samples = estimator_of(analysis).samples if asked else []
    censored = any(sample.model == "survival" for sample in samples)
    mixed = any(sample.grouping == "random" for sample in samples)
    stated = [
        (searched and imposed, f"The stated {listed(imposed, {})} are right. They were imposed, not tested."),
        (searched and asked, "The outcome does not cause the exposure."),
        (not searched, "The given graph is right, above all in the arrows that it leaves out."),
        (searched and not hidden, "No unmeasured variable causes two of those used. No test can confirm it."),
        (True, "There is no feedback: no variable causes itself through others."),
        (searched, "Effects do not cancel along different paths. Where they do, a true edge is dropped."),
        (searched and linear, "Associations are near enough to linear for partial correlation to find them."),
        (True, "Selection into the data does not link the variables, and measurement error is small."),
        (searched, "Rows are independent, as far as the search is concerned."),
        (gaps, "Values are missing at random. In a complete-row model, gaps do not depend on the outcome."),
        (asked, "The outcome model has the right form."),
        (
            censored,
            "Hazards are proportional, which was not tested. Censoring says nothing about later risk.",
        ),
        (mixed, "The groups' random intercepts are unrelated to the exposure and the covariates."),
        (asked, "The exposure stands for a well-defined change, which is possible at all covariate values."),
        (asked and searched, "Each set's 95% interval takes the graph as known."),
    ]
    return [text for applies, text in stated if applies]
