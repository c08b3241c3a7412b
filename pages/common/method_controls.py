"""The choices that Explore and Compare share: method, view and the settings of the search."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.independence.advice import expected_seconds, recommend_measure
from equidag.output.scene import View
from equidag.study import Method
from pages.common import jobs, state
from pages.common.text import md

Field = Literal["main", "other"]  # where the study keeps a pane's method

MOST_WITH_EVERY_PAIR = 60  # nodes in the two views that draw the pairs without an edge
UNASKED_SECONDS = 20
_EXPLAINED = {
    "pc": "drops an edge as soon as one test is not significant at level **α**, so it loses weak effects.",
    "epc": "drops an edge only when the association is shown to be smaller than the margin **δ**. It keeps "
    "more edges, which is safer when choosing what to adjust for.",
    "order": "is a second opinion that uses no tests. It scores orderings of the variables, and keeps what "
    "all those within a **slack** of the best agree on.",
}
_VIEWS = {"all": "All edges", "relevant": "Relevant edges", "missing": "Missing edges", "matrix": "Matrix"}
_MEASURES = {
    "correlation": "Partial correlation",
    "covariance": "Conditional covariance (allows curves)",
    "odds_ratio": "Odds ratio (for binary variables)",
}
_LEARNERS = {"splines": "Splines", "trees": "Boosted trees (slow)"}
_COLLIDERS = {
    "default": "The search's default",
    "majority": "Majority of the separating sets",
    "conservative": "Only if all separating sets agree",
    "single": "The one best separating set",
}


def set_method(field: Field, **changes: Any) -> None:
    state.update(**{field: replace(getattr(state.analysis().study, field), **changes)})


def set_setting(name: str, value: Any) -> None:
    state.update(settings=replace(state.analysis().study.settings, **{name: value}))


def explained(analysis: Analysis, method: Method) -> str:
    return f"**{analysis.method_name(method)}** {_EXPLAINED.get(method.kind, 'is given, not searched for.')}"


def choose_method(analysis: Analysis, field: Field, label: str, given: bool = False) -> Method:
    """With `given`, the drawn and the true graph are on offer too, where the study has them."""
    study, method = analysis.study, getattr(analysis.study, field)
    drawings = {"drawn": study.drawing, "truth": study.truth}
    kinds = ["pc", "epc", "order"]
    kinds += [kind for kind, drawing in drawings.items() if (given and drawing) or method.kind == kind]
    st.segmented_control(
        label,
        kinds,
        format_func=lambda kind: analysis.method_name(Method(kind)),
        required=True,
        help="\n\n".join(explained(analysis, Method(kind)) for kind in ("pc", "epc", "order")),
        **state.bind(f"method-{field}", method.kind, lambda kind: set_method(field, kind=kind)),
    )
    return method


def choose_view(analysis: Analysis) -> View:
    small = len(analysis.labels) <= MOST_WITH_EVERY_PAIR
    offered = [
        view for view in _VIEWS if view == "all" or (analysis.has_question if view == "relevant" else small)
    ]
    if state.extras().get("graph-view") not in offered:
        state.extras().pop("graph-view", None)
    edges: Any = st.segmented_control(
        "Show",
        offered,
        format_func=lambda view: _VIEWS[view].removesuffix(" edges"),
        required=True,
        help="**Relevant:** only the edges that bear on the exposure and the outcome.\n\n**Missing:** only "
        "the pairs without an edge. In a dense graph these are the claims that matter.\n\n**Matrix:** a cell "
        "for each pair, joining the variable above it to the variable on its right.",
        **state.remember("graph-view", "all"),
    )
    directions = st.toggle(
        "Directions",
        help="On: the **CPDAG**, with an arrow wherever the data and your knowledge settle the direction. "
        "Off: the **skeleton**, which only shows what is linked to what.",
        **state.remember("graph-directions", True),
    )
    return View(edges, skeleton=not directions)


def choose_hidden_causes(analysis: Analysis) -> None:
    st.toggle(
        "Allow for unmeasured common causes",
        help="PC assumes that every common cause of two variables is in your data. With this on, FCI is "
        "used, which does not. Its graph (a PAG) has a circle at each end that the data leave open.",
        **state.bind(
            "hidden-causes", analysis.study.settings.hidden_causes, partial(set_setting, "hidden_causes")
        ),
    )


def choose_settings(analysis: Analysis, fields: tuple[Field, ...]) -> None:
    panel = st.popover("Settings", key="settings", on_change="rerun", width="content")
    if not panel.open:
        return
    settings = analysis.study.settings

    def bound(name: str) -> dict[str, Any]:
        return state.bind(f"setting-{name}", getattr(settings, name), partial(set_setting, name))

    with panel, st.container(width=420):
        with st.container(horizontal=True), state.refusals():
            for field in fields:
                _type_threshold(analysis, field)
        st.selectbox(
            "Measure of association", _MEASURES, format_func=_MEASURES.__getitem__, **bound("measure")
        )
        with st.container(), state.refusals():
            _advise(analysis)
        if settings.measure != "correlation":
            st.selectbox(
                "Curves are fitted by", _LEARNERS, format_func=_LEARNERS.__getitem__, **bound("learner")
            )
        st.selectbox(
            "Colliders are decided by",
            _COLLIDERS,
            format_func=_COLLIDERS.__getitem__,
            help="Directions are learned from colliders (A → B ← C). The default is "
            "the majority for PC, and agreement of all sets for e-PC and FCI.",
            **state.bind(
                "setting-colliders",
                settings.colliders or "default",
                lambda rule: set_setting("colliders", None if rule == "default" else rule),
            ),
        )
        with st.container(horizontal=True):
            st.number_input(
                "Depth",
                0,
                100,
                None,
                placeholder="No limit",
                help="The most variables that one test adjusts for. A limit is quicker, but keeps edges.",
                **bound("max_depth"),
            )
            st.number_input("Seed", 0, 2**31 - 1, help="For resampling and cross-fitting.", **bound("seed"))


def _type_threshold(analysis: Analysis, field: Field) -> None:
    method: Method = getattr(analysis.study, field)
    value: float | None
    if method.kind == "pc":
        name, label, value, low, high = "alpha", "Exact α", method.alpha, min(method.alpha, 1e-12), 0.999
    elif method.kind == "epc":
        name, label, value, low, high = "delta", "Fixed δ", method.delta, 1e-6, 20.0
    elif method.kind == "order":
        name, label, value, low, high = "slack", "Exact slack", method.slack, 0.0, 100.0
    else:
        return

    def typed(value: float | None) -> None:
        if name == "delta" and value is not None:
            rule = analysis.rule(replace(method, delta=value))
            analysis.measure.margin(rule, 0, 1)  # refuses too large a δ
        set_method(field, **{name: method.alpha if name == "alpha" and value is None else value})

    st.number_input(
        label,
        low,
        max(high, value or 0),
        None,
        0.01,
        "%.4g",
        placeholder="Set by the slider" if name == "delta" else "Default",
        help="Unless you fix it, δ is C standard errors and follows the sample size."
        if name == "delta"
        else None,
        **state.bind(f"exact-{field}-{name}", value, typed),
    )


def may_start(analysis: Analysis) -> bool:
    """A search that is expected to take long says so, and waits for a click."""
    settings, agreed = analysis.study.settings, state.extras().setdefault("long-searches", set())
    key = analysis.rows_key, settings.measure, settings.learner
    if settings.measure == "correlation" or key in agreed:
        return True
    choices = analysis.prepared.searched, analysis.knowledge, settings.measure, settings.learner
    seconds = jobs.background("run-time", key, lambda: expected_seconds(*choices), "Timing the measure")
    if seconds is None:
        return False
    if seconds <= UNASKED_SECONDS:
        agreed.add(key)
        return True
    st.info(f"With this measure a first graph takes about {jobs.duration(seconds)}, and the slider longer.")
    with st.container(horizontal=True):
        st.button("Start the search", type="primary", on_click=agreed.add, args=(key,))
        st.button("Use partial correlation", on_click=set_setting, args=("measure", "correlation"))
    return False


def _advise(analysis: Analysis) -> None:
    knowledge, learner = analysis.knowledge, analysis.study.settings.learner

    def advice() -> str:
        table = analysis.prepared.searched
        measure, reason = recommend_measure(table, knowledge.baseline)
        text = f"Recommended: {_MEASURES[measure].split(' (')[0].lower()}. {reason}"
        if isinstance(table, Covariance):
            return text
        covariance, odds = (
            jobs.duration(expected_seconds(table, knowledge, slow, learner))
            for slow in ("covariance", "odds_ratio")
        )
        return f"{text} A first graph takes about {covariance} by covariance, or {odds} by odds ratio."

    if text := jobs.background(
        "advice", (analysis.rows_key, knowledge, learner), advice, "Timing the measures"
    ):
        st.caption(md(text))
