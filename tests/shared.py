"""The reference answers in `tests/reference`, and the real data kept beside the checkout."""

import json
from pathlib import Path

import pytest

import equidag as ed
from equidag.data.guess import guess_columns, starting_preparation

REFERENCE = Path(__file__).parent / "reference"
DATA = Path(__file__).parents[2] / "shared" / "data"


def cases(name):
    """The cases of a reference file, as pytest parameters."""
    lines = (REFERENCE / f"{name}.jsonl").read_text().splitlines()
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]


def real(key):
    return json.loads((REFERENCE / "real.json").read_text())[key]


def data_file(relative):
    if not (DATA / relative).exists():
        pytest.skip(f"{relative} may not be redistributed, and is not in ../shared/data")
    return DATA / relative


def default_preparation(table):
    return starting_preparation(guess_columns(table))


def graph_from(names, written):
    """A graph from the reference files' form, or from a list of arrows."""
    if isinstance(written, list):
        written = {"directed": written, "undirected": []}
    arrows = [(a, "-->", b) for a, b in written["directed"]]
    return ed.Graph(names, arrows + [(a, "---", b) for a, b in written["undirected"]])
