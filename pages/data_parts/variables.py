"""Which columns are in use, and each one's name, type and transform."""

import html
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.carry_over import guesses_of
from equidag.data.distributions import glance
from equidag.data.prepare import filter_rows, kind_of, recorded
from equidag.data.recipe import Variable
from equidag.errors import InputError, quoted
from pages.common import state
from pages.common.text import md
from pages.data_parts.details import show_details
from pages.data_parts.editing import change, edit_variable, on_click, spoken

KINDS = {"continuous": "Continuous", "binary": "Binary", "ordered": "Ordered", "unordered": "Unordered"}
TRANSFORMS = {"none": "None", "log": "Log", "standardise": "Standardise", "rank": "Rank-normal"}
PAGE = 20
MOST_AT_ONCE = 2000
_WIDTHS = [3.1, 2.7, 2.15, 2.15, 0.8, 0.45]
_HEADINGS = {
    "Column": None,
    "Display name": "Used in every figure and table.",
    "Type": "Ordered categories enter by their rank. An unordered one is a single node, whatever its codes.",
    "Transform": "Log suits concentrations. Standardising gives effects per SD. Rank-normal tames any skew.",
}


def show_variables(analysis: Analysis) -> None:
    _show_switches(analysis)
    variables = analysis.study.preparation.variables
    if not variables:
        return
    pages = range(0, len(variables), PAGE)
    first = 0
    if len(pages) > 1:
        choose: Any = (
            partial(st.segmented_control, default=0, required=True) if len(pages) <= 8 else st.selectbox
        )
        names = {first: f"{first + 1}–{min(first + PAGE, len(variables))}" for first in pages}
        first = choose("Show variables", list(names), format_func=names.__getitem__, key="variable-page") or 0
    with st.container(gap="xsmall", key="variables"):
        for column, (heading, explanation) in zip(
            st.columns(_WIDTHS, gap="xsmall"), _HEADINGS.items(), strict=False
        ):
            column.caption(heading, help=explanation, width="content")
        place = {name: at for at, name in enumerate(guesses_of(analysis))}
        for variable in variables[first : first + PAGE]:
            _show_row(analysis, variable, place.get(variable.name, variable.name))


def _show_switches(analysis: Analysis) -> None:
    guesses, preparation = guesses_of(analysis), analysis.study.preparation
    used, settings = {variable.name for variable in preparation.variables}, preparation.settings
    off = {name: guess for name, guess in guesses.items() if name not in used}
    if not off:
        return

    def described(name: str) -> str:
        label = settings.get(name, off[name].variable).label
        return " · ".join(filter(None, [name, label, off[name].unfit]))

    def switch_on(names: list[str]) -> None:
        change(lambda preparation: preparation.switched_on(guesses[name].variable for name in names if name))

    usable = [name for name, guess in off.items() if not guess.unfit]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Switch on a column",
            list(off),
            None,
            described,
            placeholder=f"{len(off):,} switched off. Type to search",
            filter_mode="contains",
            **state.bind("switch-on", None, lambda name: switch_on([name])),
        )
        if 1 < len(usable) <= MOST_AT_ONCE:
            st.button(
                f"Switch on {len(usable):,}",
                on_click=switch_on,
                args=(usable,),
                key="all-on",
                help="Every column that is fit for a search",
            )
        if len(used) > 1:
            st.button(
                "Switch all off",
                key="all-off",
                **on_click(lambda preparation: preparation.switched_off(used)),
            )
    reasons = {
        reason: quoted((name for name, guess in off.items() if guess.unfit == reason), 4)
        for reason in Counter(guess.unfit for guess in off.values() if guess.unfit)
    }
    if reasons:
        st.caption(
            md(
                "Not meant for a search, and so off: "
                + "; ".join(f"{names} ({reason})" for reason, names in reasons.items())
                + "."
            )
        )


def _rename(name: str, label: str) -> None:
    label = " ".join(label.split())
    others = state.analysis().study.preparation.variables
    if (label or name) in (other.label or other.name for other in others if other.name != name):
        raise InputError(f"Another variable is already called “{label or name}”. Choose a different name.")
    edit_variable(name, label=label)


def _show_row(analysis: Analysis, variable: Variable, at: object) -> None:
    name = variable.name
    data = analysis.data if isinstance(analysis.data, pd.DataFrame) else pd.DataFrame()
    has_rows = name in data
    about, label, kind, transform, more, remove = st.columns(
        _WIDTHS, gap="xsmall", vertical_alignment="center"
    )
    about.html(_about(name, *(_glance(analysis, data, variable) if has_rows else ("", []))))
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    label.text_input(
        f"Display name of {spoken(name)}",
        placeholder=name,
        **hidden,
        **state.bind(f"label-{at}", variable.label, lambda new: _rename(name, new)),
    )
    current = kind_of(variable, data[name]) if has_rows else "continuous"
    kind.selectbox(
        f"Type of {spoken(name)}",
        list(KINDS),
        format_func=KINDS.__getitem__,
        disabled=not has_rows,
        **hidden,
        **state.bind(f"kind-{at}", current, lambda new: edit_variable(name, kind=new, transform="none")),
    )
    if has_rows and current == "continuous":
        transform.selectbox(
            f"Transform of {spoken(name)}",
            list(TRANSFORMS),
            format_func=TRANSFORMS.__getitem__,
            **hidden,
            **state.bind(
                f"transform-{at}", variable.transform, lambda new: edit_variable(name, transform=new)
            ),
        )
    if has_rows and more.button(
        "More", key=f"more-{at}", type="tertiary", help="Unit, missing codes and levels"
    ):
        show_details(name)
    remove.button(
        "✕",
        key=f"off-{at}",
        type="tertiary",
        help=f"Switch off {md(name)}",
        **on_click(lambda preparation: preparation.switched_off({name})),
    )


def _glance(analysis: Analysis, data: pd.DataFrame, variable: Variable) -> tuple[str, list[float]]:
    preparation = analysis.study.preparation
    rules = preparation.filters, tuple(preparation.settings.get(rule.column) for rule in preparation.filters)

    def compute() -> tuple[str, list[float]]:
        try:
            kept = analysis.memo.get("kept", rules, lambda: filter_rows(data, preparation)[0], 1)
        except InputError:
            kept = None  # the checks name the faulty filter
        return glance(recorded(data, variable, kept), variable)

    return analysis.memo.get("glance", (replace(variable, label=""), rules), compute, 200)


def _about(name: str, summary: str, bars: list[float]) -> str:
    drawn = "".join(f'<i style="height:{height:.0%}"></i>' for height in bars)
    name, summary = html.escape(name), html.escape(summary)
    return (
        f'<div class="glance"><span class="bars">{drawn}</span>'
        f'<span class="words" title="{name}: {summary}"><b>{name}</b><small>{summary}</small></span></div>'
    )
