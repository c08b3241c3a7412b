"""Equidag's pages. Start with `equidag`, or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.common.server import Gate, start_up

PAGES = {
    "data": "Data",
    "knowledge": "Knowledge",
    "explore": "Explore",
    "compare": "Compare",
    "effects": "Effects",
    "your_dag": "Your DAG",
    "networks": "Networks",
    "simulate": "Simulate",
    "report": "Report",
}


def main() -> None:
    pages = [st.Page(f"pages/{name}.py", title=title) for name, title in PAGES.items()]
    page = st.navigation(pages, position="top")
    from pages.common.frame import show_page  # last, so that the bar is on screen while the engine loads

    show_page(page)


# A callable, because a script beside a `pages` folder is skipped when a deep link is the first visit.
app = st.App(main, middleware=[Middleware(Gate)], lifespan=start_up)
