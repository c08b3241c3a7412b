"""All files of a report, for a folder or a ZIP archive."""

import io
import os
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from equidag import progress
from equidag.analysis import Analysis
from equidag.errors import InputError
from equidag.output.canvas import FORMATS
from equidag.output.graph_formats import graph_text
from equidag.output.tables import csv_bytes, excel_bytes
from equidag.report.as_html import html_bytes
from equidag.report.as_word import word_bytes
from equidag.report.contents import can_resample, report_of, resamples_by_default
from equidag.report.document import Figure, Report
from equidag.report.script import script_text
from equidag.study_file import Saved, read_study, study_text

RESAMPLE = "report-resamples"  # the choice on the Report page, which is saved with the study

Files = dict[str, Callable[[], bytes]]  # each is made when it is asked for


def methods_text(report: Report) -> str:
    parts = [*report.section("Methods").parts, "References", *report.section("References").parts]
    return "\n\n".join(map(str, parts)) + "\n"


def report_files(
    analysis: Analysis, saved: Saved, resample: bool, formats: Sequence[str] = FORMATS
) -> tuple[Report, Files]:
    """The figures are drawn at once in `formats`, and in the others when a file needs them."""
    with progress.stage(0, 0.5):
        report = report_of(analysis, resample)
    study = analysis.study
    files: Files = {}
    figures = [exhibit for exhibit in report.exhibits if isinstance(exhibit, Figure)]
    for done, figure in enumerate(figures):
        for format in formats:
            progress.report(0.5 + 0.45 * done / len(figures), "Drawing the figures")
            figure.file(format)
        files |= {f"figures/{figure.name}.{format}": partial(figure.file, format) for format in FORMATS}
    progress.report(0.95, "Writing the documents")
    for name, frame in report.numbers.items():
        files["effects.csv" if name == "effects" else f"tables/{name}.csv"] = partial(csv_bytes, frame)
    exposure, outcome = (study.exposure, study.outcome) if analysis.has_question else (None, None)
    texts = {
        "methods.txt": methods_text(report),
        "study.toml": study_text(replace(saved, pages=saved.pages | {RESAMPLE: resample})),
        "reproduce.py": script_text(analysis, resample),
        "graph.dagitty.txt": graph_text(
            analysis.found(study.main), "dagitty", exposure=exposure, outcome=outcome
        ),
    }
    files |= {name: text.encode for name, text in texts.items()}
    return report, files | {
        "tables.xlsx": partial(excel_bytes, report.numbers),
        "report.html": partial(html_bytes, report),
        "report.docx": partial(word_bytes, report),
    }


def zip_bytes(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content())
    return buffer.getvalue()


def write_report(
    analysis: Analysis, saved: Saved, out: Path, data_folders: Sequence[Path], resample: bool | None
) -> Report:
    """With `resample` None, as the study was saved."""
    there = out / "study.toml"
    if (
        there.exists()
        and not (out / "report.html").exists()
        and read_study(there.read_bytes(), str(there)).study != saved.study
    ):
        raise InputError(f"“{out}” holds another study.toml, which would be lost. Choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    if resample is None:
        resample = bool(saved.pages.get(RESAMPLE, resamples_by_default(analysis)))
    folders = tuple(_seen_from(out.resolve(), folder) for folder in data_folders)
    report, files = report_files(
        analysis, replace(saved, data_folders=folders), resample and can_resample(analysis)
    )
    for name, content in files.items():
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_bytes(content())
    return report


def _seen_from(start: Path, folder: Path) -> str:
    return Path(os.path.relpath(folder, start) if folder.drive == start.drive else folder).as_posix()
