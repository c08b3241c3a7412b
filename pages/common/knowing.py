"""Changing the question or the knowledge, from any page."""

from dataclasses import replace
from typing import Any

from equidag.errors import InputError
from pages.common import state
from pages.common.text import in_labels


def change_knowledge(**changes: Any) -> None:
    """Change the question or the knowledge, unless they would then contradict themselves."""
    current = state.analysis()
    study, labels = current.study, current.labels
    question = {role: changes.pop(role, getattr(study, role)) for role in ("exposure", "outcome")}
    try:
        study = replace(study, knowledge=replace(study.knowledge, **changes), **question)
        _ = current.with_study(study).knowledge
    except InputError as refusal:
        raise InputError(in_labels(str(refusal), labels)) from refusal
    if study.outcome != current.study.outcome:  # the model and follow-up time belonged to the old outcome
        study = replace(study, design=replace(study.design, model="auto", time=None))
    if study.exposure != current.study.exposure:  # and these to the old exposure
        study = replace(
            study, design=replace(study.design, per=1.0, level=None, reference=None, mediator=None)
        )
    state.update(knowledge=study.knowledge, design=study.design, **question)


def try_change(**changes: Any) -> None:
    """For a button."""
    with state.refusals_later():
        change_knowledge(**changes)


def require(cause: str, effect: str) -> None:
    try_change(required=(*state.analysis().study.knowledge.required, (cause, effect)))
