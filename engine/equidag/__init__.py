"""Equidag: cautious causal discovery and effect estimation. See docs/api.md.

Public names are imported on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Graph": "graph.graph",
    "Knowledge": "knowledge",
    "Covariance": "data.covariance",
    "read_table": "data.read",
    "Oracle": "independence.oracle",
    "measure_of": "independence.choose",
    "discover": "search.discover",
    "Discovery": "search.discovery",
    "sweep": "tuning.sweep",
    "select_delta": "tuning.select_delta",
    "stability": "tuning.stability",
    "evidence": "tuning.evidence",
    "Design": "effects.design",
    "possible_effects": "effects.ida",
    "adjustment_sets": "effects.adjustment",
    "roles": "effects.roles",
    "open_study": "saved_study",
    "rows_for": "answer.rows",
    "cluster": "parallel",
    "Simulation": "simulate.settings",
    "run_simulation": "simulate.trials",
    "check_dag": "drawn.check",
    "read_dagitty": "drawn.sources",
    "graph_text": "output.graph_formats",
    "load_example": "examples",
    "save_figure": "output.figure",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'equidag' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"equidag.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
