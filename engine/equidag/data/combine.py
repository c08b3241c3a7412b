"""Several files as one table: files with the same columns are stacked, and the stacks are joined on an ID."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from equidag.data.cells import typed
from equidag.data.codebook import annotate, codebook
from equidag.data.columns import holds_numbers, value_text
from equidag.data.guess import SOURCE_FILE, guess_column, is_id_name
from equidag.data.join import hold_the_same_people, joined
from equidag.data.limits import refuse_large_table
from equidag.data.recipe import Source
from equidag.errors import InputError, quoted

# What R, pandas and SAS call the row numbers that they add. These differ from file to file.
_COUNTER = re.compile(r"row(names)?|index|obs|x|v1|\.\.\.1|unnamed: 0", re.IGNORECASE)


def shared_columns(tables: Sequence[pd.DataFrame]) -> list[str]:
    first, *others = _one_spelling(tables)
    return [name for name in first if all(name in other for other in others)]


def proposed(source: Source, tables: Sequence[pd.DataFrame]) -> Source:
    """The likeliest way to combine the files."""
    tables, shared = _one_spelling(tables), shared_columns(tables)
    counters = [name for name in shared if _COUNTER.fullmatch(name) and holds_numbers(tables[0][name])]
    shared = [name for name in shared if name not in counters]
    ids = [name for name in shared if is_id_name(name)]
    ids += [name for name in shared if guess_column(tables[0][name]).unfit == "ID" and name not in ids]
    key = sorted(ids, key=lambda name: not all(table[name].is_unique for table in tables))[:1]

    def alike(a: pd.DataFrame, b: pd.DataFrame) -> bool:
        a, b = a.drop(columns=counters), b.drop(columns=counters)
        own, other = set(a) - set(key), set(b) - set(key)
        if 2 * len(own & other) <= min(len(own), len(other)):
            return False
        # A laboratory's file often repeats age and sex.
        return own == other or not key or not hold_the_same_people(a, b, key)

    firsts = [
        next(at for at, other in enumerate(tables) if other is table or alike(table, other))
        for table in tables
    ]
    files = tuple(
        replace(file, part=sorted(set(firsts)).index(first))
        for file, first in zip(source.files, firsts, strict=True)
    )
    return replace(source, files=files, key=tuple(key))


def combined(source: Source, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(tables) == 1:
        return tables[0]
    named = dict(zip((file.name for file in source.files), _one_spelling(tables), strict=True))
    notes: list[str] = []
    parts: dict[str, pd.DataFrame] = {}
    for part in sorted({file.part for file in source.files}):
        files = {file.name: named[file.name] for file in source.files if file.part == part}
        parts[" + ".join(files)] = _stacked(files, notes, mark=not parts)
    table, names = joined(parts, source, notes) if len(parts) > 1 else (next(iter(parts.values())), [{}])
    entries: dict[str, dict[str, object]] = {"labels": {}, "value_labels": {}, "missing_codes": {}}
    for part_table, renamed in zip(parts.values(), names, strict=True):
        for entry, merged in entries.items():
            merged |= {renamed.get(name, name): value for name, value in codebook(part_table)[entry].items()}
    notes += [f"{name}: {note}" for name, read in named.items() for note in codebook(read)["notes"]]
    table.attrs = {}
    return annotate(table, *notes, **entries)


def _one_spelling(tables: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """With "seqn" in a later file named as "SEQN" is in an earlier one."""
    spelling: dict[str, str] = {}
    aligned = []
    for table in tables:
        names = {
            name: first
            for name in table
            if (first := spelling.setdefault(name.casefold(), name)) not in table
        }
        book = {
            entry: {names.get(name, name): value for name, value in codebook(table)[entry].items()}
            for entry in ("labels", "value_labels", "missing_codes")
        }
        aligned.append(annotate(table.rename(columns=names), **book) if names else table)
    return aligned


def _stacked(files: dict[str, pd.DataFrame], notes: list[str], mark: bool) -> pd.DataFrame:
    tables = list(files.values())
    if len(tables) == 1:
        return tables[0]
    everywhere = set.intersection(*map(set, tables))
    if not everywhere:
        raise InputError(
            f"{quoted(files)} have no column in common, so they cannot be stacked. Join them instead."
        )
    refuse_large_table(sum(map(len, tables)), len(set.union(*map(set, tables))))
    table = pd.concat(tables, ignore_index=True)
    notes.append(f"Stacked {' and '.join(f'{name} ({len(rows):,} rows)' for name, rows in files.items())}.")
    if partial := [name for name in table if name not in everywhere]:
        notes.append(f"Not in every stacked file, and so partly empty: {quoted(partial, 5)}.")
    for name in table:
        kinds = [part[name].dtype for part in tables if name in part]
        if all(isinstance(kind, pd.CategoricalDtype) for kind in kinds):
            table[name] = table[name].astype(_one_order(kinds))
        elif table[name].dtype.kind == "O":  # text in one file may be numbers, or in other case, in the next
            table[name] = typed(table[name].map(value_text, na_action="ignore"), ".", notes)
    if mark and SOURCE_FILE not in table:
        table[SOURCE_FILE] = pd.Categorical.from_codes(
            np.repeat(range(len(files)), list(map(len, tables))), list(files)
        )
    books = [codebook(part) for part in tables]
    return annotate(
        table,
        labels={name: label for book in reversed(books) for name, label in book["labels"].items()},
        missing_codes={name: codes for book in books for name, codes in book["missing_codes"].items()},
        value_labels=_agreed_labels(files),
    )


def _one_order(kinds: list[pd.CategoricalDtype]) -> pd.CategoricalDtype:
    """Ordered categories stay so if they are codes, or if one file has them all."""
    levels = pd.Index([level for kind in kinds for level in kind.categories]).unique()
    fullest = max(kinds, key=lambda kind: len(kind.categories))
    ordered = all(kind.ordered for kind in kinds)
    if levels.dtype.kind in "iuf":
        return pd.CategoricalDtype(levels.sort_values(), ordered)
    is_whole = len(fullest.categories) == len(levels)
    return pd.CategoricalDtype(fullest.categories if is_whole else levels, ordered and is_whole)


def _agreed_labels(files: dict[str, pd.DataFrame]) -> dict[str, dict[str, str]]:
    agreed: dict[str, dict[str, str]] = {}
    for file, table in files.items():
        for name, labels in codebook(table)["value_labels"].items():
            for code, label in labels.items():
                earlier = agreed.setdefault(name, {}).setdefault(code, label)
                if earlier.casefold() != label.casefold():
                    raise InputError(
                        f"Code {code} of “{name}” means “{label}” in {file}, but “{earlier}” in an "
                        "earlier file. Give the files the same codes before stacking them."
                    )
    return agreed
