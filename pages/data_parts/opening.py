"""Opening files and examples. The study that is open stays as it is until the new data have been read."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.carry_over import carried_over
from equidag.data.codebook import codebook
from equidag.data.combine import proposed, shared_columns
from equidag.data.covariance import Covariance
from equidag.data.limits import MOST_BYTES
from equidag.data.load import assembled, load_source, read_files
from equidag.data.matrix import looks_like_matrix
from equidag.data.packages import SheetError
from equidag.data.recipe import DataFile, Source
from equidag.errors import InputError
from equidag.examples import EXAMPLES, load_example
from equidag.study import Study
from equidag.study_file import fingerprint
from pages.common import jobs, state
from pages.common.text import md
from pages.data_parts.file_options import Choices, show_file_options

FORMATS = "CSV or other text, Excel, SAS, Stata, SPSS, R or Parquet"


@dataclass(frozen=True)
class Draft:
    """Files that are being opened."""

    source: Source
    contents: dict[str, bytes]
    is_new: bool = False  # so that the way to combine them is still to be proposed


@dataclass(frozen=True)
class Attempt:
    source: Source
    choices: Choices
    refusal: str = ""
    data: pd.DataFrame | Covariance | None = None
    study: Study | None = None
    kept: str = ""


def show_uploader(label: str, *, adding: bool = False) -> None:
    key = f"{'add' if adding else 'upload'}-{st.session_state.get('uploads', 0)}"
    st.file_uploader(
        label,
        key=key,
        accept_multiple_files=True,
        max_upload_size=MOST_BYTES // 10**6,
        on_change=_take_upload,
        args=(key, adding),
        help=f"{FORMATS}. Several files are joined on their ID, or stacked.",
    )


def show_examples(*, compact: bool) -> None:
    for name, example in EXAMPLES.items():
        place = (
            st.container()
            if compact
            else st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center")
        )
        with place:
            button: dict[str, Any] = {"key": f"example_{name}", "on_click": _open_example, "args": (name,)}
            if compact:
                st.button(example.title, width="stretch", wrap=True, **button)
            else:
                st.markdown(f"**{example.title}**  \n:small[{example.summary}]", width="stretch")
                st.button("Open", type="primary" if name == next(iter(EXAMPLES)) else "secondary", **button)


def show_way_back() -> None:
    if earlier := state.extras().get("earlier study"):
        st.button(
            f"↶ Back to your study of {md(earlier[0].source.files[0].name)}",
            on_click=_go_back,
            key="back",
            wrap=True,
        )


def reopen(source: Source) -> None:
    """Read the same files in another way."""
    draft = state.extras().get("draft")
    contents = draft.contents if draft else state.extras().get("files", {})
    if all(file.name in contents for file in source.files):  # or else another tab has opened other data
        files = {file.name: contents[file.name] for file in source.files}
        state.extras()["draft"] = Draft(source, files)


def show_draft() -> None:
    """Read the files that are being opened, or ask for what stands in the way."""
    if not (draft := state.extras().get("draft")):
        return
    before = state.analysis()
    key = draft.source, draft.is_new, hash(before.study)
    attempt = jobs.background("open", key, lambda: _attempt(draft, before), "Reading", keep=1)
    if attempt is not None and attempt.study is not None:
        _adopt(attempt.data, attempt.study, draft.contents, attempt.kept)
        state.extras()["choices"] = {attempt.source: attempt.choices}
        st.rerun()
    if attempt is not None:
        with st.container(border=True):
            if attempt.refusal:
                st.error(md(attempt.refusal))
            else:
                st.info("This is a correlation or covariance matrix. Give the number of rows behind it.")
            show_file_options(attempt.source, attempt.choices, reopen, "draft", unfolded=True)
            if len(draft.source.files) > 1:
                show_uploader("Add files", adding=True)
    st.button("Give up on this upload", on_click=state.extras().pop, args=("draft", None), key="give-up")


def _take_upload(key: str, adding: bool) -> None:
    uploads, extras = st.session_state[key], state.extras()
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1  # a new key empties the uploader
    draft = extras.get("draft") or Draft(state.analysis().study.source, extras.get("files", {}))
    files = {file.sha256: file for file in draft.source.files} if adding else {}
    contents = {file.name: draft.contents[file.name] for file in files.values()}
    for upload in uploads:
        name, content = upload.name, upload.getvalue()
        if (digest := fingerprint(content)) not in files:
            name = f"{len(files) + 1} {name}" if name in contents else name
            files[digest], contents[name] = DataFile(name, digest), content
    if uploads:
        source = Source(tuple(files.values()), keep=draft.source.keep if adding else "all")
        extras["draft"] = Draft(source, contents, is_new=True)


def _attempt(draft: Draft, before: Analysis) -> Attempt:
    source, choices = draft.source, Choices()
    try:
        tables = read_files(source, draft.contents)
        source = proposed(source, tables) if draft.is_new and len(tables) > 1 else source
        choices = Choices(
            {
                file.name: codebook(table).get("sheets", [])
                for file, table in zip(source.files, tables, strict=True)
            },
            shared_columns(tables) if len(tables) > 1 else [],
            len(tables) == 1 and looks_like_matrix(tables[0]),
        )
        if choices.is_matrix and source.matrix_n is None:
            return Attempt(source, choices)
        data = assembled(source, tables)
    except SheetError as refusal:
        sheets = {file.name: refusal.sheets for file in source.files if f"“{file.name}”" in str(refusal)}
        return Attempt(source, Choices(sheets), str(refusal))
    except InputError as refusal:
        return Attempt(source, choices, str(refusal))
    return Attempt(source, choices, "", data, *carried_over(before, data, source))


def _open_example(name: str) -> None:
    before = state.analysis()
    data, study = load_example(name)
    _adopt(data, replace(study, drawing=before.study.drawing if before.data is None else None), {})


def _go_back() -> None:
    study, contents = state.extras().pop("earlier study")
    with state.refusals_later():
        _adopt(load_source(study.source, contents), study, contents)


def _adopt(
    data: pd.DataFrame | Covariance | None, study: Study, contents: dict[str, bytes], kept: str = ""
) -> None:
    state.load(data, study)
    state.extras().update({"files": contents, "draft": None, "kept": (study.source, kept)})
