"""The two boxes in which the exposure and the outcome are chosen."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from pages.common import state

_TITLES = {"exposure": "Exposure (the possible cause)", "outcome": "Outcome (what it may affect)"}


def choose_question(
    labels: Mapping[str, str],
    question: Sequence[str | None],
    on_change: Callable[[str, str | None], object],
    key_prefix: str = "",
) -> None:
    """`on_change` gets "exposure" or "outcome", and the variable."""
    for column, (role, title), chosen in zip(st.columns(2), _TITLES.items(), question, strict=True):
        column.selectbox(
            title,
            labels,
            index=None,
            format_func=labels.__getitem__,
            placeholder="Choose a variable",
            **state.bind(key_prefix + role, chosen if chosen in labels else None, partial(on_change, role)),
        )
