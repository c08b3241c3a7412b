"""Everything that the server holds for one browser. Pages reach it through `state` and `jobs`."""

import ctypes
import gc
import sys
import threading
from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from typing import Any
from weakref import WeakSet

import pandas as pd

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.errors import InputError
from equidag.job import Job
from equidag.study import Study
from equidag.study_file import Saved

UNDO_STEPS = 100


class Workspace:
    def __init__(self, waiting: Saved | None = None) -> None:
        self.analysis = Analysis(Study())
        self.waiting = waiting  # a study whose data file must be opened before it can go on
        self.extras: dict[str, Any] = {}
        self.remembered: set[str] = set()  # those of the extras that are choices on a page
        self.past: deque[Study] = deque(maxlen=UNDO_STEPS)
        self.future: list[Study] = []
        self.jobs: dict[str, dict[Hashable, Job]] = {}  # by kind and key, the latest last
        self.lasting: set[str] = set()  # kinds of job that do not depend on the rows
        self.to_repeat: WeakSet[Job] = WeakSet()  # each is replaced when it is next asked for
        self.lock = threading.RLock()

    def load(self, data: pd.DataFrame | Covariance | None, study: Study) -> None:
        with self.lock:
            for kind in self.jobs.keys() - self.lasting:
                for job in self.jobs.pop(kind).values():
                    job.cancel()
            old = self.analysis.study
            self.analysis = Analysis(study, data)
            if old.source == study.source and old != study:
                self.past.append(old)
            elif old.source != study.source:
                self.past.clear()
                if old.source.files:  # Undo does not reach past a change of data; the Data page does
                    self.extras["earlier study"] = old, self.extras.get("files", {})
            self.future.clear()

    def saved(self) -> Saved:
        chosen = {key: self.extras.get(key) for key in sorted(self.remembered)}
        plain = {key: value for key, value in chosen.items() if isinstance(value, bool | int | float | str)}
        return Saved(self.analysis.study, plain)

    def update(self, **fields: Any) -> None:
        with self.lock:
            before = self.analysis.study
            study = replace(before, **fields)
            if study != before:
                self.past.append(before)
                self.future.clear()
                self._adopt(study)

    def undo(self) -> None:
        with self.lock:
            if self.past:
                self.future.append(self.analysis.study)
                self._adopt(self.past.pop())

    def redo(self) -> None:
        with self.lock:
            if self.future:
                self.past.append(self.analysis.study)
                self._adopt(self.future.pop())

    def _adopt(self, study: Study) -> None:
        # What was tried stays on the record, even when it is undone.
        before, old = self.analysis, self.analysis.study
        methods = (*old.explored, *study.explored)
        if (old.main, old.other) != (study.main, study.other):
            methods += (old.main, old.other, study.main, study.other)
        settings = (
            *old.explored_settings,
            *[old.settings] * (old.settings != study.settings),
        )
        self.analysis = before.with_study(
            replace(
                study,
                explored=tuple(dict.fromkeys(methods)),
                explored_settings=tuple(dict.fromkeys(settings)),
            )
        )
        outdated = _keys(before) - _keys(self.analysis)
        for jobs in self.jobs.values():
            for key, job in list(jobs.items()):
                if not job.done.is_set() and _mentions(key, outdated):
                    jobs.pop(key).cancel()

    def job(self, kind: str, key: Hashable, new: Job, keep: int) -> Job:
        """The job for this key, which is `new` unless there is one. Others of its kind stop running."""
        with self.lock:
            jobs = self.jobs.setdefault(kind, {})
            job = jobs.pop(key, new)
            if job in self.to_repeat:
                job = new
            for other_key, other in list(jobs.items()):
                if other.cancelled or not other.done.is_set() or len(jobs) >= keep:
                    jobs.pop(other_key).cancel()
            jobs[key] = job
            if job is new:
                job.start()
            return job


def _keys(analysis: Analysis) -> set[Hashable]:
    try:
        return {analysis.study, analysis.rows_key, analysis.search_key}
    except InputError:  # the question contradicts the knowledge
        return {analysis.study, analysis.rows_key}


def _mentions(key: Hashable, parts: set[Hashable]) -> bool:
    return key in parts or (isinstance(key, tuple) and any(_mentions(part, parts) for part in key))


_workspaces: dict[str, Workspace] = {}


def workspace_of(browser: str) -> Workspace:
    return _workspaces.get(browser) or _workspaces.setdefault(browser, Workspace())


def release(browser: str) -> None:
    """Drop the rows and results of a browser that has left. Its choices are small, and await it."""
    if (space := _workspaces.pop(browser, None)) is None:
        return
    saved = space.waiting if space.analysis.study == Study() else space.saved()
    space.lasting.clear()
    space.load(None, Study())
    space.extras.clear()
    if saved is not None:
        _workspaces[browser] = Workspace(waiting=saved)
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc otherwise keeps what was freed
