"""The files of a gene network. The study names them; their contents stay beside it, with this browser."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
import streamlit as st

from equidag.data.read import read_file
from equidag.data.recipe import Reading
from equidag.networks.settings import FileRole, NetworkFile
from equidag.study_file import fingerprint
from pages.common import state
from pages.common.text import md
from pages.networks_parts import choices

KINDS = {"genes": "expression table", "covariates": "covariate file", "reference": "reference network"}


@dataclass(frozen=True)
class Upload:
    file: NetworkFile
    content: bytes = field(compare=False, repr=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        return read_file(self.file.name, self.content, Reading())


def latest() -> dict[FileRole, Upload]:
    """The last file opened for each role, which need not be the one that the study names."""
    return state.extras().setdefault("network-files", {})


def at_hand(role: FileRole) -> Upload | None:
    named, upload = choices.settings().file(role), latest().get(role)
    return upload if named and upload and upload.file.sha256 == named.sha256 else None


def awaited(role: FileRole) -> NetworkFile | None:
    return None if at_hand(role) else choices.settings().file(role)


def _name_in_study(file: NetworkFile) -> None:
    state.update(network=choices.settings().with_file(file.role, file))


def _remove(role: FileRole) -> None:
    latest().pop(role, None)
    state.update(network=choices.settings().with_file(role, None))


def show_uploader(role: FileRole, label: str, start: Callable[[NetworkFile], None] | None = None) -> None:
    """`start` begins afresh with a new file. Without it, the file joins the network that is open."""
    key = f"upload-{role}-{st.session_state.get('network-uploads', 0)}"

    def take() -> None:  # out of the widget at once, so that the file survives a page switch
        if not (opened := st.session_state[key]):
            return
        st.session_state["network-uploads"] = st.session_state.get("network-uploads", 0) + 1
        content = opened.getvalue()
        sha256, was_awaited = fingerprint(content), awaited(role)
        known = next((f for f in choices.settings().files if f.sha256 == sha256 and awaited(f.role)), None)
        file = NetworkFile(known.role if known else role, opened.name, sha256)
        latest()[file.role] = Upload(file, content)
        if not (known or was_awaited):
            (start or _name_in_study)(file)

    if named := awaited(role):
        st.file_uploader(md(f"Open “{named.name}”, the study's {KINDS[role]}"), key=key, on_change=take)
        _show_other_ways(named, start)
    elif start is None and (upload := at_hand(role)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{KINDS[role].capitalize()}: **{md(upload.file.name)}**", width="content")
            st.button("Remove", key=f"remove-{role}", on_click=_remove, args=(role,))
    else:
        st.file_uploader(label, key=key, on_change=take)


def _show_other_ways(named: NetworkFile, start: Callable[[NetworkFile], None] | None) -> None:
    role, other = named.role, latest().get(named.role)
    if other:
        st.warning(
            md(
                f"“{other.file.name}” is a different file from the one that this study was made with, "
                f"“{named.name}”. Its results would not be the same."
            )
        )
    with st.container(horizontal=True):
        if other:
            st.button(
                "Use it with the same settings",
                key=f"accept-{role}",
                on_click=_name_in_study,
                args=(other.file,),
            )
        if other and start:
            st.button("Start afresh with it", key=f"afresh-{role}", on_click=start, args=(other.file,))
        if not start:
            st.button(
                f"Go on without the {KINDS[role]}", key=f"remove-{role}", on_click=_remove, args=(role,)
            )
