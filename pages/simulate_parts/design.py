"""Choosing what to simulate."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from equidag.errors import InputError
from equidag.search.colliders import Colliders
from equidag.simulate.results import METHODS
from equidag.simulate.settings import MOST_VARIABLES, PRESETS, Kind, Simulation, preset_of
from pages.common import state
from pages.common.text import md

_DESIGNS = {
    "dense": "Dense, as in the e-PC paper",
    "random": "Random, as in the PenPC paper",
    "hub_parents": "Hubs that cause many variables",
    "hub_children": "Hubs that many variables cause",
    "mine": "Like my data",
}
_NOISES = {"normal": "Normal", "t5": "Heavy-tailed (t₅)", "exponential": "Skewed", "uniform": "Uniform"}


def settings() -> Simulation:
    return state.analysis().study.simulation


def bind(field: str, read: Callable[[Any], Any] = lambda value: value, shown: Any = None) -> dict[str, Any]:
    """Arguments for a widget that shows a setting. `read` turns the widget's value into the setting's."""
    return state.bind(
        f"simulation-{field}",
        getattr(settings(), field) if shown is None else shown,
        lambda value: state.update(simulation=replace(settings(), **{field: read(value)})),
    )


def show_presets() -> None:
    chosen = preset_of(settings())
    st.pills(
        "Start from",
        list(PRESETS),
        format_func=lambda key: PRESETS[key].title,
        **state.bind("simulation-preset", chosen, _start_from),
    )
    st.caption(md(PRESETS[chosen].about if chosen else "Your own design."))


def _start_from(key: str | None) -> None:
    if key is None:
        return
    preset, study = PRESETS[key], state.analysis().study
    state.update(simulation=replace(preset.simulation, seed=study.simulation.seed))
    state.extras().update({"simulation-scores": preset.scores, "simulation-against": preset.against})


def show_details() -> None:
    now = settings()
    truth, methods = st.columns(2, gap="large")
    with truth:
        st.selectbox("The true graphs", list(_DESIGNS), format_func=_DESIGNS.__getitem__, **bind("design"))
        if now.design != "mine":
            left, right = st.columns(2)
            left.number_input("Variables", 4, MOST_VARIABLES, **bind("size"))
            right.number_input(
                "Neighbours of each, on average", 0.1, 50.0, step=1.0, format="%g", **bind("degree")
            )
            _numbers("Sample sizes", "ns", int)
            st.checkbox(
                "The methods know a time order in four tiers",
                help="The effect of the middle variable on the last is then scored too.",
                **bind("tiers"),
            )
        st.selectbox("Noise", list(_NOISES), format_func=_NOISES.__getitem__, **bind("noise"))
    with methods:
        kinds = get_args(Kind)
        st.pills(
            "Methods",
            kinds,
            selection_mode="multi",
            format_func=METHODS.__getitem__,
            **bind(
                "methods", lambda chosen: tuple(kind for kind in kinds if kind in chosen), list(now.methods)
            ),
        )
        left, right = st.columns([1, 2])
        with left:
            st.number_input("α of PC and PenPC", step=0.01, format="%g", **bind("alpha"))
            st.number_input("C of e-PC, for δ = C/√n", step=0.1, format="%g", **bind("c"))
        with right:
            _numbers("Further values of α", "alphas", float)
            _numbers("Further values of C", "cs", float)
        st.selectbox(
            "Colliders of PC and e-PC",
            ["as in a study", *get_args(Colliders)],
            format_func=str.capitalize,
            help="The rule for directing edges, as under Settings on Explore.",
            **bind(
                "colliders",
                lambda rule: rule if rule in get_args(Colliders) else None,
                now.colliders or "as in a study",
            ),
        )
        left, right = st.columns(2)
        left.number_input(
            "Depth limit of PC and e-PC",
            0,
            value=None,
            placeholder="None",
            help="The most variables that a test adjusts for. Large dense graphs need a limit.",
            **bind("max_depth"),
        )
        right.number_input("Seed", 0, 2**32, **bind("seed"))


def _numbers(label: str, field: str, kind: type) -> None:
    def read(text: str) -> tuple[Any, ...]:
        try:
            return tuple(sorted(kind(word.strip(",;")) for word in text.split() if word.strip(",;")))
        except ValueError as error:
            example = "200 500 2000" if kind is int else "0.01 0.2" if field == "alphas" else "1.8 2.5"
            raise InputError(f"{label}: give numbers with spaces between them, such as {example}.") from error

    shown = " ".join(map(str, getattr(settings(), field)))
    st.text_input(label, help="With spaces between them.", **bind(field, read, shown))
