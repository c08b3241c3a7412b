"""What goes into the paper?"""

from functools import partial

import pandas as pd
import streamlit as st

from equidag.analysis import Analysis
from equidag.output.canvas import FORMATS
from equidag.output.tables import csv_bytes
from equidag.report.bundle import RESAMPLE, methods_text, report_files, zip_bytes
from equidag.report.contents import can_resample, outline_of, resamples_by_default
from equidag.report.document import Figure, Part, Report, Table
from pages.common import jobs, saved_study, state
from pages.common.charts import show_downloads
from pages.common.text import md

DOWNLOADS = {
    "report.docx": "Report for Word",
    "report.html": "Report as a web page",
    "tables.xlsx": "Tables for Excel",
    "reproduce.py": "Python script",
}
FIGURE_WIDTH = 860  # pixels, at which a figure's text is about as large as the page's


def show_options(analysis: Analysis) -> bool:
    """Whether the report is to include stability."""
    st.text_input(
        "Title", **state.bind("title", analysis.study.title, lambda title: state.update(title=title))
    )
    return can_resample(analysis) and st.toggle(
        f"Include stability ({analysis.study.settings.bootstrap_runs:,} bootstrap resamples)",
        help="Repeats the whole analysis on resampled rows, to show which results another sample would "
        "change. With a slow search this can take long.",
        **state.remember(RESAMPLE, resamples_by_default(analysis)),
    )


def show_files(analysis: Analysis, resample: bool) -> Report | None:
    key, saved = (analysis.rows_key, analysis.study, resample), state.workspace().saved()
    place = st.empty()
    if not (jobs.started("report", key) or place.button("Write the report", type="primary")):
        return None
    with place.container():
        write = partial(report_files, analysis, saved, resample, formats=["svg"])
        written = jobs.background("report", key, write, "Writing the report", keep=1)
        if written is None:
            return None
        report, files = written
        with st.container(horizontal=True, gap="xsmall"):
            for name, label in DOWNLOADS.items():
                st.download_button(
                    label,
                    files[name],
                    name,
                    key=name,
                    on_click="ignore",
                    type="primary" if name.startswith("report") else "secondary",
                )
            st.download_button(
                "Everything, with figures (ZIP)",
                partial(zip_bytes, files),
                "report.zip",
                key="report.zip",
                on_click="ignore",
            )
    return report


def show_part(report: Report, part: Part) -> None:
    if isinstance(part, str):
        st.markdown(md(part))
        return
    if isinstance(part, list):
        st.markdown("\n".join(f"- {md(point)}" for point in part))
        return
    if isinstance(part, Figure):
        st.container(width=FIGURE_WIDTH).image(part.file("svg").decode(), width="stretch")
    st.caption(f"**{report.label(part)}.** {md(part.caption)}")
    if isinstance(part, Table):
        cells = pd.DataFrame(part.rows, columns=part.header).map(md).rename(columns=md)
        st.table(cells, border="horizontal", hide_index=True)
    numbers = report.numbers.get(part.name)
    formats = [*FORMATS * isinstance(part, Figure), *["csv"] * (numbers is not None)]

    def content(format: str) -> bytes:
        return part.file(format) if isinstance(part, Figure) and format != "csv" else csv_bytes(numbers)

    show_downloads(part.name, formats, content)


def show_text(report: Report) -> None:
    for section in report.sections:
        st.subheader(section.title, anchor=False)
        for part in section.parts:
            show_part(report, part)
        if section.title == "Methods":
            show_downloads("methods", ["txt"], lambda _: methods_text(report).encode())


st.title("Report", anchor=False)
analysis = state.need_data()
st.markdown(
    "**Everything for the paper:** a methods section written from your settings, the figures and tables with "
    "their captions, and a script that reproduces the numbers. No file holds any of your rows."
)
text, side = st.columns([7, 3], gap="large")
with side, st.container(border=True):
    resample = show_options(analysis)
    report = None
    with state.refusals():
        report = show_files(analysis, resample)
with side:
    st.caption(
        "The saved study holds every choice and no rows. Open it later to go on, or send it to a colleague "
        "who has the same data."
    )
    saved_study.show_saver("Save study.toml", "save-study-here")
    saved_study.show_opener()
with text:
    key = analysis.rows_key, analysis.study, resample
    shown = report or jobs.background(
        "outline", key, lambda: outline_of(analysis, resample), "Writing the methods"
    )
    if shown:
        show_text(shown)
