"""A script that reproduces a report's numbers through the public API. Users' text enters only by `repr`."""

from collections.abc import Mapping
from dataclasses import asdict
from pprint import pformat
from textwrap import indent
from typing import Any

import numpy as np

from equidag.analysis import Analysis
from equidag.report.methods import methods_of

_OPENING = '''\
"""Reproduces the report's graphs and estimates. Keep it beside study.toml, and run

    python reproduce.py [DATA_FILE ...]
"""

import sys
from pathlib import Path

import equidag as ed

# The study says how the files are read, filtered and transformed, and which outcome model is fitted.
analysis = ed.open_study(Path(__file__).with_name("study.toml"), data=sys.argv[1:])
table = analysis.prepared.searched
'''


def script_text(analysis: Analysis, resample: bool) -> str:
    known = {name: value for name, value in asdict(analysis.knowledge).items() if value}
    parts = [_OPENING, f"knowledge = ed.Knowledge(\n{_arguments(known)})\n"]
    for name, method in zip(("main", "other"), methods_of(analysis), strict=False):
        if method.kind in ("drawn", "truth"):
            lines = [f"{name} = analysis.found(analysis.study.{name})"]
        else:
            options = analysis.search_options(method) | analysis.measure_options
            given = {key: value for key, value in options.items() if key != "knowledge" and value is not None}
            lines = [f"{name} = ed.discover(\n    table,\n    knowledge=knowledge,\n{_arguments(given)})"]
        lines.append(f'print({analysis.method_name(method)!r}, *{name}.graph.edges(), sep="\\n")')
        if analysis.has_question:
            lines.append(f"{name}_effects = ed.rows_for(analysis, {name})")
            lines.append(f"print({name}_effects.to_string())")
        parts.append("\n".join([*lines, ""]))
    if resample:
        lines = ["stability = analysis.stability(analysis.study.main)", "print(stability.edges.to_string())"]
        lines += [
            'print("With the choice of graph:", stability.low, "to", stability.high)'
        ] * analysis.has_question
        parts.append("\n".join([*lines, ""]))
    return "\n".join(parts)


def _arguments(values: Mapping[str, Any]) -> str:
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}
    return "".join(indent(f"{name}={pformat(value, width=90)},\n", "    ") for name, value in plain.items())
