"""What do I know already?"""

from contextlib import suppress
from itertools import combinations

import streamlit as st

from equidag.analysis import Analysis
from equidag.errors import InputError, quoted
from equidag.graph.graph import ARROW, TAIL, Graph
from equidag.knowledge import Knowledge
from pages.common import state
from pages.common.charts import preload_charts
from pages.common.graph_view import show_graph
from pages.common.knowing import change_knowledge, try_change
from pages.common.question_boxes import choose_question
from pages.common.text import md
from pages.common.tier_board import show_board

MOST_DRAWN = 40  # variables in the picture
MOST_WITH_EVERY_EDGE = 16


def summary(analysis: Analysis) -> str:
    labels, exposure, outcome = analysis.labels, analysis.study.exposure, analysis.study.outcome
    if exposure not in labels or outcome not in labels:
        return "Choose an exposure and an outcome, then say what came before what."
    known = analysis.knowledge
    others = [name for name in labels if name not in (exposure, outcome)]
    earlier = [name for name in others if known.is_earlier(name, exposure)]
    later = [name for name in others if known.is_earlier(exposure, name)]
    open_ = [labels[name] for name in others if name not in earlier and name not in later]
    text = f"You ask how **{md(labels[exposure])}** affects **{md(labels[outcome])}**."
    if earlier or later:
        counts = f"{len(earlier) or 'none'} before the exposure and {len(later) or 'none'} after it"
        text += f" Of the other variables you place {counts}."
    if open_:
        text += (
            f" You have not said whether {md(quoted(open_, 4))} came before the exposure or after. Only the "
            "data can then tell a confounder from a mediator, and that is weak evidence."
        )
    return text


def show_tiers(analysis: Analysis) -> None:
    study, labels = analysis.study, analysis.labels
    st.subheader("What came before what", anchor=False)
    st.caption(
        "A **tier** holds variables of about the same time. No arrow may run back from a later tier to an "
        "earlier one. Drag a variable, or click several and then their place. By keyboard, ← and → move one, "
        "with Shift to a new tier, and Delete takes it out."
    )
    show_board(analysis, change_knowledge)
    question = (study.exposure, study.outcome)
    if set(question) <= labels.keys() and not study.knowledge.restricted_to(labels).tiers:
        others = [name for name in labels if name not in (*question, *study.knowledge.baseline)]
        tiers = list(filter(None, [others, *([name] for name in question)]))
        st.button(
            "Start with every other variable before the exposure",
            on_click=try_change,
            kwargs={"tiers": tiers},
        )


def show_arrows(analysis: Analysis) -> None:
    labels, known = analysis.labels, analysis.study.knowledge
    st.subheader("Single arrows", anchor=False)
    st.caption(
        "A **required** arrow is assumed and never tested. A **forbidden** arrow rules out one direction: "
        "the edge may stay, pointing the other way. Forbid both to rule out the edge."
    )
    arrow = tuple(
        st.selectbox(end, labels, index=None, format_func=labels.__getitem__, placeholder="Choose a variable")
        for end in ("From", "To")
    )
    additions = {
        "Require": {"required": (*known.required, arrow)},
        "Forbid": {"forbidden": (*known.forbidden, arrow)},
        "Forbid both ways": {"forbidden": (*known.forbidden, arrow, arrow[::-1])},
    }
    with st.container(horizontal=True):
        for label, changes in additions.items():
            st.button(label, on_click=try_change, kwargs=changes, disabled=None in arrow or len({*arrow}) < 2)
    for kind, sign in (("required", " → "), ("forbidden", " ↛ ")):
        arrows = getattr(known, kind)
        with st.container(gap="xsmall", key=f"{kind}-arrows"):
            st.markdown(f"**{kind.title()}**" if arrows else "")
            for number, arrow in enumerate(arrows):
                st.button(
                    md(sign.join(labels.get(name, name) for name in arrow)) + " ✕",
                    key=f"remove-{kind}-{number}",
                    help="Remove this arrow",
                    on_click=try_change,
                    kwargs={kind: [other for other in arrows if other != arrow]},
                )


def still_possible(names: list[str], known: Knowledge) -> list[tuple[str, str, str]]:
    marks = {(True, True): "---", (True, False): "-->", (False, True): "<--"}
    pairs = ((a, b, (known.allows(a, b), known.allows(b, a))) for a, b in combinations(names, 2))
    return [(a, marks[ways], b) for a, b, ways in pairs if any(ways)]


def show_picture(analysis: Analysis) -> None:
    labels, known, study = analysis.labels, analysis.knowledge, analysis.study
    searched = [name for name in labels if name not in known.baseline]
    st.subheader("What your knowledge allows", anchor=False)
    if not 0 < len(searched) <= MOST_DRAWN:
        st.caption(f"The picture is drawn for up to {MOST_DRAWN} variables outside the baseline.")
        return
    possible = still_possible(searched, known)
    directed = sum(mark != "---" for _, mark, _ in possible)
    every = len(searched) <= MOST_WITH_EVERY_EDGE and state.extras().get("knowledge-every-edge", False)
    focus = {study.exposure, study.outcome}
    edges = [
        (a, mark, b)
        for a, mark, b in possible
        if every or {a, b} & focus or {(a, b), (b, a)} & {*known.required, *known.forbidden}
    ]
    if not edges and not known.tiers:
        st.caption("A picture appears here once you choose a question or place variables in tiers.")
        return
    show_graph(
        Graph(list(labels), edges),
        key="knowledge-picture",
        labels=labels,
        knowledge=known,
        exposure=study.exposure if study.exposure in searched else None,
        outcome=study.outcome if study.outcome in searched else None,
        roles=False,
        meanings={(TAIL, ARROW): "possible direct effect", (TAIL, TAIL): "possible in either direction"},
        height=460,
    )
    st.caption(
        f"Before any look at the data, {len(possible)} edges are possible, and your knowledge gives the "
        f"direction of {directed or 'none'}. The search will drop some and try to direct the rest."
        + ("" if every else " Drawn here: those at the exposure, the outcome and your single arrows.")
    )
    if len(searched) <= MOST_WITH_EVERY_EDGE:
        st.toggle("Draw every possible edge", **state.remember("knowledge-every-edge", False))


st.title("Knowledge", anchor=False)
preload_charts()
analysis = state.need_data()
with st.container(), state.refusals():
    st.markdown(summary(analysis))
choose_question(
    analysis.labels,
    (analysis.study.exposure, analysis.study.outcome),
    lambda role, name: change_knowledge(**{role: name}),
)
show_tiers(analysis)
left, right = st.columns([5, 3], gap="large")
with right:
    show_arrows(analysis)
with left, suppress(InputError):  # already named at the top
    show_picture(analysis)
st.page_link("pages/explore.py", label="Next: explore the graph →")
