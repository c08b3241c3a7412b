"""Charts on a page, and rows of download buttons."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from equidag.output import graph_formats
from equidag.output.chart import Chart
from equidag.output.chart_files import chart_bytes
from equidag.output.chart_screen import plotly_figure
from pages.common.text import md

_PLOTLY = [
    f"static/js/{file.name}" for file in Path(st.__file__).parent.glob("static/static/js/PlotlyChart*.js")
]
_preloader = st.components.v2.component(
    "chart_preloader",
    js="""export default ({ data }) => {
      const load = () => data.forEach((path) => import(new URL(path, document.baseURI)).catch(() => {}));
      setTimeout(() => (window.requestIdleCallback ?? setTimeout)(load), 1000);
    };""",
)


def preload_charts() -> None:
    """For a page that leads to charts: the browser reads plotly's 5 MB while the user reads the page."""
    _preloader(key="chart-preloader", data=_PLOTLY)


def show_chart(chart: Chart, name: str) -> None:
    """`name` is unique on the page, and names the files."""
    st.plotly_chart(plotly_figure(chart), key=f"chart-{name}", config={"displayModeBar": False})
    st.caption(md(chart.caption))
    show_downloads(name, ("svg", "pdf", "png", "csv"), partial(chart_bytes, chart))


def show_downloads(name: str, formats: Sequence[str], make: Callable[[str], bytes]) -> None:
    """A row of buttons. `make(format)` runs on a click, on a thread that cannot use `state`."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{name}"):
        st.caption("Download", width="content")
        for suffix in formats:
            _button(suffix.upper(), name, f".{suffix}", suffix, make)


def show_graph_downloads(
    name: str, write: Callable[[str], str], formats: Iterable[str] = graph_formats.FORMATS
) -> None:
    """As `show_downloads`, for a graph as text that other programs read."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{name}-text"):
        st.caption("For other programs", width="content")
        for format in formats:
            form = graph_formats.FORMATS[format]
            _button(form.label, name, form.suffix, format, write, form.mime)


def _button(
    label: str,
    name: str,
    suffix: str,
    format: str,
    make: Callable[[str], bytes | str],
    mime: str | None = None,
) -> None:
    key = f"download-{name}-{format}"
    st.download_button(label, partial(make, format), name + suffix, mime, key, on_click="ignore")
