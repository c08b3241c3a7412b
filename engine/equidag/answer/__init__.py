"""A study's answer, as the numbers, tables and sentences that the app and the report show."""

from equidag.answer.model_text import model_sentence
from equidag.answer.rows import effect_rows, estimator_of, fit_sets, knowledge_rows, rows_for
from equidag.answer.summary import headline
from equidag.answer.units import Units, units_of

__all__ = [
    "Units",
    "effect_rows",
    "estimator_of",
    "fit_sets",
    "headline",
    "knowledge_rows",
    "model_sentence",
    "rows_for",
    "units_of",
]
