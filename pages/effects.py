"""What do I adjust for, and what is the effect?"""

import streamlit as st

from equidag.analysis import Analysis
from equidag.answer import effect_rows
from equidag.answer.advice import Advice, advice_for
from equidag.answer.model_text import cautions
from equidag.answer.rows import answer_key, has_answer
from equidag.answer.summary import graph_sentences, knowledge_sentence
from equidag.study import Method
from pages.common import graph_findings, jobs, method_controls, state
from pages.common.roles_view import show_advice, show_roles
from pages.common.text import md
from pages.effects_parts import adjustment, covariates, estimates, mediation, sensitivity
from pages.effects_parts.model import choose_model

TABS = ("Estimates", "Roles", "Confounder or mediator?", "Adjustment sets", "Mediation", "Sensitivity")


def answer(analysis: Analysis, method: Method) -> tuple[list[str], Advice, list[Method]]:
    """The sentences, the advice, and the methods that the forest plot can show."""
    sentences = [*graph_sentences(analysis, method), knowledge_sentence(analysis, method)]
    advice, methods = advice_for(analysis, method), [method]
    advice.sentences()
    if has_answer(analysis, analysis.study.other):
        methods.append(analysis.study.other)
    return sentences, advice, methods


st.title("Effects", anchor=False)
analysis = state.need_question()
if not graph_findings.can_draw(analysis):
    st.stop()
lead = st.container(key="answer")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    method = method_controls.choose_method(analysis, "main", "Graph from", given=True)
    choose_model(analysis)
    method_controls.choose_hidden_causes(analysis)
    method_controls.choose_settings(analysis, ("main",))
if not method_controls.may_start(analysis):
    st.stop()
with lead:
    key = answer_key(analysis, method), answer_key(analysis, analysis.study.other)
    result = None
    with state.refusals():
        result = jobs.background("effects", key, lambda: answer(analysis, method), "Estimating the effect")
    if result is None:
        st.stop()
    sentences, advice, methods = result
    first, *details, alone = map(md, sentences)
    if not effect_rows(analysis, method)["identified"].all():
        details.append("Under **Sensitivity**, the E-value says how strong a hidden cause would have to be.")
    st.markdown(f"**{first}** {' '.join(details)}\n\n{alone}")
    if not advice.is_given and advice.covariates and not (advice.earlier or advice.later):
        st.warning(
            "No variable is known to come before or after the exposure, so the search can mistake a "
            "confounder for a mediator. Say what came before what on the **Knowledge** page."
        )
    for caution in cautions(analysis):
        st.warning(md(caution))
    show_advice(advice)
    if disputes := advice.disputes():
        st.caption(md(disputes))

remembered = state.remember("effects-tab", TABS[0])
tabs = dict(zip(TABS, st.tabs(TABS, **remembered), strict=True))
for title, tab in tabs.items():
    with tab, state.refusals():
        if not tab.open:
            continue
        if title == "Estimates":
            estimates.show_estimates(analysis, methods)
        elif title == "Roles":
            show_roles(advice, "roles")
            graph_findings.show_accidents(analysis, [method])
        elif title == "Confounder or mediator?":
            covariates.show_undecided(analysis, method, advice)
        elif title == "Adjustment sets":
            adjustment.show_adjustment(analysis, method, advice)
        elif title == "Mediation":
            mediation.show_mediation(analysis, method)
        else:
            sensitivity.show_sensitivity(analysis, method)
st.page_link("pages/report.py", label="Next: figures, tables and the methods text →")
