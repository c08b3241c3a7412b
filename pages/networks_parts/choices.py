"""What the Networks page keeps: its settings in the study, and its files beside it."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from equidag.data.read import read_file
from equidag.data.recipe import Reading
from equidag.networks.settings import NetworkSettings
from pages.common import jobs, state
from pages.common.text import md

Result = TypeVar("Result")


@dataclass(frozen=True)
class Upload:
    name: str
    sha256: str
    content: bytes = field(compare=False, repr=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        return read_file(self.name, self.content, Reading())


def settings() -> NetworkSettings:
    return state.analysis().study.network


def change(**fields: Any) -> None:
    state.update(network=replace(settings(), **fields))


def bind(name: str, shown: Any, convert: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """Arguments for the widget of one setting."""
    return state.bind(f"network-{name}", shown, lambda value: change(**{name: convert(value)}))


def background(kind: str, key: Hashable, compute: Callable[[], Result], title: str) -> Result | None:
    """Only the latest result is kept, since a correlation matrix can take gigabytes."""
    return jobs.background(f"network-{kind}", key, compute, title, keep=1, limit_depth=None)


def uploads() -> dict[str, Upload]:
    """By role: "genes", "covariates" and "reference"."""
    return state.extras().setdefault("network-files", {})


def forget(*roles: str) -> None:
    for role in roles:
        uploads().pop(role, None)


def show_uploader(role: str, label: str, then: Callable[[], object] = lambda: None) -> None:
    """The file moves out of the widget at once, so that it survives a page switch."""
    key = f"upload-{role}-{st.session_state.get('network-uploads', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            content = file.getvalue()
            uploads()[role] = Upload(file.name, hashlib.sha256(content).hexdigest(), content)
            st.session_state["network-uploads"] = st.session_state.get("network-uploads", 0) + 1
            then()

    if role != "genes" and role in uploads():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{role.title()} file: **{md(uploads()[role].name)}**", width="content")
            st.button("Remove", key=f"remove-{role}", on_click=forget, args=(role,))
    else:
        st.file_uploader(label, key=key, on_change=take)
