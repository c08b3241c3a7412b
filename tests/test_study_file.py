import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equidag as ed
from equidag.data.recipe import DataFile, Filter, Level, Preparation, Reading, Source, Variable
from equidag.effects.design import Design
from equidag.errors import InputError
from equidag.examples import EXAMPLES, load_example
from equidag.knowledge import Knowledge
from equidag.networks.settings import NetworkSettings
from equidag.study import Drawing, Method, Settings, Study
from equidag.study_file import Saved, fingerprint, match_files, read_study, study_text, with_other_files

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
AWKWARD = ["BMI (kg/m²)", "=1+1", "<b>x</b>", "$a$", 'say "no"\n', "[saved]", "false", "\\"]
SMALL = Study(
    source=Source((DataFile("a.csv", fingerprint(b"a")), DataFile("b.csv", fingerprint(b"b")))),
    preparation=Preparation((Variable("x"), Variable("y"))),
    exposure="x",
    knowledge=Knowledge([["x"], ["y"]], required=[("x", "y")]),
    explored=(Method("pc", 0.2),),
    drawing=Drawing(("x", "y"), (("x", "-->", "y"),)),
)
TEXT = study_text(SMALL)


@st.composite
def studies(draw):
    names = draw(
        st.lists(st.sampled_from(AWKWARD) | st.text(max_size=6), min_size=3, max_size=5, unique=True)
    )
    name, share = st.sampled_from(names), st.floats(1e-9, 0.99)
    method = st.builds(Method, st.sampled_from(["pc", "epc", "order"]), share, share, st.none() | share)
    level = st.builds(Level, name, name)
    variables = tuple(draw(st.builds(Variable, st.just(n), name, levels=st.tuples(level))) for n in names)
    coordinate = st.floats(allow_nan=False, allow_infinity=False)
    reading = st.builds(Reading, st.none() | name, header=st.none() | st.integers(0, 3))
    return Study(
        title=draw(st.text(max_size=9)),
        source=Source((draw(st.builds(DataFile, name, name, reading)),)),
        preparation=Preparation(variables, (Filter(names[0], "≥", (draw(name),)),)),
        exposure=draw(st.none() | name),
        knowledge=Knowledge([names[1:2], [], names[2:]], names[:1], [names[1:3]], [names[2:0:-1]]),
        design=draw(
            st.builds(Design, weights=st.none() | name, own_set=st.sampled_from([None, (), (*names,)]))
        ),
        network=draw(st.builds(NetworkSettings, log=st.none() | st.booleans())),
        settings=draw(
            st.builds(Settings, hidden_causes=st.booleans(), max_depth=st.none() | st.integers(0, 2))
        ),
        main=draw(method),
        explored=tuple(draw(st.lists(method, max_size=2))),
        drawing=draw(st.none() | st.just(Drawing(tuple(names), ((names[0], "-->", names[1]),)))),
        positions=tuple(draw(st.lists(st.tuples(name, coordinate, coordinate), max_size=2))),
    )


@seeded
@given(studies())
def test_a_study_comes_back_as_it_was(study):
    saved = Saved(study, {"view": "matrix", "every": True, "top": 3, "cut": 0.5}, ("../data",))
    again = read_study(study_text(saved).encode())
    assert again == saved and hash(again.study) == hash(study)


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_come_back_as_they_were(name):
    study = load_example(name)[1]
    assert read_study(study_text(study).encode()).study == study


def test_numpy_numbers_are_saved():
    study = replace(SMALL, main=Method(c=np.float64(1.7)), settings=Settings(max_depth=np.int64(2)))
    assert read_study(study_text(study).encode()).study == study


@settings(seeded, max_examples=300)
@given(st.data())
def test_any_edit_is_read_or_refused(data):
    values = list(re.finditer(r"(?<== ).*", TEXT))
    spot = data.draw(st.sampled_from(values))
    odd = [
        "[]",
        "[[]]",
        "[1]",
        '["x", "x"]',
        "{}",
        "{a = 1}",
        "-1",
        "nan",
        "true",
        '"x"',
        "1979-05-27",
        "1e999",
    ]
    edited = TEXT[: spot.start()] + data.draw(st.sampled_from(odd) | st.text(max_size=4)) + TEXT[spot.end() :]
    try:
        hash(read_study(edited.encode()).study)
    except InputError as refusal:
        assert "study.toml" in str(refusal)


def test_a_file_cut_short_is_never_read():
    for length in range(0, len(TEXT) - 1, 7):
        with pytest.raises(InputError):
            read_study(TEXT[:length].encode())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer Equidag"),
        ("format = 1", "", "not an Equidag study"),
        ("seed = 0", "", "damaged: it lacks “settings.seed”"),
        ("seed = 0", "seed = 0\nsead = 1", "“settings.sead” is not a setting"),
        ("seed = 0", 'seed = "0"', "damaged: at “settings.seed”"),
        ("alpha = 0.2", "alpha = 2.0", "damaged: α is 2.0"),
        ("forbidden = []", 'forbidden = [["x", "y"]]', "both required and forbidden"),
        ("[main]", "[main", "damaged: .* line"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        read_study(TEXT.replace(old, new).encode())


def test_data_files_are_known_by_content():
    found, absent = match_files(SMALL.source, {"renamed.csv": b"a", "b.csv": b"changed"})
    assert found == {"a.csv": b"a"} and [file.name for file in absent] == ["b.csv"]
    study, contents = with_other_files(SMALL, {"renamed.csv": b"a", "b.csv": b"changed"})
    assert contents == {"a.csv": b"a", "b.csv": b"changed"}
    assert study.source.files[1].sha256 == fingerprint(b"changed")


def test_a_study_of_format_1_keeps_its_meaning():
    """Never rewrite this file: a change that breaks it needs a new format, and an upgrade from this one."""
    analysis = ed.open_study(Path(__file__).parent / "studies" / "format-1.toml")
    study = analysis.study
    assert study.positions == (("age", 40.0, 25.5),) and study.drawing.latent == ("stress",)
    assert (analysis.colliders(study.main), analysis.colliders(study.other)) == ("conservative", "majority")
    for method, edges, effect in ((study.main, 37, 3.35), (study.other, 23, 3.20)):
        found = analysis.found(method)
        assert len(found.graph.pairs) == edges
        assert ed.rows_for(analysis, found)["estimate"].tolist() == pytest.approx([effect], abs=0.005)
