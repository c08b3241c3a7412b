"""Charts and tables on a page, each with its downloads."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from equidag.output.chart import Chart
from equidag.output.chart_files import chart_bytes
from equidag.output.chart_screen import plotly_figure
from pages.common.text import md


def show_chart(
    chart: Chart, name: str, *, caption: bool = True, clickable: bool = False
) -> tuple[float, float] | None:
    """`name` is unique on the page, and names the files. If `clickable`, the selected point is returned."""
    event = st.plotly_chart(
        plotly_figure(chart),
        key=f"chart-{name}",
        config={"displayModeBar": False},
        on_select="rerun" if clickable else "ignore",
        selection_mode="points",
    )
    if caption:
        st.caption(md(chart.caption))
    show_downloads(name, ("svg", "pdf", "png", "csv"), partial(chart_bytes, chart))
    points = event["selection"]["points"] if clickable else []  # type: ignore[index]
    return (points[0]["x"], points[0]["y"]) if points else None


def show_downloads(name: str, formats: Sequence[str], make: Callable[[str], bytes]) -> None:
    """A row of buttons. `make(format)` runs on a click, on a thread that cannot use `state`."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{name}"):
        st.caption("Download", width="content")
        for suffix in formats:
            st.download_button(
                suffix.upper(),
                partial(make, suffix),
                f"{name}.{suffix}",
                key=f"download-{name}-{suffix}",
                on_click="ignore",
            )


def show_clickable_rows(
    table: pd.DataFrame,
    columns: Mapping[str, tuple[str, int | None]],
    key: str,
    on_select: Callable[[], None],
) -> None:
    """A table of wrapped text whose cells can be clicked. `columns` holds each one's title and width."""
    st.dataframe(
        table,
        hide_index=True,
        column_config={
            name: st.column_config.Column(title, width=width) for name, (title, width) in columns.items()
        },
        row_height=66,  # from here on, text wraps
        height=530 if len(table) > 7 else "auto",
        key=key,
        on_select=on_select,
        selection_mode="single-cell",
    )
