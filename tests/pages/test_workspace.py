import threading
from dataclasses import replace

import pytest

from equidag import progress
from equidag.examples import load_example
from equidag.job import Job
from equidag.knowledge import Knowledge
from equidag.study import Method, Settings
from pages.common.workspace import Workspace


@pytest.fixture
def space():
    space = Workspace()
    space.load(*load_example("nhefs_weight"))
    yield space
    Job.cancel_all()


def endless():
    while not threading.Event().wait(0.005):
        progress.report()


def test_undo_takes_back_a_choice_but_not_the_record_of_it(space):
    start = space.analysis.study
    space.update(main=Method("pc", 0.3), settings=Settings(hidden_causes=True))
    space.undo()
    study = space.analysis.study
    assert replace(study, explored=(), explored_settings=()) == start
    assert Method("pc", 0.3) in study.explored and Settings(hidden_causes=True) in study.explored_settings
    space.redo()
    assert space.analysis.study.main == Method("pc", 0.3)


def test_a_change_cancels_just_the_jobs_that_it_outdates(space):
    analysis = space.analysis
    search = space.job("search", (analysis.graph_key(Method()), 1), Job(endless), 3)
    checks = space.job("checks", analysis.rows_key, Job(endless), 3)
    space.update(positions=(("age", 1.0, 2.0),))
    assert not search.cancelled
    space.update(knowledge=Knowledge())
    assert search.done.wait(30) and search.cancelled and not checks.cancelled


def test_a_new_key_cancels_the_running_job_and_results_are_remembered(space):
    done = space.job("kind", 1, Job(lambda: "first"), 3)
    done.join()
    running = space.job("kind", 2, Job(endless), 3)
    assert space.job("kind", 1, Job(lambda: "again"), 3).result == "first" and running.cancelled


def test_new_rows_drop_all_but_lasting_results(space):
    space.lasting.add("simulation")
    for kind in ("simulation", "search"):
        space.job(kind, 0, Job(lambda: 1), 3).join()
    space.load(*load_example("nhefs_death"))
    assert list(space.jobs) == ["simulation"]
