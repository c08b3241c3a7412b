"""The `equidag` command: the app, `equidag discover FILE` and `equidag run STUDY`."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from equidag.errors import InputError, quoted
from equidag.paths import APP_HOME

Result = TypeVar("Result")

_READING = ("sheet", "separator", "decimal", "encoding", "header")
_SEARCH = ("search", "alpha", "delta", "c", "measure", "missing", "colliders", "max_depth", "seed")
_ADVICE = {"codes": " If so, give it to --gap.", "far": "", "spellings": "", "gaps": ""}  # by kind of finding
MOST_CHECKED = 500  # columns. Thousands of genes would each bring their own warning


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if options.command is None:
        return start_app()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a pipe on Windows cannot otherwise take δ
    try:
        {"discover": discover_file, "run": run_study}[options.command](options)
    except InputError as refusal:
        print(f"equidag: {refusal}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"equidag: “{error.filename}”: {error.strerror}. Check the path.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("equidag: cancelled.", file=sys.stderr)
        return 130
    return 0


def start_app() -> int:
    from streamlit.web.cli import main as streamlit

    return streamlit(["run", str(APP_HOME / "app.py")], prog_name="streamlit")


def discover_file(options: argparse.Namespace) -> None:
    import equidag as ed
    from equidag.output.graph_formats import graph_text

    knowledge = ed.Knowledge(options.tier, options.baseline, options.require, options.forbid)
    data = _read(options, knowledge.names)
    search = {name: value for name in _SEARCH if (value := getattr(options, name)) is not None}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # they are among the notes
        found = _watched(lambda: ed.discover(data, knowledge=knowledge, **search), options.cluster)
    graph = found.graph
    if options.format == "text":
        for edge, disputed in zip(graph.edges(), graph.disputed, strict=True):
            print(*edge, *["(disputed)"] * bool(disputed))
    else:
        print(graph_text(found, options.format), end="")
    _tell(f"{len(graph.pairs):,} edges among {len(graph.names):,} variables.", *found.notes)
    if options.figure:
        ed.save_figure(found, options.figure)


def _read(options: argparse.Namespace, needed: Sequence[str]) -> Any:
    from equidag.data.codebook import codebook
    from equidag.data.matrix import as_covariance, looks_like_matrix
    from equidag.data.read import read_table

    reading = {name: getattr(options, name) for name in _READING}
    table = read_table(options.file, missing=options.gap, categories=options.categories, **reading)
    _tell(*codebook(table)["notes"])
    if options.n is not None:
        matrix = as_covariance(table, options.n)
        names = matrix.names
    elif looks_like_matrix(table):
        raise InputError("This is a correlation or covariance matrix. Give the rows behind it with --n.")
    else:
        names = tuple(table.columns)
    if absent := [name for name in options.columns if name not in names]:
        raise InputError(f"The data have no column {quoted(absent)}. They have {quoted(names)}.")
    asked = {*options.columns, *needed}
    used = [name for name in names if name in asked or not options.columns]
    return _fit_columns(table[used], asked) if options.n is None else matrix.select(used)


def _fit_columns(table: Any, asked: set[str]) -> Any:
    """Without the columns that are unfit and not asked for. Says what the Data page would warn of."""
    import numpy as np

    from equidag.data.guess import guess_columns
    from equidag.data.limits import FEWEST_ROWS
    from equidag.data.variable_checks import check_variable

    guesses, used = guess_columns(table), []
    for name, guess in guesses.items():
        if guess.unfit and name not in asked:
            _tell(f"Left out “{name}”: {guess.unfit}. To keep it, name it in --columns.")
            continue
        used.append(guess.variable)
        if guess.variable.kind == "unordered" and table[name].dtype.kind in "iuf":
            _tell(f"“{name}” enters as a number. If it holds codes, name it in --categories.")
    if len(used) <= MOST_CHECKED and len(table) >= FEWEST_ROWS:  # relations are left to `discover`
        every_row = np.ones(len(table), bool)
        for variable in used:
            findings, _ = check_variable(table, variable, every_row, guesses[variable.name])
            _tell(*(found.text + _ADVICE[found.kind] for found in findings if found.kind in _ADVICE))
    return table[[variable.name for variable in used]]


def _tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def run_study(options: argparse.Namespace) -> None:
    from equidag.report.bundle import write_report
    from equidag.saved_study import locate_study

    analysis, saved, folders = locate_study(options.study, options.data, options.accept_changed_data)
    report = _watched(
        lambda: write_report(analysis, saved, options.out, folders, options.stability), options.cluster
    )
    print(*report.section("Summary").parts, f"The report is {options.out / 'report.html'}", sep="\n")


def _watched(compute: Callable[[], Result], cluster: str | None) -> Result:
    """Work on another thread, so that this one can show progress and hear Ctrl-C."""
    from tqdm import tqdm

    from equidag import parallel
    from equidag.job import Job

    def work() -> Result:
        with parallel.cluster(cluster):
            return compute()

    job, said = Job(work), ""
    job.start()
    layout = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"
    try:
        with tqdm(total=1, bar_format=layout, disable=None, leave=False) as bar:
            while not job.done.wait(0.1):
                fraction, text = job.monitor.fraction, job.monitor.status
                if not bar.disable:
                    bar.n = min(fraction, 1)
                    bar.set_description_str(text)
                elif text != said:  # a log file gets a line for each step
                    print(f"{fraction:4.0%} {(said := text)}", file=sys.stderr)
    except KeyboardInterrupt:
        job.cancel()
        job.done.wait(2)
        raise
    if job.error:
        raise job.error
    return job.result


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "equidag",
        description="Cautious causal discovery and effect estimation. With no command, starts the app. "
        "Streamlit's settings apply, such as STREAMLIT_SERVER_PORT.",
    )
    parser.add_argument("--version", action="version", version=f"equidag {version('equidag')}")
    commands = parser.add_subparsers(dest="command")
    names: dict[str, Any] = {"nargs": "+", "metavar": "NAME", "default": []}
    arrow: dict[str, Any] = {"nargs": 2, "metavar": ("CAUSE", "EFFECT"), "action": "append", "default": []}

    discover = commands.add_parser("discover", help="print the graph of a data file")
    add = discover.add_argument
    add("file", type=Path, help="CSV, Excel, SAS, Stata, SPSS, R or Parquet")
    add = discover.add_argument_group("data").add_argument
    add("--columns", **names, help="use only these, and those that the knowledge names (default: all)")
    add("--sheet", help="of a workbook, or the table in an .RData file")
    add("--separator", metavar="MARK")
    add("--decimal", choices=[".", ","], metavar="MARK")
    add("--encoding")
    add("--header", type=int, metavar="LINE", help="the line with the names, from 1; 0 if there is none")
    add("--n", type=int, help="the file is a correlation or covariance matrix of this many rows")
    add("--gap", nargs="+", metavar="CODE", default=[], help="values that stand for a gap, such as -99")
    add("--categories", **names, help="columns whose numbers are unordered codes")
    add("--missing", metavar="HOW", help="em (default), complete, pairwise, testwise or impute")
    add = discover.add_argument_group("knowledge").add_argument
    add("--tier", **names, action="append", help="one tier; repeat it, the earliest first")
    add("--baseline", **names, help="adjusted for in every test")
    add("--require", **arrow, help="an arrow that is assumed")
    add("--forbid", **arrow, help="an arrow that is ruled out")
    group = discover.add_argument_group("method")
    add, margin = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--search", help="pc (default), penpc, fci or order")
    add("--alpha", type=float, help="the level of each test (default 0.05)")
    margin("--delta", type=float, help="use the equivalence rule (e-PC) with this margin δ")
    margin("--c", type=float, help="the same, with δ = C/√n; the app starts at 2")
    add("--measure", help="correlation (default), covariance or odds_ratio")
    add("--colliders", metavar="RULE", help="majority, conservative or single")
    add("--max-depth", type=int, metavar="SIZE", help="the largest conditioning set")
    add("--seed", type=int)
    add = discover.add_argument_group("output").add_argument
    add("--format", default="text", choices=["text", "dagitty", "dot", "graphml", "tetrad", "edges"])
    add("--figure", type=Path, metavar="FILE", help="also draw the graph, as .svg, .pdf or .png")

    run = commands.add_parser("run", help="write the report of a saved study or an example")
    add = run.add_argument
    add("study", help="a study.toml, or the name of an example, such as nhefs")
    add("--out", type=Path, required=True, metavar="DIR")
    add(
        "--data",
        type=Path,
        nargs="+",
        metavar="PATH",
        default=[],
        help="data files or their folder, if not beside the study",
    )
    add("--accept-changed-data", action="store_true", help="run on files that differ from the saved ones")
    add(
        "--stability", action=argparse.BooleanOptionalAction, help="include the bootstrap (default: as saved)"
    )
    for command in (discover, run):
        command.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler, which is sent the data")
    return parser


if __name__ == "__main__":
    sys.exit(main())
