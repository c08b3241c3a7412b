"""The outcome model, the study's design, and what an estimate refers to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import estimator_of
from equidag.answer.levels import with_last_level
from equidag.data.columns import holds_numbers
from equidag.errors import InputError
from pages.common import state
from pages.common.text import md

_MODELS = {
    "auto": "Continuous or binary, as in the data",
    "linear": "Continuous: linear",
    "binary": "Binary: logistic",
    "count": "Count: Poisson",
    "survival": "Time to event: Cox",
}
_SAMPLING = {
    "group": (
        "Random intercept",
        "Groups that share a level of the outcome, such as survey waves or clinics. Unless the model is "
        "linear and has no weights, clusters or strata, a few large groups get fixed intercepts instead, "
        "and many small ones get clustered intervals.",
    ),
    "cluster": (
        "Clusters or sampling units",
        "Rows in one cluster may be correlated. This widens the intervals.",
    ),
    "strata": ("Survey strata", "Sampling units are numbered within these."),
    "weights": ("Survey weights", "They enter every estimate, but not the search for the graph."),
}


def set_design(**changes: Any) -> None:
    state.update(design=replace(state.analysis().study.design, **changes))


def bound(analysis: Analysis, field: str) -> dict[str, Any]:
    """Arguments for a widget that shows and sets one field of the design."""
    value = getattr(analysis.study.design, field)
    return state.bind(f"design-{field}", value, lambda new: set_design(**{field: new}))


def _set_checked(field: str, value: Any) -> None:
    """A choice that the data cannot bear is refused, so that the other pages keep working."""
    current = state.analysis()
    design = replace(current.study.design, **{field: value})
    if field == "model" and value not in ("count", "survival"):
        design = replace(design, time=None)
    if design.model == "survival" and not design.time:
        state.extras()["awaits-time"] = True  # the model changes once its time is chosen
        design = replace(design, model="auto" if field == "time" else current.study.design.model)
    elif field == "model":
        state.extras().pop("awaits-time", None)
    elif field == "time" and value and state.extras().get("awaits-time"):
        design = replace(design, model="survival")
    preparation = current.study.preparation
    if field not in ("model", "group"):  # such a column describes the study, and is no node of the graph
        preparation = preparation.switched_off([value])
    outcome = str(current.study.outcome)
    if (field, value) == ("model", "count") and holds_numbers(current.data[outcome]):  # type: ignore[index]
        # A count with few values starts as a category.
        preparation = preparation.edited(
            replace(preparation.settings[outcome], kind="continuous", transform="none")
        )
    if value is not None:
        estimator_of(current.with_study(replace(current.study, design=design, preparation=preparation)))
    if design.model == "survival":
        state.extras().pop("awaits-time", None)
    state.update(design=design, preparation=preparation)


def choose_model(analysis: Analysis) -> None:
    if not isinstance(analysis.data, pd.DataFrame):
        return
    study, design = analysis.study, analysis.study.design
    is_waiting = bool(state.extras().get("awaits-time"))
    settings = study.preparation.settings
    columns = [name for name in analysis.data.columns if name not in (study.exposure, study.outcome)]

    def choose_column(place: Any, field: str, label: str, help_text: str) -> None:
        value = getattr(design, field)
        place.selectbox(
            label,
            dict.fromkeys([*columns, *filter(None, [value])]),
            index=None,
            format_func=lambda name: (name in settings and settings[name].label) or name,
            placeholder="None",
            help=help_text,
            **state.bind(f"design-{field}", value, partial(_set_checked, field)),
        )

    panel = st.popover("Model and study design", key="model-settings", on_change="rerun", width="content")
    if not panel.open:
        return
    with panel, st.container(width=560):
        first, model = st.columns(2), "survival" if is_waiting else design.model
        first[0].selectbox(
            "The outcome is",
            _MODELS,
            format_func=_MODELS.__getitem__,
            **state.bind("design-model", model, partial(_set_checked, "model")),
        )
        if model in ("count", "survival"):
            use = "The outcome then says whether the event happened." if model == "survival" else "For rates."
            choose_column(first[1], "time", "Follow-up time", f"How long each row was observed. {use}")
        if is_waiting:
            st.info("Choose the follow-up time, and the model changes to Cox regression.")
        try:
            levels = analysis.prepared.levels
        except InputError:  # the page shows it
            pass
        else:
            _choose_contrast(analysis, levels)
        for place, (field, (label, help_text)) in zip(
            [*st.columns(2), *st.columns(2)], _SAMPLING.items(), strict=True
        ):
            choose_column(place, field, label, help_text)
        st.caption("A variable chosen as the time, cluster, stratum or weight leaves the graph.")


def _choose_last_level(place: Any, label: str, name: str, levels: Sequence[str]) -> None:
    def change(level: str) -> None:
        state.update(preparation=with_last_level(state.analysis(), name, level))

    place.selectbox(label, sorted(levels), **state.bind(f"last-level-{label}", levels[-1], change))


def _choose_contrast(analysis: Analysis, levels_of: Mapping[str, Sequence[str]]) -> None:
    """What is compared with what, and which outcome counts as the event."""
    design, exposure, outcome = (
        analysis.study.design,
        str(analysis.study.exposure),
        str(analysis.study.outcome),
    )
    levels, events = levels_of.get(exposure, ()), levels_of.get(outcome, ())
    places = st.columns(3 if len(levels) > 2 and len(events) == 2 else 2)
    if len(events) == 2:
        _choose_last_level(places[-1], "The event is", outcome, events)
    if len(levels) == 2:
        _choose_last_level(places[0], "Exposed means", exposure, levels)
    elif not levels:
        unit = analysis.study.preparation.settings[exposure].shown_unit or "units"
        places[0].number_input(
            f"Effect per rise of ({md(unit)})", 1e-9, step=1.0, format="%g", **bound(analysis, "per")
        )
    elif len(levels) > 2:
        reference = design.reference if design.reference in levels else levels[0]
        others = [level for level in levels if level != reference]
        level = design.level if design.level in others else others[0]
        compare = state.bind("design-level", level, lambda new: set_design(level=new, reference=reference))
        against = state.bind("design-reference", reference, lambda new: set_design(level=None, reference=new))
        places[0].selectbox("Compare the level", others, **compare)
        places[1].selectbox("With the reference", levels, **against)
