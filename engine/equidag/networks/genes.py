"""From an expression file as it was read to a table of samples by genes, ready for the search."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from equidag.data.columns import as_numbers, stray_text, value_text
from equidag.data.covariance import Covariance
from equidag.data.limits import FEWEST_ROWS
from equidag.errors import InputError, quoted
from equidag.knowledge import Knowledge
from equidag.networks.covariates import joined_covariates, typed_covariates
from equidag.networks.settings import NetworkSettings

MOST_GAPS = 0.2  # of a gene's values
MOST_SAMPLE_GAPS = 0.5
FEW_COLUMNS = 100  # below this any column may be a covariate, and a quartile says little about read depth
DEPTH = "read depth"

_GENE_HEADING = re.compile(r"gene|probe|symbol|entrez|ensembl|transcript|feature|protein", re.IGNORECASE)
_SAMPLE_HEADING = re.compile(r"sample|patient|subject|barcode|seqn", re.IGNORECASE)
_ID_HEADING = re.compile(r"^row$|^(id|name)|id$", re.IGNORECASE)
_ANNOTATION = re.compile(r"chr(om(osome)?)?|start|end|strand|(gene.?)?(length|id)|entrez.*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Expression:
    """A file turned so that each row is a sample. Its settings hold no None that the file can settle."""

    values: pd.DataFrame  # floats; the index holds the samples' names, if the file has any
    covariates: pd.DataFrame  # all that can be chosen
    settings: NetworkSettings
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Genes:
    """What the search gets. The covariates are the knowledge's baseline."""

    table: pd.DataFrame | Covariance
    knowledge: Knowledge = field(default_factory=Knowledge)
    steps: tuple[str, ...] = ()  # what was done to the data, as sentences

    @property
    def shape(self) -> tuple[int, int]:
        """Samples and genes."""
        table = self.table
        rows, columns = (table.n, len(table.names)) if isinstance(table, Covariance) else table.shape
        return rows, columns - len(self.knowledge.baseline)


def read_expression(
    table: pd.DataFrame, settings: NetworkSettings, covariates: pd.DataFrame | None = None
) -> Expression:
    """Works out whatever `settings` leave open. `covariates` is a second table, with a row per sample."""
    table = pd.DataFrame(table).rename(columns=str).reset_index(drop=True)
    named = _starts_with_names(table) if settings.names_first is None else settings.names_first
    genes_in = settings.genes_in or _direction(table, named)
    names = _distinct(table.iloc[:, 0]) if named else None
    values, others = _numbers(table.iloc[:, int(named) :], genes_in == "rows")
    notes = []
    if genes_in == "rows":
        if others.shape[1]:
            notes.append(f"Columns that describe the genes were left out: {quoted(others.columns, 4)}.")
        genes = [f"gene {row + 1}" for row in range(len(table))] if names is None else names
        values = pd.DataFrame(values.to_numpy().T, values.columns, genes)
        others = values.iloc[:, :0]
    elif names is not None:
        values.index = others.index = names
    if len(values) < FEWEST_ROWS or values.shape[1] < 2:
        raise InputError(
            f"With genes in {genes_in}, the table has {len(values):,} samples and {values.shape[1]:,} genes. "
            f"At least {FEWEST_ROWS} samples and 2 genes are needed. Check which way the table runs."
        )
    if values.shape[1] < FEW_COLUMNS:
        others = pd.concat([others, values], axis=1)
    if covariates is not None:
        others = joined_covariates(others, covariates, values.columns)

    cells = values.drop(columns=list(settings.covariates), errors="ignore").to_numpy()
    cells = cells[np.isfinite(cells)]
    unlogged = bool(len(cells) and cells.min() >= 0 and cells.max() > 100)
    counts = unlogged and values.shape[1] >= FEW_COLUMNS and bool((cells == cells.round()).all())
    settled = replace(
        settings,
        genes_in=genes_in,
        names_first=named,
        log=unlogged if settings.log is None else settings.log,
        depth=counts if settings.depth is None else settings.depth,
    )
    return Expression(values, others, settled, tuple(notes))


def prepare_genes(expression: Expression) -> Genes:
    """Drop what is mostly missing, take logs, filter by variance, and add the covariates."""
    settings, steps = expression.settings, list(expression.notes)
    if absent := [name for name in settings.covariates if name not in expression.covariates]:
        raise InputError(
            f"The genes are to be adjusted for {quoted(absent)}, which no open file has. "
            "Open the covariate file, or change the covariates."
        )
    covariates = expression.covariates[list(settings.covariates)]
    frame = expression.values.drop(columns=covariates.columns, errors="ignore")
    usable = covariates.notna().all(axis=1).to_numpy() & (frame.isna().mean(axis=1) <= MOST_SAMPLE_GAPS)
    if usable.sum() < FEWEST_ROWS or frame.shape[1] < 2:
        raise InputError(
            f"Only {usable.sum()} samples have all covariates and most of the {frame.shape[1]:,} genes. "
            f"At least {FEWEST_ROWS} samples and 2 genes are needed. Choose fewer covariates."
        )
    if not usable.all():
        steps.append(f"Samples that lack a covariate or most genes were left out ({(~usable).sum():,}).")
    values, names = frame[usable].to_numpy(copy=True), frame.columns
    if (infinite := np.isinf(values).any(axis=0)).any():
        raise InputError(
            f"{quoted(names[infinite], 4)} has infinite values, as the log of 0 gives. Use the counts."
        )
    if settings.log:
        if (negative := (values < 0).any(axis=0)).any():
            raise InputError(
                f"{quoted(names[negative], 4)} has negative values, so these are not counts. "
                "Switch off the log transform."
            )
        values = np.log2(values + 1)
        steps.append("Values were transformed to log₂(x + 1).")

    gaps = np.isnan(values)
    kept = gaps.mean(axis=0) <= MOST_GAPS
    if not kept.all():
        steps.append(f"Genes missing in over {MOST_GAPS:.0%} of samples were left out ({(~kept).sum():,}).")
    varying = np.fmax.reduce(values) > np.fmin.reduce(values)
    if (constant := kept & ~varying).any():
        steps.append(f"Constant genes were left out: {quoted(names[constant], 3)}.")
    kept &= varying
    if kept.sum() < 2:
        raise InputError("Fewer than two genes vary and are mostly recorded. Check the file.")
    values, gaps, names = values[:, kept], gaps[:, kept], names[kept]
    if gaps.any():
        values = np.where(gaps, np.nanmean(values, axis=0), values)
        steps.append(f"Missing values ({gaps.sum():,} of {gaps.size:,}) were replaced by their gene's mean.")

    covariates, described = typed_covariates(covariates[usable].reset_index(drop=True))
    # Before the filter, so that the depth does not depend on it. Genes that are mostly 0 would make it 0.
    expressed = np.median(values, axis=0) > values.min()
    if (
        settings.depth
        and expressed.any()
        and np.ptp(depth := np.quantile(values[:, expressed], 0.75, axis=1))
    ):
        covariates[DEPTH] = depth
        described.append(f"{DEPTH} (each sample's upper quartile)")
    if settings.most_genes and settings.most_genes < len(names):
        steps.append(f"Of {len(names):,} genes, the {settings.most_genes:,} that vary most were kept.")
        largest = np.sort(np.argsort(-values.var(axis=0))[: settings.most_genes])
        values, names = values[:, largest], names[largest]
    if described:
        steps.append(f"Every gene was adjusted for {', '.join(described)}.")
    table = pd.concat([pd.DataFrame(values, columns=names), covariates], axis=1)
    return Genes(table, Knowledge(baseline=list(covariates.columns)), tuple(steps))


def _starts_with_names(table: pd.DataFrame) -> bool:
    column, first, last = table.iloc[:, 0], table.columns[0], table.columns[-1]
    # "gene" heads a column of names, but not if the last column is "gene_900".
    hints = _GENE_HEADING, _SAMPLE_HEADING, _ID_HEADING
    hinted = any(hint.search(first) and not hint.search(last) for hint in hints)
    if column.dtype.kind in "iufb":
        return hinted and bool((column.dropna().astype(float) % 1 == 0).all())
    return hinted or (2 * column.nunique() > column.count() and not stray_text(column))


def _direction(table: pd.DataFrame, named: bool) -> Literal["columns", "rows"]:
    heading = table.columns[0]
    if not named or _SAMPLE_HEADING.search(heading):
        return "columns"
    return "rows" if _GENE_HEADING.search(heading) or len(table) > 2 * table.shape[1] >= 20 else "columns"


def _distinct(column: pd.Series) -> pd.Index:
    """Several probes can carry one gene's name."""
    names = column.map(value_text, na_action="ignore").astype(object).fillna("unnamed")
    repeat = names.groupby(names).cumcount() + 1
    return pd.Index(names.where(repeat == 1, names + " #" + repeat.astype(str)).tolist())


def _numbers(table: pd.DataFrame, genes_in_rows: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The measurements, and the other columns."""
    measured = np.array([dtype.kind in "iuf" for dtype in table.dtypes], bool)
    described = np.array([genes_in_rows and bool(_ANNOTATION.fullmatch(name)) for name in table], bool)
    for name in table.columns[~measured & ~described]:
        if stray_text(table[name]):
            as_numbers(table[name])  # refuses, and names the text
    measured &= ~described
    values = table.loc[:, measured]
    numbers = pd.DataFrame(values.to_numpy(float, na_value=np.nan), columns=values.columns)
    return numbers, table.loc[:, ~measured]
