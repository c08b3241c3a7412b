"""Long work in the background, with progress and Cancel."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

import streamlit as st

from equidag.errors import InputError
from equidag.job import Job
from pages.common import state
from pages.common.server import compiling
from pages.common.text import md

Result = TypeVar("Result")
DepthLimiter = Callable[[int], object]

PATIENCE = 0.5  # seconds for which a page waits before it shows progress
TICK = 0.3
COMPILING = "Starting the engine. The very first time, it is compiled for this computer"


def _limit_study(depth: int) -> None:
    state.update(settings=replace(state.analysis().study.settings, max_depth=depth))


def background(
    kind: str,
    key: Hashable,
    compute: Callable[[], Result],
    title: str,
    *,
    keep: int = 3,
    lasting: bool = False,
    limit_depth: DepthLimiter | None = _limit_study,
) -> Result | None:
    """The result of `compute`, or None while it runs. The page reruns when it is done.

    `key` holds all that the result depends on; a new key cancels the running job of the same `kind`.
    `compute` runs on another thread, so it may not call Streamlit or `state`. The last `keep` results are
    remembered until other rows are loaded, or beyond that if they are `lasting`. “Stop at this depth”
    calls `limit_depth`, which must change the key; None hides that button.
    """
    space = state.workspace()
    if lasting:
        space.lasting.add(kind)
    job = space.job(kind, key, Job(compute), keep)
    job.done.wait(max(0, PATIENCE - job.seconds))
    # One element in every case, so that what follows keeps its place and is not redrawn.
    place = st.empty()
    if job.cancelled:
        with place.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"{md(title)}: cancelled.", width="stretch")
            st.button("Start again", key=f"again-{kind}", on_click=space.to_repeat.add, args=(job,))
    elif not job.done.is_set():
        with place.container(border=True, key=f"job-{kind}"):
            _show_progress(kind, job, title, limit_depth)
    elif job.error is not None:
        if not isinstance(job.error, InputError):
            space.to_repeat.add(job)
        raise job.error
    else:
        return job.result
    return None


def started(kind: str, key: Hashable) -> bool:
    """Whether this job was asked for: for work that waits for a button."""
    return key in state.workspace().jobs.get(kind, {})


def finished(kind: str, key: Hashable) -> bool:
    """Whether `background` would give this result at once."""
    job = state.workspace().jobs.get(kind, {}).get(key)
    return job is not None and job.done.is_set() and not job.cancelled and job.error is None


@st.fragment(run_every=TICK)
def _show_progress(kind: str, job: Job, title: str, limit_depth: DepthLimiter | None) -> None:
    if job.done.is_set() or job.cancelled:
        st.rerun()
    monitor, depth = job.monitor, job.monitor.depth
    if compiling.is_alive():
        fraction, details = compiling.monitor.fraction, [COMPILING]
    else:
        fraction, details = monitor.fraction, [monitor.status, _time_text(job)]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(
            min(max(fraction, 0.0), 1.0), md(" · ".join(filter(None, dict.fromkeys([title, *details]))))
        )
        st.button("Cancel", key=f"cancel-{kind}", on_click=job.cancel)
    if limit_depth and depth and job.seconds > 2 and not compiling.is_alive():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"The search is now adjusting for {depth} variables at a time. Stopping keeps the tests "
                f"with up to {depth - 1}, so some edges may stay that a full search would drop.",
                width="stretch",
            )
            st.button(
                "Stop at this depth",
                key=f"depth-{kind}",
                on_click=_stop_at,
                args=(job, limit_depth, depth - 1),
            )


def _stop_at(job: Job, limit_depth: DepthLimiter, depth: int) -> None:
    limit_depth(depth)
    job.cancel()


def _time_text(job: Job) -> str:
    fraction, seconds = job.monitor.fraction, job.seconds
    if seconds < 2:
        return ""
    # A search cannot know how many levels are to come, so it gives no forecast.
    if fraction < 0.03 or job.monitor.depth:
        return f"{duration(seconds)} so far"
    return f"about {duration(seconds * (1 - fraction) / fraction)} left"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"
