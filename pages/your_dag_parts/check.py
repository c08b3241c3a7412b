"""The drawing against the data: names that do not match, and the tests of its missing edges."""

from functools import partial

import streamlit as st

from equidag.analysis import Analysis
from equidag.drawn import edit
from equidag.drawn.check import CONTRADICTED, DagCheck, check_drawing, check_key
from equidag.drawn.sources import matches, unknown_names
from equidag.errors import quoted
from equidag.output.dag_check import check_chart, check_table
from equidag.study import Drawing
from pages.common import jobs, state
from pages.common.charts import show_chart
from pages.common.text import md
from pages.your_dag_parts.editor import change, labels_of

MOST_LISTED = 6


def show_unknown_names(analysis: Analysis, drawing: Drawing) -> None:
    if not (unknown := unknown_names(drawing, analysis)):
        return
    st.warning(
        md(
            f"{quoted(unknown)} {'is' if len(unknown) == 1 else 'are'} not among the variables in use. "
            "Such a name counts as unmeasured: say what it stands for, or use its column on the Data page."
        )
    )
    if found := matches(drawing, analysis):
        st.button(
            md(f"Match {quoted(found, 4)} by name"),
            key="dag-match",
            on_click=change,
            args=(edit.renamed, found),
        )
    free = {name: label for name, label in analysis.labels.items() if name not in drawing.names}
    options = {"": "Not measured"} | free
    with st.container(horizontal=True):
        for number, name in enumerate(unknown[: 2 * MOST_LISTED]):
            st.selectbox(
                md(f"“{name}” is"),
                options,
                index=None,
                format_func=options.__getitem__,
                placeholder="Choose a variable",
                width=260,
                **state.bind(f"dag-unknown-{number}", None, partial(_identify, name)),
            )


def _identify(name: str, column: str) -> None:
    if column:
        change(edit.renamed, {name: column})
    else:
        change(edit.with_latent, name, True)


def show_check(analysis: Analysis, drawing: Drawing) -> DagCheck | None:
    study, labels = analysis.study, analysis.labels
    st.markdown(
        "Every arrow that you left out is a claim: once the right variables are adjusted for, the two are "
        "unrelated. Each claim is tested here. The arrows that you drew, and their directions, are not."
    )
    with st.container(horizontal=True):
        st.number_input(
            "Negligible below δ",
            0.001,
            0.99,
            step=0.01,
            format="%g",
            width=180,
            help="The largest association that would not matter to you. Choose it before you look.",
            **state.bind(
                "check-delta", study.check_delta, lambda new: state.update(check_delta=round(new, 6))
            ),
        )
        st.number_input(
            "Error rate α, over all tests",
            0.001,
            0.5,
            step=0.01,
            format="%g",
            width=220,
            help="If your DAG is right, this is at most the chance that any missing edge is contradicted.",
            **state.bind(
                "check-alpha", study.check_alpha, lambda new: state.update(check_alpha=round(new, 6))
            ),
        )
    check = jobs.background("dag-check", check_key(analysis), partial(check_drawing, analysis), "Checking")
    if check is None:
        return None
    if len(check.tests):
        show_chart(check_chart(check, labels), "dag-check")
        _show_repairs(analysis, drawing, check)
        with st.expander("Every test, with what it adjusts for"):
            st.dataframe(check_table(check, labels), hide_index=True)
    if check.undecided:
        count = len(check.undecided)
        st.markdown(
            f"**{count:,} more missing edge{'s' * (count > 1)} can be tested** once these have a direction:"
        )
        _show_choices(
            analysis, drawing, [(a, b) for a, symbol, b in drawing.edges if symbol == "---"], "direct"
        )
    if check.no_claim:
        pairs = quoted(f"{labels[a]} – {labels[b]}" for a, b in check.no_claim)
        st.caption(md(f"Not tested, since your DAG links them through unmeasured variables: {pairs}."))
    if left_out := [
        label for name, label in labels.items() if name not in (*drawing.names, *check.measure.baseline)
    ]:
        st.caption(md(f"Not tested, since the drawing leaves them out: {quoted(left_out)}."))
    return check


def _show_repairs(analysis: Analysis, drawing: Drawing, check: DagCheck) -> None:
    wrong = check.tests[check.tests["verdict"] == CONTRADICTED]
    if wrong.empty:
        return
    st.markdown(
        "**Where to look first.** A contradiction can mean a missing arrow, an unmeasured common cause, a "
        "wrong arrow nearby or a curved relation. The data cannot say which. One repair can clear several, "
        "and a DAG repaired to fit should be reported as such."
    )
    _show_choices(analysis, drawing, list(zip(wrong["a"], wrong["b"], strict=True)), "repair")


def _show_choices(analysis: Analysis, drawing: Drawing, pairs: list[tuple[str, str]], key: str) -> None:
    """For each pair, an arrow either way, and a common cause where there is no edge."""
    labels, known = labels_of(analysis, drawing), analysis.study.knowledge
    with st.container(gap="xsmall"):
        for number, (a, b) in enumerate(pairs[:MOST_LISTED]):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{md(labels[a])}** and **{md(labels[b])}**", width=560)
                for way, (cause, effect) in enumerate(((a, b), (b, a))):
                    allowed = known.allows(cause, effect)
                    arrow = md(f"{labels[cause]} → {labels[effect]}")
                    st.button(
                        ("Draw first → second", "Draw first ← second")[way],
                        key=f"dag-{key}-{number}-{way}",
                        help=arrow if allowed else f"The Knowledge page rules out {arrow}.",
                        disabled=not allowed,
                        on_click=change,
                        args=(edit.with_arrow, cause, effect, labels),
                    )
                if not edit.edge_between(drawing, a, b):
                    st.button(
                        "Add a common cause",
                        key=f"dag-{key}-{number}-cause",
                        on_click=change,
                        args=(edit.with_common_cause, a, b, analysis.labels),
                    )
