"""Opening one simulated data set on the other pages."""

from dataclasses import replace

import streamlit as st

from equidag.data.load import load_source
from equidag.networks.settings import NetworkSettings
from equidag.simulate.scenario import Scenario
from pages.common import state
from pages.common.graph_view import show_graph

MOST_DRAWN = 40  # variables
MOST_FOR_COMPARE = 100


def show_sender(scenario: Scenario, n: int) -> None:
    page = "compare" if scenario.size <= MOST_FOR_COMPARE else "networks"
    st.markdown(
        f"Open one of these data sets, with {n:,} rows, as if it were yours. The true graph comes with it, "
        f"and {page.title()} sets it beside what a method finds."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        extras, most = state.extras(), scenario.settings.trials
        extras["simulation-trial"] = min(extras.get("simulation-trial", 1), most)
        trial = st.number_input("Trial", 1, most, width=140, **state.remember("simulation-trial", 1)) - 1
        if st.button(f"Open it on {page.title()}", key="simulation-send"):
            with st.spinner("Drawing the rows"):
                study, files = scenario.study(trial, n)
                network = NetworkSettings("study") if page == "networks" else state.analysis().study.network
                state.load(load_source(study.source, files), replace(study, network=network))
            extras["files"] = files
            st.switch_page(f"pages/{page}.py")
        if state.analysis().data is not None:
            st.caption("This replaces the study that is open. Save it first if you want to keep it.")
    if scenario.size <= MOST_DRAWN:
        exposure, outcome = scenario.question or (None, None)
        show_graph(
            scenario.model(trial).dag,
            key="simulation-truth",
            labels=scenario.labels,
            knowledge=scenario.knowledge,
            exposure=exposure,
            outcome=outcome,
            suggested=False,
        )


def show_open_data() -> None:
    """A saved study holds no rows, so one of simulated data needs them as a file."""
    study, files = state.analysis().study, state.extras().get("files", {})
    if (
        study.truth is None
        or len(study.source.files) != 1
        or (name := study.source.files[0].name) not in files
    ):
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "The open study uses simulated data. To reopen it after saving, keep its rows too.",
            width="stretch",
        )
        st.download_button(
            "Download the rows", lambda: files[name], name, key="simulation-rows", on_click="ignore"
        )
