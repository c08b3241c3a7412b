"""Several files as one table: files with the same columns are stacked, and the stacks are joined on an ID."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from equidag.data.cells import typed
from equidag.data.codebook import annotate, codebook
from equidag.data.columns import value_text
from equidag.data.guess import SOURCE_FILE, guess_column, is_id_name
from equidag.data.limits import refuse_large_table
from equidag.data.recipe import Source
from equidag.errors import InputError, quoted


def shared_columns(tables: Sequence[pd.DataFrame]) -> list[str]:
    first, *others = _one_spelling(tables)
    return [name for name in first if all(name in other for other in others)]


def proposed(source: Source, tables: Sequence[pd.DataFrame]) -> Source:
    """The likeliest way to combine the files."""
    tables, shared = _one_spelling(tables), shared_columns(tables)
    ids = [name for name in shared if is_id_name(name)]
    ids += [name for name in shared if guess_column(tables[0][name]).unfit == "ID" and name not in ids]
    key = sorted(ids, key=lambda name: not all(table[name].is_unique for table in tables))[:1]

    def alike(a: pd.DataFrame, b: pd.DataFrame) -> bool:
        own, other = set(a) - set(key), set(b) - set(key)
        return 2 * len(own & other) > min(len(own), len(other))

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
    notes = [f"{name}: {note}" for name, table in named.items() for note in codebook(table)["notes"]]
    parts: dict[str, pd.DataFrame] = {}
    for part in sorted({file.part for file in source.files}):
        files = {file.name: named[file.name] for file in source.files if file.part == part}
        parts[" + ".join(files)] = _stacked(files, notes, mark=not parts)
    table, names = _joined(parts, source, notes) if len(parts) > 1 else (next(iter(parts.values())), [{}])
    entries: dict[str, dict[str, object]] = {"labels": {}, "value_labels": {}, "missing_codes": {}}
    for part_table, renamed in zip(parts.values(), names, strict=True):
        for entry, merged in entries.items():
            merged |= {renamed.get(name, name): value for name, value in codebook(part_table)[entry].items()}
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
            table[name] = table[name].astype("category")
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


def _joined(
    parts: dict[str, pd.DataFrame], source: Source, notes: list[str]
) -> tuple[pd.DataFrame, list[dict[str, str]]]:
    """The table, and for each part the new names of its columns that clash with earlier ones."""
    key = list(source.key)
    if not key or not all(set(key) <= set(table) for table in parts.values()):
        raise InputError("To join these files, choose an ID column that every one of them has.")
    as_text = [name for name in key if len({table[name].dtype.kind in "iuf" for table in parts.values()}) > 1]
    indexed = {name: _by_id(name, table, key, as_text) for name, table in parts.items()}
    indexes = [table.index for table in indexed.values()]
    every = reduce(lambda a, b: a.union(b, sort=False), indexes)
    matched = reduce(lambda a, b: a.intersection(b, sort=False), indexes)
    if matched.empty:
        raise InputError(
            f"No value of {quoted(key)} is in all of {quoted(parts)}. Choose another ID, or stack the files "
            "if they hold different people."
        )
    rows = {"all": every, "first": indexes[0], "matched": matched}[source.keep]
    refuse_large_table(len(rows), sum(table.shape[1] for table in indexed.values()))
    notes.append(
        f"Joined on {quoted(key)}: {len(every):,} IDs in all, {len(matched):,} in every file, "
        f"{len(every) - len(matched):,} unmatched. {len(rows):,} rows were kept."
    )
    columns: dict[str, pd.Series] = {}
    names: list[dict[str, str]] = []
    for part, table in indexed.items():
        if len(table) < len(every):
            notes.append(f"{part} has {len(table):,} of the IDs, and lacks {len(every) - len(table):,}.")
        names.append({})
        for name, column in table.reindex(rows).items():
            if name in columns and not columns[name].equals(column):
                names[-1][name] = f"{name} ({part})"
                notes.append(f"Another file has a different “{name}”, so this one is “{name} ({part})”.")
            columns[names[-1].get(name, name)] = column.astype(float) if column.dtype == object else column
    return pd.DataFrame(columns).reset_index(), names


def _by_id(part: str, table: pd.DataFrame, key: list[str], as_text: list[str]) -> pd.DataFrame:
    if gaps := int(table[key].isna().any(axis=1).sum()):
        raise InputError(
            f"In {part}, {quoted(key)} is empty in {gaps:,} of the rows. Fill it in, or remove them."
        )
    table = table.assign(**{name: table[name].map(value_text) for name in as_text}).set_index(key)
    if (repeated := table.index[table.index.duplicated()].unique()).size:
        raise InputError(
            f"In {part}, {quoted(key)} has duplicate values ({quoted(map(value_text, repeated[:3]))}; "
            f"{len(repeated):,} in all), so rows cannot be matched one to one. Choose another ID, add a "
            "second ID column such as the visit, or remove the duplicates."
        )
    return table
