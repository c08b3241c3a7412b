"""Distributions, Table 1, and the rows as they were read."""

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.data.codebook import codebook
from equidag.data.covariance import Covariance
from equidag.data.table_one import TABLE_ONE_NOTE, table_one
from equidag.output.data_charts import distribution_chart
from equidag.output.tables import csv_bytes, excel_bytes
from pages.common import charts, jobs, state
from pages.common.text import md
from pages.data_parts.file_options import Choices, show_file_options
from pages.data_parts.opening import reopen, show_uploader

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 200


def show_distribution(analysis: Analysis) -> None:
    names, exposure = list(analysis.labels), analysis.study.exposure
    start = names.index(exposure) if exposure in names else 0
    if name := st.selectbox("Variable", names, start, analysis.labels.__getitem__, width=360):
        key = analysis.rows_key, name
        if chart := jobs.background(
            "distribution", key, lambda: distribution_chart(analysis, name), "Counting"
        ):
            charts.show_chart(chart, "distribution")


def show_table_one(analysis: Analysis, data: pd.DataFrame) -> None:
    names, study = list(analysis.labels), analysis.study
    start = names.index(study.exposure) if study.exposure in names else None
    by = st.selectbox(
        "Split by", names, start, analysis.labels.__getitem__, placeholder="Choose the exposure", width=360
    )
    table = jobs.background(
        "table 1", (analysis.rows_key, by), lambda: table_one(data, study.preparation, by), "Table 1"
    )
    if table is None:
        return
    st.html(
        table.style.hide()
        .format(escape="html")
        .format_index(escape="html", axis=1)
        .to_html(table_attributes='class="table-one"')
    )
    st.caption(TABLE_ONE_NOTE)
    charts.show_downloads(
        "table-1",
        ("csv", "xlsx"),
        lambda form: csv_bytes(table) if form == "csv" else excel_bytes({"Table 1": table}),
    )


def show_file(analysis: Analysis) -> None:
    data, source = analysis.data, analysis.study.source
    assert data is not None
    if isinstance(data, Covariance):
        table, notes = pd.DataFrame(data.matrix, data.names, data.names), []
    else:
        table, notes = data, codebook(data)["notes"]
    if notes:
        st.markdown("\n".join(f"- {md(note)}" for note in notes[:50]))
    if source.files and not state.extras().get("draft"):
        known = Choices({source.files[0].name: codebook(table).get("sheets", [])})
        show_file_options(source, state.extras().get("choices", {}).get(source, known), reopen, "open")
        if not source.matrix_n:
            show_uploader("Add files to join or stack", adding=True)
    shown = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    days = {
        name: st.column_config.DateColumn(format="YYYY-MM-DD")
        for name, column in shown.select_dtypes("datetime").items()
        if column.equals(column.dt.normalize())
    }
    st.dataframe(shown, hide_index=not isinstance(data, Covariance), column_config=days, placeholder="")
    st.caption(f"{len(shown):,} of {len(table):,} rows and {shown.shape[1]:,} of {table.shape[1]:,} columns.")
