"""Which of two levels is the event, or the exposed one."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from equidag.data.columns import as_categories, level_names
from equidag.data.prepare import recorded
from equidag.data.recipe import Level, Preparation

if TYPE_CHECKING:
    from equidag.analysis import Analysis


def with_last_level(analysis: Analysis, name: str, last: str) -> Preparation:
    """The preparation with a variable's level moved to the end, which is the 1 of a binary variable."""
    assert isinstance(analysis.data, pd.DataFrame)
    preparation = analysis.study.preparation
    variable = preparation.settings[name]
    values = as_categories(recorded(analysis.data, variable), variable).cat.categories
    levels = {value: Level(value) for value in values} | {level.value: level for level in variable.levels}
    ordered = sorted(levels.values(), key=lambda level: level_names(variable, [level.value]) == [last])
    return preparation.edited(replace(variable, levels=tuple(ordered)))
