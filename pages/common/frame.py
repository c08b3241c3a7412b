"""What surrounds every page: the logo, the study's name, undo, and messages in place of tracebacks."""

import logging

import streamlit as st

from equidag.paths import ASSETS
from equidag.study import Study
from pages.common import saved_study, state
from pages.common.text import md


def show_page(page: st.Page) -> None:
    st.set_page_config(f"{page.title} · Equidag", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    with state.refusals_later():
        saved_study.resume()
    _show_study_bar()
    with st.container(key="refusal"):
        state.show_refusal()
    try:
        with state.refusals():
            page.run()
    except MemoryError:
        st.error("This computer ran out of memory. Use fewer variables or rows. Your study is kept.")
    except Exception:
        logging.getLogger("equidag").exception("The %s page failed", page.title)
        st.error(
            "Something went wrong in Equidag itself. Your study is kept, and Undo takes back the last "
            "change. The details are in the window where Equidag was started."
        )


def _show_study_bar() -> None:
    space = state.workspace()
    study, labels = space.analysis.study, space.analysis.labels
    with st.container(key="study-bar", horizontal=True, vertical_alignment="center", width="content"):
        if study == Study() and not space.future:
            return
        parts = [study.title]
        if space.analysis.has_question:
            parts.append(" → ".join(labels[str(name)] for name in (study.exposure, study.outcome)))
        st.caption(md(" · ".join(filter(None, parts))), width="content")
        st.button("↶ Undo", key="undo", type="tertiary", on_click=space.undo, disabled=not space.past)
        st.button("↷ Redo", key="redo", type="tertiary", on_click=space.redo, disabled=not space.future)
        saved_study.show_saver("Save study", "save-study", subtle=True)
