"""Can I trust this at my sample size?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from equidag.output.tables import csv_bytes
from equidag.parallel import CORES
from equidag.simulate.results import Against, Results
from equidag.simulate.settings import MOST_TRIALS, PRESETS, Simulation, preset_of
from pages.common import charts, jobs, state
from pages.common.text import md
from pages.simulate_parts import design, send

ROC, TABLE, ONE = "ROC", "Table", "One data set"
MOST_WITHOUT_LIMIT = 30  # variables
AXES = {"n": "Sample size", "α": "α", "δ": "δ", "trials": "Spread"}


def time_text(settings: Simulation) -> str:
    preset = preset_of(settings)
    is_large = settings.design != "mine" and settings.size > MOST_WITHOUT_LIMIT
    if is_large and settings.max_depth is None and {"pc", "epc"} & set(settings.methods):
        return (
            "With this many variables and no depth limit, PC and e-PC can take hours. Set a limit, such as 3."
        )
    if preset is None or (seconds := PRESETS[preset].seconds) is None:
        return "The time left is shown once the first trials are done, and you can cancel."
    # Only the large designs spend their time where threads run side by side.
    total = seconds * settings.trials / (min(CORES, settings.trials) if seconds > 1 else 1)
    return f"Takes roughly {jobs.duration(total)}. You can use the other pages meanwhile."


def choose(
    label: str, key: str, options: Sequence[Any], default: Any, name: Callable[[Any], str] = str
) -> Any:
    """One of the options, remembered for as long as it is on offer."""
    if state.extras().get(key) not in options:
        state.extras()[key] = default if default in options else options[0]
    return st.segmented_control(
        label, options, format_func=name, required=True, **state.remember(key, default)
    )


def _rounded(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}" if cell >= 0.1 else f"{cell:.2g}"


def show_results(results: Results) -> None:
    scenario = results.scenario
    answer = st.container()
    with st.container(horizontal=True, gap="large"):
        view = choose("Show", "simulation-scores", [*results.groups, ROC, TABLE, ONE], "Edges")
        against: Against = "n"
        if view in results.groups:
            against = choose("Against", "simulation-against", results.axes, "n", AXES.__getitem__)
        n = scenario.ns[0]
        if len(scenario.ns) > 1:
            n = choose("Rows", "simulation-n", list(scenario.ns), scenario.own_n or 500, "{:,}".format)
    answer.markdown(f"**{md(results.headline(n, view))}**")
    if scenario.fitted is not None:
        answer.caption(
            f"The truth is one DAG from your main method's graph, with {len(scenario.fitted.pairs)} edges "
            "and straight-line effects fitted to your data, in standard deviations. That flatters the "
            "methods: real data have curves, gaps, and weak edges that this graph lacks."
        )
    if view == ONE:
        send.show_sender(scenario, n)
    elif view == TABLE:
        shown = results.table().style.format(_rounded, na_rep="–")
        st.dataframe(shown, hide_index=True, height="content")
        st.caption(
            f"Means over the trials. The true graphs have {results.trials['true_edges'].mean():,.0f} edges "
            "on average. The download has every trial and threshold."
        )
        charts.show_downloads("simulation-trials", ["csv"], lambda _: csv_bytes(results.trials))
    else:
        chart = results.roc_chart(n) if view == ROC else results.chart(view, against, n)
        charts.show_chart(chart, f"simulation-{view.lower()}")
    for note in results.notes:
        st.caption(f"Note: {md(note)}")


st.title("Simulate", anchor=False)
charts.preload_charts()
st.markdown(
    "How far can a graph be trusted at your sample size? Try the methods on data whose true graph is known."
)
send.show_open_data()
design.show_presets()
with st.expander("Change the design"):
    design.show_details()

analysis, settings = state.analysis(), design.settings()
is_mine = settings.design == "mine"
if is_mine:
    state.need_data()
key = (
    settings,
    is_mine and (analysis.graph_key(analysis.study.main), analysis.study.exposure, analysis.study.outcome),
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.number_input(
        "Trials",
        1,
        MOST_TRIALS,
        step=10,
        width=140,
        help="Simulated data sets at each size.",
        **design.bind("trials"),
    )
    started = jobs.started("simulation", key)
    started = (
        st.button("Run the simulation", type="primary", disabled=started, key="simulation-run") or started
    )
    if not jobs.finished("simulation", key):
        st.caption(time_text(settings))
if started:
    compute = partial(Results.of, settings, analysis if is_mine else None)
    results = jobs.background(
        "simulation", key, compute, "Simulating", keep=6, lasting=True, limit_depth=None
    )
    if results is not None:
        show_results(results)
