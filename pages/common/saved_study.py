"""Saving a study, and opening one together with its data files."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from equidag.data.load import load_source
from equidag.errors import quoted
from equidag.study_file import Saved, has_rows, match_files, read_study, study_text, with_other_files
from pages.common import state
from pages.common.text import md


def show_saver(label: str, key: str, *, subtle: bool = False) -> None:
    space = state.workspace()
    st.download_button(
        label,
        lambda: study_text(space.saved()).encode(),
        "study.toml",
        key=key,
        on_click="ignore",
        type="tertiary" if subtle else "secondary",
    )


def show_opener() -> None:
    """The open study stays as it is until the saved one has all its data."""
    space = state.workspace()
    if space.waiting is not None:
        with st.container(border=True):
            _ask_for_data(space.waiting)
        return
    with st.expander("Open a saved study"):
        st.file_uploader("A study.toml that Equidag saved", key=_key("study"), on_change=_read_upload)


def resume() -> None:
    """Go on with the waiting study, if the data that it needs are at hand."""
    space = state.workspace()
    if space.waiting is not None:
        contents, absent = match_files(space.waiting.study.source, _offered())
        if not absent:
            _open(space.waiting, contents)


def _key(kind: str) -> str:
    """A new key after each opening, which empties the uploader."""
    return f"saved-{kind}-{st.session_state.get('opened', 0)}"


def _offered() -> dict[str, bytes]:
    uploads = {upload.name: upload.getvalue() for upload in st.session_state.get(_key("data"), ())}
    return uploads or dict(state.extras().get("files", {}))


def _read_upload() -> None:
    if upload := st.session_state[_key("study")]:
        with state.refusals_later():
            state.workspace().waiting = read_study(upload.getvalue(), upload.name)
        _empty_uploaders()


def _ask_for_data(saved: Saved) -> None:
    source = saved.study.source
    title = f"“{saved.study.title}”" if saved.study.title else "Your study"
    st.markdown(
        f"**{md(title)} is waiting for its data.** Your choices are all here, but never the rows. "
        f"Open {md(quoted(file.name for file in source.files))} to go on."
    )
    uploads = st.file_uploader("The study's data", key=_key("data"), accept_multiple_files=True)
    offered = _offered() if uploads else {}
    found, absent = match_files(source, offered)
    strangers = [name for name, content in offered.items() if content not in found.values()]
    if strangers:
        st.warning(
            md(
                f"{quoted(strangers)} is a different data file from the one that this study was saved with, "
                f"{quoted(file.name for file in absent)}. Its results would not be the saved study's."
            )
        )
    elif offered:
        st.info(f"Still needed: {md(quoted(file.name for file in absent))}.")
    with st.container(horizontal=True):
        if strangers:
            st.button("Use the different data anyway", on_click=_accept, args=(saved,))
        st.button("Do not open this study", on_click=_stop_waiting)


def _accept(saved: Saved) -> None:
    with state.refusals_later():
        study, contents = with_other_files(saved.study, _offered())
        _open(replace(saved, study=study), contents)


def _open(saved: Saved, contents: Mapping[str, bytes]) -> None:
    study = saved.study
    _stop_waiting()
    data = load_source(study.source, contents) if has_rows(study) else None
    # A study may be saved while it still has a fault, so faults are left for its pages to name.
    state.load(data, study)
    space = state.workspace()
    for key in space.remembered:
        space.extras.pop(key, None)
    space.remembered = set(saved.pages) - space.extras.keys() - {"files"}
    space.extras |= {key: saved.pages[key] for key in space.remembered} | {"files": dict(contents)}
    st.toast("The study is open.")


def _stop_waiting() -> None:
    state.workspace().waiting = None
    _empty_uploaders()


def _empty_uploaders() -> None:
    st.session_state["opened"] = st.session_state.get("opened", 0) + 1
