"""A study as `study.toml`: every choice, and no rows.

Every field is written out and every field is required, so a default that changes in a later version never
changes an old study. TOML has no null, so a choice that was not made is written as `false`,
or as "auto" where false is itself a choice.
"""

import hashlib
import json
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import tomli_w

from equidag.data.recipe import DataFile, Source
from equidag.errors import InputError, quoted
from equidag.graph.graph import Graph
from equidag.independence.rule import Rule
from equidag.study import Study

FORMAT = 1
MOST_BYTES = 20_000_000
MOST_BOOTSTRAP_RUNS = 100_000
_HEADER = """\
# An Equidag study. It holds your choices and the fingerprints of the data files, but no rows.
# Open it on the Data page, or run: equidag run study.toml --out DIR
# `false` in place of a name, number or list means that none was chosen.

"""

Choice = bool | int | float | str


@dataclass(frozen=True)
class Saved:
    """A study, and what is saved with it though no result depends on it."""

    study: Study
    pages: dict[str, Choice] = field(default_factory=dict)  # such as the view that was open
    data_folders: tuple[str, ...] = ()  # where `equidag run` found the data, seen from the study file


def study_text(saved: Saved | Study) -> str:
    saved = saved if isinstance(saved, Saved) else Saved(saved)
    # [saved] comes last, so a file that was cut short lacks it.
    last = {"data_folders": saved.data_folders, "equidag": version("equidag")}
    document = {"format": FORMAT, **_plain(saved.study), "pages": saved.pages, "saved": last}
    return _HEADER + tomli_w.dumps(document)


_hints: Any = cache(get_type_hints)


def _unset(hint: Any) -> bool | str:
    return "auto" if bool in get_args(hint) else False


def _plain(value: Any, hint: Any = None) -> Any:
    if is_dataclass(value):
        hints = _hints(type(value))
        return {part.name: _plain(getattr(value, part.name), hints[part.name]) for part in fields(value)}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return _unset(hint) if value is None else value.item() if isinstance(value, np.generic) else value


def read_study(content: bytes, name: str = "study.toml") -> Saved:
    if len(content) > MOST_BYTES:
        raise InputError(f"“{name}” is too large to be a saved study. Choose a study.toml.")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        cause = str(error) if isinstance(error, tomllib.TOMLDecodeError) else "it is not text in TOML"
        raise _damaged(name, cause) from error
    written = document.pop("format", None)
    if type(written) is not int or written < 1:
        raise InputError(f"“{name}” is not an Equidag study: it names no format. Choose a study.toml.")
    if written > FORMAT:
        raise InputError(
            f"“{name}” was saved by a newer Equidag, in format {written}. This version reads up to "
            f"format {FORMAT}. Update Equidag to open it."
        )
    last, pages = document.pop("saved", None), document.pop("pages", {})
    if not isinstance(last, dict) or "equidag" not in last:
        raise _damaged(name, "its end is missing")
    try:
        study = _with_nones(document, Study, "")
        saved = _validated({"study": study, "pages": pages, "data_folders": last.get("data_folders")})
        _refuse_senseless(saved.study)
    except InputError as error:
        raise _damaged(name, str(error).rstrip(".")) from error
    return saved


def _damaged(name: str, cause: str) -> InputError:
    return InputError(f"“{name}” is damaged: {cause}. Mend it in a text editor, or open another copy.")


def _with_nones(value: Any, hint: Any, path: str) -> Any:
    """With None for each choice that was not made. Also finds fields that are missing."""
    options = get_args(hint)
    if type(None) in options:
        unset = isinstance(value, bool | str) and value == _unset(hint)
        return None if unset else _with_nones(value, options[0], path)
    if isinstance(value, list) and get_origin(hint) is tuple and options[-1] is Ellipsis:
        return [_with_nones(item, options[0], path) for item in value]
    if not (isinstance(value, dict) and is_dataclass(hint)):
        return value
    hints = {part.name: _hints(hint)[part.name] for part in fields(hint)}
    if missing := [path + name for name in hints if name not in value]:
        raise InputError(f"it lacks {quoted(missing)}")
    if unknown := [path + name for name in value if name not in hints]:
        raise InputError(f"{quoted(unknown)} is not a setting")
    return {name: _with_nones(value[name], hints[name], f"{path}{name}.") for name in hints}


def _validated(document: dict[str, Any]) -> Saved:
    from pydantic import TypeAdapter, ValidationError

    try:
        text = json.dumps(document, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError("it holds a date, or a number that is not finite") from error
    try:
        # Strict, and through JSON, so that a list becomes a tuple but "5" never becomes 5.
        return TypeAdapter(Saved).validate_json(text, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])).removeprefix("study.")
        raise InputError(f"at “{place}”, {first['msg'].removeprefix('Value error, ')}") from error


def _refuse_senseless(study: Study) -> None:
    for method in (study.main, study.other, *study.explored):
        Rule(method.alpha, method.delta, method.c)
    for drawing in filter(None, (study.drawing, study.truth)):
        Graph(drawing.names, drawing.edges)
    counts = Counter(variable.name for variable in study.preparation.variables)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"the variable {quoted(twice)} is listed twice")
    settings = study.settings
    if settings.seed < 0 or (settings.max_depth or 0) < 0:
        raise InputError("the seed and max_depth may not be negative")
    if not 1 <= settings.bootstrap_runs <= MOST_BOOTSTRAP_RUNS:
        raise InputError(f"bootstrap_runs must be from 1 to {MOST_BOOTSTRAP_RUNS:,}")


def has_rows(study: Study) -> bool:
    """A study may be no more than a drawing."""
    return study.source != Source()


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def match_files(source: Source, offered: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[DataFile]]:
    """The study's files that are among those offered, under any name; and those that are not."""
    by_hash = {fingerprint(content): content for content in offered.values()}
    found = {file.name: by_hash[file.sha256] for file in source.files if file.sha256 in by_hash}
    return found, [file for file in source.files if file.name not in found]


def with_other_files(study: Study, offered: Mapping[str, bytes]) -> tuple[Study, dict[str, bytes]]:
    """The study on changed data files, which the user has accepted. They are told apart by their names."""
    contents, absent = match_files(study.source, offered)
    alone = len(study.source.files) == len(offered) == 1
    files = []
    for file in study.source.files:
        if file in absent:
            name = next(iter(offered)) if alone else file.name
            if name not in offered:
                raise InputError(f"The study also needs the file “{name}”.")
            file = replace(file, name=name, sha256=fingerprint(offered[name]))
            contents[name] = offered[name]
        files.append(file)
    return replace(study, source=replace(study.source, files=tuple(files))), contents
