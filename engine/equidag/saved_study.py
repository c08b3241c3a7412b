"""A saved study or an example, together with its rows, for the command line and for scripts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from equidag.analysis import Analysis
from equidag.data.load import load_source
from equidag.errors import InputError, quoted
from equidag.examples import EXAMPLES, load_example
from equidag.study_file import Saved, has_rows, match_files, read_study, with_other_files


def open_study(
    study: str | Path, data: Sequence[str | Path] = (), accept_changed_data: bool = False
) -> Analysis:
    """`study` is a study.toml or an example's name. `data` holds files, or folders to look for them in."""
    return locate_study(study, data, accept_changed_data)[0]


def locate_study(
    study: str | Path, data: Sequence[str | Path] = (), accept_changed_data: bool = False
) -> tuple[Analysis, Saved, list[Path]]:
    """Also returns all that was saved, and the folders in which the data files were found."""
    path = Path(study)
    if not path.is_file():
        names = [name for name in EXAMPLES if name == str(study) or name.startswith(f"{study}_")]
        if not names:
            raise InputError(
                f"“{study}” is neither a file nor an example. The examples are {quoted(EXAMPLES)}."
            )
        rows, example = load_example(str(study) if study in names else names[0])
        return Analysis(example, rows), Saved(example), []

    saved = read_study(path.read_bytes(), path.name)
    chosen, source = saved.study, saved.study.source
    places = [*map(Path, data)] or [
        path.parent,
        *(path.parent / folder for folder in saved.data_folders),
        Path(),
    ]
    wanted = [Path(file.name).name for file in source.files]
    paths: dict[str, Path] = {}
    for place in places:
        if data and not place.exists():
            raise InputError(f"“{place}” does not exist. Check the path.")
        for candidate in [place] if place.is_file() else [place / name for name in wanted]:
            if candidate.is_file():
                paths.setdefault(candidate.name, candidate)
    offered = {name: found.read_bytes() for name, found in paths.items()}
    contents, absent = match_files(source, offered)
    if absent and accept_changed_data:
        chosen, contents = with_other_files(chosen, offered)
    elif absent:
        needed = quoted(file.name for file in absent)
        if strangers := [paths[name] for name in offered if offered[name] not in contents.values()]:
            raise InputError(
                f"{quoted(strangers)} is a different data file from the one that this study was saved with, "
                f"{needed}. Give the original with --data, or add --accept-changed-data."
            )
        raise InputError(f"The study needs the data file {needed}. Put it beside the study, or give --data.")
    folders = list(dict.fromkeys(found.resolve().parent for found in paths.values()))
    table = load_source(chosen.source, contents) if has_rows(chosen) else None
    return Analysis(chosen, table), replace(saved, study=chosen), folders
