"""Is my file read correctly?"""

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.carry_over import guesses_of
from equidag.data.checks import check
from equidag.data.codebook import codebook
from equidag.data.findings import Finding
from equidag.errors import quoted
from equidag.examples import CREDITS
from equidag.networks.settings import penpc_advice
from equidag.paths import ASSETS
from pages.common import jobs, saved_study, state
from pages.common.charts import preload_charts
from pages.common.text import md
from pages.data_parts import opening, rows, summaries
from pages.data_parts.findings import show_findings
from pages.data_parts.variables import show_variables

MOST_NOTES = 4


def show_welcome() -> None:
    st.markdown(
        "**Find out what to adjust for, and how much your estimate depends on it.** Equidag learns a causal "
        "graph from your study's data and from what you know, and gives the effect under every adjustment "
        "that the graph allows. Start with a file, or with an example."
    )
    opening.show_draft()
    own, examples = st.columns(2, gap="large")
    with own:
        st.subheader("Your data")
        opening.show_uploader("One row for each person, one column for each variable")
        st.caption(
            f"{opening.FORMATS}; or a correlation matrix. Several files are joined on their ID, or stacked. "
            "The data stay on the computer that runs Equidag."
        )
        saved_study.show_opener()
    with examples:
        st.subheader("Examples")
        opening.show_examples(compact=False)


def show_answer(analysis: Analysis, findings: list[Finding] | None) -> None:
    data, study = analysis.data, analysis.study
    assert data is not None
    guesses, used = guesses_of(analysis), len(study.preparation.variables)
    count = len(data) if isinstance(data, pd.DataFrame) else data.n
    name = quoted((file.name for file in study.source.files), 3) or (study.source.example or "").upper()
    faults = sum(finding.weight == "stop" for finding in findings or ())
    doubts = sum(finding.weight == "warning" for finding in findings or ())
    ready = used > 1 and findings is not None and not faults
    usable = sum(not guess.unfit for guess in guesses.values())
    said = f"{name or 'These data'}: {count:,} rows and {len(guesses):,} columns."
    if used < 2:
        verdict = "Switch on the exposure, the outcome and the variables that may affect them."
        verdict = (
            f"That is too many to search unseen. {verdict}"
            if usable > 2 and not study.preparation.unused
            else verdict
        )
    elif faults:
        verdict = f"{faults} {'problem stops' if faults == 1 else 'problems stop'} the search."
    elif ready:
        verdict = f"{used:,} variables in {analysis.prepared.flow[-1].rows:,} rows are ready to search"
        verdict += f", with {doubts} {'thing' if doubts == 1 else 'things'} to check." if doubts else "."
    else:
        verdict = ""
    st.markdown(f"{md(said)} **{verdict}**" if verdict else md(said))

    notes = [CREDITS.get(study.source.example or "", "")]
    source, kept = state.extras().get("kept", (None, ""))
    notes += [kept] * (source == study.source)
    if isinstance(data, pd.DataFrame):
        read = codebook(data)["notes"]
        notes += read[:MOST_NOTES] + ["More is on the File tab."] * (
            len(read) > MOST_NOTES or "sheets" in codebook(data)
        )
    st.caption(md(" ".join(filter(None, notes))))
    if advice := penpc_advice(count, used or usable):
        st.info(advice)
        st.page_link("pages/networks.py", label="Go to the Networks page →")
    has_question = analysis.has_question
    steps = {"compare": "Compare PC and e-PC →"} if has_question else {}
    steps["knowledge"] = (
        "See the question and time order" if has_question else "Next: the question and time order →"
    )
    with st.container(horizontal=True, key="next"):
        for page, label in steps.items():
            st.page_link(f"pages/{page}.py", label=label, disabled=used < 2 or bool(faults))


def show_study(analysis: Analysis) -> None:
    data, preparation = analysis.data, analysis.study.preparation
    assert data is not None
    # Each part keeps its place as the others grow and shrink, so that no open widget is redrawn.
    draft, answer, checks = st.container(), st.container(gap="xsmall"), st.container(gap="xsmall")
    with draft:
        opening.show_draft()
    findings = None
    with checks, state.refusals():
        findings = jobs.background(
            "checks",
            analysis.rows_key,
            lambda: check(data, preparation, guesses_of(analysis)),
            "Checking the data",
        )
        show_findings(findings or ())
    with answer, state.refusals():
        show_answer(analysis, findings)

    tabs = {"Variables": lambda: show_variables(analysis)}
    if isinstance(data, pd.DataFrame):
        tabs |= {
            "Rows": lambda: rows.show_rows(analysis, data),
            "Missing values": lambda: rows.show_missing(analysis),
            "Distributions": lambda: summaries.show_distribution(analysis),
            "Table 1": lambda: summaries.show_table_one(analysis, data),
        }
    tabs["File"] = lambda: summaries.show_file(analysis)
    for tab, show in zip(st.tabs(list(tabs), key="data-tab", on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab, state.refusals():
                show()


st.html(ASSETS / "data.css")
st.title("Data")
preload_charts()
if state.analysis().data is None:
    show_welcome()
else:
    main, side = st.columns([7, 2], gap="medium")
    with main:
        show_study(state.analysis())
    with side, st.container(gap="xsmall", key="other-data"):
        opening.show_uploader("Open other data")
        opening.show_way_back()
        saved_study.show_opener()
        st.caption("Examples")
        opening.show_examples(compact=True)
