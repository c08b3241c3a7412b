"""The `equidag` command: the app, `equidag discover FILE` and `equidag run STUDY`."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from equidag.errors import InputError
from equidag.paths import APP_HOME

Result = TypeVar("Result")


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    if command is None:
        return start_app()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a pipe on Windows cannot otherwise take δ
    try:
        {"discover": discover_file, "run": run_study}[command](**options)  # type: ignore[operator]
    except InputError as refusal:
        print(f"equidag: {refusal}", file=sys.stderr)
        return 2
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


def discover_file(
    file: Path,
    columns: list[str] | None,
    sheet: str | None,
    gap: list[str],
    categories: list[str],
    tier: list[list[str]],
    baseline: list[str],
    require: list[tuple[str, str]],
    forbid: list[tuple[str, str]],
    format: str,
    figure: Path | None,
    cluster: str | None,
    **search: Any,
) -> None:
    import equidag as ed
    from equidag.errors import quoted
    from equidag.output.graph_formats import graph_text

    knowledge = ed.Knowledge(tier, baseline, require, forbid)
    table = ed.read_table(file, sheet=sheet, missing=gap, categories=categories)
    if columns:
        if absent := [name for name in columns if name not in table]:
            raise InputError(f"“{file.name}” has no column {quoted(absent)}. It has {quoted(table.columns)}.")
        table = table[[name for name in table if name in columns or name in knowledge.names]]
    chosen = {name: value for name, value in search.items() if value is not None}
    found = _watched(lambda: ed.discover(table, knowledge=knowledge, **chosen), cluster)
    edges = found.graph.edges()
    if format == "text":
        for edge, disputed in zip(edges, found.graph.disputed, strict=True):
            print(*edge, *["(disputed)"] * bool(disputed))
    else:
        print(graph_text(found, format), end="")
    counts = f"{len(edges):,} edges among {len(found.graph.names):,} variables, from {len(table):,} rows."
    print(counts, *found.notes, sep="\n", file=sys.stderr)
    if figure:
        ed.save_figure(found, figure)


def run_study(
    study: str, out: Path, data: list[Path], accept_changed_data: bool, cluster: str | None
) -> None:
    from equidag.open_study import locate_study
    from equidag.output.bundle import write_bundle

    analysis, folders = locate_study(study, data, accept_changed_data)
    out.mkdir(parents=True, exist_ok=True)
    report = _watched(lambda: write_bundle(analysis, out, folders), cluster)
    print(*report.summary, f"The report is {out / 'report.html'}", sep="\n")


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
                fraction, text = job.monitor.fraction, job.monitor.text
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
    add("--gap", **names | {"metavar": "CODE"}, help="values that stand for a gap, such as -99")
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
        **names | {"metavar": "PATH"},
        help="data files or their folder, if not beside the study",
    )
    add("--accept-changed-data", action="store_true", help="run on files that differ from the saved ones")
    for command in (discover, run):
        command.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler, which is sent the data")
    return parser


if __name__ == "__main__":
    sys.exit(main())
