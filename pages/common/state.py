"""This browser's study. It lives on the server, so a page switch or a refresh loses nothing.

The study is the only truth: `bind` copies a value into its widget on every run, so widgets follow an undo,
an opened study or another tab.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.data.covariance import Covariance
from equidag.errors import InputError
from equidag.study import Study
from pages.common.server import COOKIE
from pages.common.text import md
from pages.common.workspace import Workspace, workspace_of


def workspace() -> Workspace:
    if isinstance(browser := st.context.cookies.get(COOKIE), str):
        return workspace_of(browser)
    return st.session_state.setdefault("workspace", Workspace())  # with cookies blocked, until a refresh


def analysis() -> Analysis:
    return workspace().analysis


def update(**fields: Any) -> None:
    """Change fields of the study, as one step that can be undone."""
    workspace().update(**fields)


def undo() -> None:
    workspace().undo()


def load(data: pd.DataFrame | Covariance | None, study: Study) -> None:
    """Start on new rows. All results of the old ones are dropped."""
    workspace().load(data, study)


def extras() -> dict[str, Any]:
    """What a page keeps for this browser outside the study, such as uploads."""
    return workspace().extras


def bind(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and passes on the user's change. A refusal is shown."""

    def changed() -> None:
        if st.session_state[key] != value:  # a widget that comes back on screen sends its value again
            with refusals_later():
                on_change(st.session_state[key])

    st.session_state[key] = value
    return {"key": key, "on_change": changed}


def remember(key: str, default: Any) -> dict[str, Any]:
    """Arguments for a widget whose value is no part of the study, yet survives a refresh."""
    workspace().remembered.add(key)
    kept = extras().get(key, default)
    if None not in (kept, default) and type(kept) is not type(default):  # from a study edited by hand
        kept = default
    return bind(key, kept, lambda value: extras().update({key: value}))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal in place of the rest of this section."""
    try:
        yield
    except InputError as refusal:
        st.error(md(refusal))


@contextmanager
def refusals_later() -> Iterator[None]:
    """For callbacks, which run before the page: `show_refusal` shows the message."""
    try:
        yield
    except InputError as refusal:
        st.session_state["refusal"] = str(refusal)


def show_refusal() -> None:
    if message := st.session_state.pop("refusal", None):
        st.error(f"**Nothing was changed.** {md(message)}")


def need_data() -> Analysis:
    if analysis().data is None and workspace().waiting:
        _point_to("data", "Your study is kept, but its rows are not in memory. Open its data file to go on.")
    if analysis().data is None:
        _point_to("data", "This page needs data. Open a file of your own, or an example.")
    return analysis()


def need_question() -> Analysis:
    current = need_data()
    if not current.has_question:
        _point_to("knowledge", "This page needs a question. Choose an exposure and an outcome.")
    return current


def _point_to(page: str, reason: str) -> NoReturn:
    st.info(reason)
    st.page_link(f"pages/{page}.py", label=f"Go to the {page.title()} page →")
    st.stop()
