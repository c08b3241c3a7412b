"""A table of wrapped text whose rows can be chosen. Its script is assets/rows.js."""

from collections.abc import Callable, Mapping

import pandas as pd
import streamlit as st

from equidag.paths import ASSETS

# Streamlit's own table gives all rows one height, and so cuts off long names.
_rows = st.components.v2.component(
    "clickable_rows",
    html='<div class="rows"></div>',
    css=(ASSETS / "rows.css").read_text("utf-8"),
    js=(ASSETS / "rows.js").read_text("utf-8"),
)


def show_clickable_rows(
    table: pd.DataFrame, titles: Mapping[str, str], key: str, on_select: Callable[[pd.Series], object]
) -> None:
    """The columns that `titles` names. `on_select` gets the whole row."""

    def chosen() -> None:
        if (row := st.session_state[key].get("row")) and row["number"] < len(table):
            on_select(table.iloc[row["number"]])

    data = {"titles": list(titles.values()), "rows": table[list(titles)].astype(str).to_numpy().tolist()}
    _rows(key=key, data=data, on_row_change=chosen)
