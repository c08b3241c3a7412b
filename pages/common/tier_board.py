"""The board on which variables are arranged in tiers. Its script is assets/tiers.js."""

from collections.abc import Callable

import streamlit as st

from equidag.analysis import Analysis
from equidag.paths import ASSETS
from pages.common import state

_board = st.components.v2.component(
    "tier_board",
    css=(ASSETS / "tiers.css").read_text("utf-8"),
    js=(ASSETS / "tiers.js").read_text("utf-8"),
)


def show_board(analysis: Analysis, on_move: Callable[..., None]) -> None:
    """`on_move(tiers=, baseline=)` may refuse, and the board then springs back."""

    def moved() -> None:
        if move := st.session_state["tier-board"]["move"]:
            st.session_state["tier-board-answered"] = move["number"]
            with state.refusals_later():
                on_move(tiers=move["tiers"], baseline=move["baseline"])

    study = analysis.study
    data = {
        "labels": list(analysis.labels.items()),
        "roles": [(study.exposure, "exposure"), (study.outcome, "outcome")],
        "baseline": study.knowledge.baseline,
        "tiers": study.knowledge.tiers,
        "answered": st.session_state.get("tier-board-answered", 0),
    }
    _board(key="tier-board", data=data, on_move_change=moved)
