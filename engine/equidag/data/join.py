"""Tables about the same people, side by side."""

from collections.abc import Sequence
from functools import reduce

import pandas as pd

from equidag.data.columns import holds_numbers, value_text
from equidag.data.limits import refuse_large_table
from equidag.data.recipe import Source
from equidag.errors import InputError, quoted


def joined(
    parts: dict[str, pd.DataFrame], source: Source, notes: list[str]
) -> tuple[pd.DataFrame, list[dict[str, str]]]:
    """The table, and for each part the new names of its columns that clash with earlier ones."""
    key = list(source.key)
    if not key or not all(set(key) <= set(table) for table in parts.values()):
        raise InputError(
            "To join these files, choose an ID column that every one of them has. It must have the same name "
            "in each."
        )
    tables = zip(parts, _with_one_id(list(parts.values()), key), strict=True)
    indexed = {name: _by_id(name, table, key) for name, table in tables}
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
            column = column.astype(float) if column.dtype == object else column
            if name in columns and _disagreement(columns[name], column):
                names[-1][name] = f"{name} ({part})"
                notes.append(f"Another file has a different “{name}”, so this one is “{name} ({part})”.")
            elif name in columns:
                column = _completed(columns[name], column)
            columns[names[-1].get(name, name)] = column
    return pd.DataFrame(columns).reset_index(), names


def hold_the_same_people(a: pd.DataFrame, b: pd.DataFrame, key: list[str]) -> bool:
    """Whether most IDs are in both, with the same values in the columns that the two share."""
    a, b = (table.set_index(key) for table in _with_one_id([a, b], key))
    if not (a.index.is_unique and b.index.is_unique):
        return False
    fewer = min(len(a), len(b))
    a, b = a.align(b, "inner")
    return 2 * len(a) > fewer and all(_disagreement(a[name], b[name]) < 0.05 for name in a)


def _disagreement(a: pd.Series, b: pd.Series) -> float:
    """The share of different values in the rows that have both. With no such row, nothing agrees."""
    both = a.notna() & b.notna()
    if not both.any():
        return float(a.notna().any() and b.notna().any())
    return float((a[both].astype(object) != b[both].astype(object)).mean())


def _completed(a: pd.Series, b: pd.Series) -> pd.Series:
    """A column that two files share, with each one's people."""
    if not (a.isna() & b.notna()).any():
        return a
    whole = a.astype(object).fillna(b.astype(object)).infer_objects()
    if isinstance(a.dtype, pd.CategoricalDtype):
        return whole.astype(a.dtype if whole.dropna().isin(a.cat.categories).all() else "category")
    return whole.astype(float) if whole.dtype == object else whole


def _with_one_id(tables: Sequence[pd.DataFrame], key: list[str]) -> Sequence[pd.DataFrame]:
    """With 7 and "007", or "p7" and "P7", spelt as in the first file, unless a file holds both."""
    for name in key:
        if all(holds_numbers(table[name]) for table in tables):
            continue
        ids = [
            table[name].astype(object).map(value_text, na_action="ignore").astype("str") for table in tables
        ]
        loose = [texts.str.lower().str.replace(r"^0+(\d+)$", r"\1", regex=True) for texts in ids]
        if all(a.nunique() == b.nunique() for a, b in zip(ids, loose, strict=True)):
            spelling = pd.concat(ids).groupby(pd.concat(loose).array).first()
            ids = [texts.map(spelling) for texts in loose]
        tables = [table.assign(**{name: texts}) for table, texts in zip(tables, ids, strict=True)]
    return tables


def _by_id(part: str, table: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    if gaps := int(table[key].isna().any(axis=1).sum()):
        raise InputError(
            f"In {part}, {quoted(key)} is empty in {gaps:,} of the rows. Fill it in, or remove them."
        )
    table = table.set_index(key)
    if (repeated := table.index[table.index.duplicated()].unique()).size:
        raise InputError(
            f"In {part}, {quoted(key)} has duplicate values ({quoted(map(value_text, repeated[:3]))}; "
            f"{len(repeated):,} in all), so rows cannot be matched one to one. Choose another ID, add a "
            "second ID column such as the visit, or remove the duplicates."
        )
    return table
