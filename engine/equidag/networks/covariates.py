"""Sample covariates from a second table."""

import re

import pandas as pd

from equidag.data.columns import as_numbers, stray_text, value_text
from equidag.errors import InputError, quoted

MOST_CODES = 12  # whole numbers with no more values than this are labels, as batches often are
_GROUPING = re.compile(r"batch|plate|site|cent(re|er)|lane", re.IGNORECASE)


def _key(name: object) -> str:
    """R writes "TCGA-A1" as "TCGA.A1" in a heading, and "101" as "X101"."""
    return re.sub(r"^X(?=\d)", "", re.sub(r"[\W_]", ".", value_text(name)))


def joined_covariates(samples: pd.DataFrame, covariates: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """`samples` with the columns of `covariates`, matched on whichever of those holds the samples' names."""
    if isinstance(samples.index, pd.RangeIndex):
        if len(covariates) != len(samples):
            raise InputError(
                f"The samples have no names, so the covariate file must have their {len(samples):,} rows in "
                f"the same order, but it has {len(covariates):,}. Add a column of names to both files."
            )
        matched = covariates
    else:
        wanted = samples.index.map(_key)
        keys = {name: covariates[name].map(_key) for name in covariates}
        column = max(keys, key=lambda name: wanted.isin(keys[name]).sum())
        if 2 * wanted.isin(keys[column]).sum() < len(wanted):
            raise InputError(
                f"No column of the covariate file holds the names of the samples, such as "
                f"{quoted(samples.index[:2])}. Give it a row for each sample, under the same name."
            )
        rows = covariates.set_axis(keys[column]).loc[lambda table: table.index.isin(wanted)]
        if rows.index.has_duplicates:
            repeated = quoted(rows[column][rows.index.duplicated()], 3)
            raise InputError(
                f"The covariate file has more than one row for {repeated}. Keep one row for each sample."
            )
        matched = rows.drop(columns=column).reindex(wanted)
    taken = {*genes, *samples.columns}
    matched = matched.rename(columns=lambda name: f"{name} (covariate)" if name in taken else name)
    return pd.concat([samples, matched.set_axis(samples.index)], axis=1)


def typed_covariates(covariates: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Each as numbers or as groups, and how to describe it."""
    typed, described = covariates.copy(), []
    for name in covariates:
        column = covariates[name]
        groups = column.nunique()
        if column.dtype.kind in "iuf":
            coded = (column % 1 == 0).all() and (groups <= MOST_CODES or bool(_GROUPING.search(name)))
        else:
            coded = not stray_text(column)
        if coded and 2 * groups > len(column):
            raise InputError(
                f"The covariate “{name}” has {groups:,} different values in {len(column):,} samples, so "
                "adjusting for it would leave almost nothing. Leave it out."
            )
        typed[name] = (
            column.map(value_text).astype(str) if coded else as_numbers(column.reset_index(drop=True))
        )
        described.append(f"{name} ({groups} groups)" if coded else name)
    return typed, described
