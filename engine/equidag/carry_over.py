"""What remains of a study when its data change."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.data.guess import MOST_AT_START, Guess, guess_columns, starting_preparation
from equidag.data.recipe import Preparation, Source, Variable
from equidag.effects.design import Design
from equidag.errors import quoted
from equidag.study import Study


def guesses_of(analysis: Analysis) -> dict[str, Guess]:
    data = analysis.data
    return {} if data is None else analysis.memo.get("guesses", None, lambda: guess_columns(data))


def carried_over(before: Analysis, data: pd.DataFrame | Covariance, source: Source) -> tuple[Study, str]:
    """The study for new data, and a sentence on what was kept.

    Choices are kept only if the new data have most of the variables in use, and never those of an example:
    a column of the same name in an unrelated file may be coded quite differently.
    """
    old, guesses = before.study, guess_columns(data)
    used = [variable.name for variable in old.preparation.variables]
    lost = [name for name in used if name not in guesses]
    if not old.source.files or 2 * len(lost) >= len(used):
        drawing = old.drawing if before.data is None or not used else None  # one drawn ahead of the data
        return Study(source=source, preparation=starting_preparation(guesses), drawing=drawing), ""

    is_matrix = isinstance(data, Covariance)
    preparation = _preparation(old.preparation, guesses_of(before), guesses, is_matrix)
    study = replace(
        old,
        source=source,
        preparation=preparation,
        exposure=old.exposure if old.exposure in guesses else None,
        outcome=old.outcome if old.outcome in guesses else None,
        knowledge=old.knowledge.restricted_to(guesses),
        design=Design() if is_matrix else _design(old.design, guesses),
        settings=replace(old.settings, measure="correlation") if is_matrix else old.settings,
        positions=tuple(position for position in old.positions if position[0] in guesses),
        network=Study().network,
    )
    if source.files != old.source.files:  # other rows did not come from the simulated graph
        study = without_graph(study, "truth")
    lost += [rule.column for rule in old.preparation.filters if rule not in preparation.filters]
    lost += [name for name in old.design.columns if name not in study.design.columns]
    gone = f", except those about {quoted(dict.fromkeys(lost))}, which the new data lack" if lost else ""
    known = guesses_of(before).keys() | preparation.settings.keys()
    off = [name for name, guess in guesses.items() if name not in known and not guess.unfit]
    new = f" New, and still switched off: {quoted(off, 4)}." if off else ""
    return study, f"Your earlier choices were kept{gone}.{new}"


def without_graph(study: Study, kind: Literal["drawn", "truth"]) -> Study:
    """The study without its drawn or true graph. A method that showed it gives way to a search."""
    fresh = Study()
    changes: dict[str, Any] = {"drawing" if kind == "drawn" else "truth": None}
    for side in ("main", "other"):
        if (method := getattr(study, side)).kind == kind:
            changes[side] = replace(method, kind=getattr(fresh, side).kind)
    return replace(study, **changes)


def _design(old: Design, columns: Collection[str]) -> Design:
    roles = "time", "group", "cluster", "strata", "weights", "mediator"
    lost: dict[str, Any] = {role: None for role in roles if getattr(old, role) not in columns}
    if old.model == "survival" and "time" in lost:
        lost["model"] = "auto"
    own_set = old.own_set and tuple(name for name in old.own_set if name in columns)
    return replace(old, own_set=own_set, **lost)


def _preparation(
    old: Preparation, earlier: Mapping[str, Guess], guesses: Mapping[str, Guess], is_matrix: bool
) -> Preparation:
    def kept(variable: Variable) -> Variable:
        """What the user set stays, and what was only guessed is guessed afresh."""
        new = guesses[variable.name].variable
        if is_matrix:
            return replace(new, label=variable.label)
        guessed = earlier[variable.name].variable if variable.name in earlier else new
        chosen = {name: value for name, value in vars(variable).items() if value != getattr(guessed, name)}
        if variable.transform != "none":
            chosen["kind"] = variable.kind
        return replace(new, **chosen)

    preparation = Preparation(
        tuple(kept(variable) for variable in old.variables if variable.name in guesses),
        tuple(rule for rule in old.filters if rule.column in guesses and not is_matrix),
        tuple(kept(variable) for variable in old.unused if variable.name in guesses),
    )
    added = [guess.variable for name, guess in guesses.items() if name not in earlier and not guess.unfit]
    # New columns join the search only while the user has not begun to choose.
    used = [{variable.name for variable in each.variables} for each in (old, starting_preparation(earlier))]
    is_open = used[0] == used[1] and len(old.variables) + len(added) <= MOST_AT_START
    return preparation.switched_on(added) if is_open else preparation
