"""How files are read and combined, for when the first guess is wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from equidag.data.layout import SEPARATORS
from equidag.data.recipe import DataFile, Source
from pages.common import state
from pages.common.text import md
from pages.data_parts.editing import spoken

_TEXT_OPTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "separator": ("Separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western European",
            "macintosh": "Western European (Mac)",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "gb18030": "Chinese, simplified",
            "big5": "Chinese, traditional",
            "cp932": "Japanese",
            "cp949": "Korean",
        },
    ),
}
_KEEP = {"all": "Everyone in any file", "first": "Everyone in the first", "matched": "Only those in all"}


@dataclass(frozen=True)
class Choices:
    """What reading the files has shown there is to choose from."""

    sheets: dict[str, list[str]] = field(default_factory=dict)
    shared: list[str] = field(default_factory=list)  # columns of every file
    is_matrix: bool = False


def show_file_options(
    source: Source, choices: Choices, reopen: Callable[[Source], None], place: str, unfolded: bool = False
) -> None:
    def bound(name: str) -> dict[str, Any]:
        return state.bind(
            f"{place}-{name}", getattr(source, name), lambda new: reopen(replace(source, **{name: new}))
        )

    if choices.is_matrix or source.matrix_n:
        st.number_input("Rows behind the matrix (n)", 5, step=1, value=None, width=260, **bound("matrix_n"))
    if len(source.files) > 1:
        with st.container(horizontal=True):
            ids = list(dict.fromkeys([*choices.shared, *source.key]))
            if len({file.part for file in source.files}) > 1:
                key = state.bind(
                    f"{place}-key", list(source.key), lambda new: reopen(replace(source, key=tuple(new)))
                )
                st.multiselect("ID to join on", ids, select_all=False, **key)
                st.selectbox("Rows to keep", list(_KEEP), format_func=_KEEP.__getitem__, **bound("keep"))
        st.caption(
            "Files in the same group are stacked, one below the other, as for two waves of a survey. "
            "Different groups are joined side by side, on the ID."
        )
    for at, file in enumerate(source.files):

        def change(new: DataFile | None, at: int = at) -> None:
            files = (*source.files[:at], *filter(None, [new]), *source.files[at + 1 :])
            reopen(replace(source, files=files))

        is_open = unfolded and len(source.files) == 1 and not choices.is_matrix
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{md(file.name)}**", width="stretch")
            _show_file(file, len(source.files), choices.sheets.get(file.name, []), change, f"{place}-{at}")
            if not is_open:
                with st.popover("How it is read"):
                    _show_reading(file, change, f"{place}-{at}")
        if is_open:
            with st.container(horizontal=True):
                _show_reading(file, change, f"{place}-{at}")


def _reading(file: DataFile, name: str, change: Callable[[DataFile], None], key: str) -> dict[str, Any]:
    def changed(value: Any) -> None:
        reading = replace(file.reading, **{name: None if value == "" else value})
        if reading != file.reading:
            change(replace(file, reading=reading))

    value = getattr(file.reading, name)
    return state.bind(f"{key}-{name}", "" if value is None and name in _TEXT_OPTIONS else value, changed)


def _show_file(
    file: DataFile, count: int, sheets: list[str], change: Callable[[DataFile | None], None], key: str
) -> None:
    if len(sheets) > 1 or file.reading.sheet:
        sheets = list(dict.fromkeys([*sheets, *filter(None, [file.reading.sheet])]))
        st.selectbox(
            "Sheet",
            sheets,
            None,
            placeholder="Choose another sheet",
            label_visibility="collapsed",
            width=200,
            **_reading(file, "sheet", change, key),
        )
    if count > 1:
        st.selectbox(
            f"Group of {spoken(file.name)}",
            range(max(count, file.part + 1)),
            format_func=lambda part: f"Group {part + 1}",
            label_visibility="collapsed",
            width=130,
            **state.bind(f"{key}-part", file.part, lambda part: change(replace(file, part=part))),
        )
        st.button("Remove", key=f"{key}-remove", on_click=change, args=(None,))


def _show_reading(file: DataFile, change: Callable[[DataFile], None], key: str) -> None:
    for name, (label, options) in _TEXT_OPTIONS.items():
        chosen = getattr(file.reading, name)
        names = {"": "Automatic"} | ({chosen: chosen} if chosen else {}) | options
        st.selectbox(label, list(names), format_func=names.__getitem__, **_reading(file, name, change, key))
    st.number_input(
        "Line of column names",
        0,
        value=None,
        step=1,
        placeholder="Automatic",
        help="Counted from 1. Enter 0 if the file has no column names.",
        **_reading(file, "header", change, key),
    )
