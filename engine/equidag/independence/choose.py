"""From data to a measure, refusing data that no search could use."""

import warnings
from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias, get_args

import numpy as np
import pandas as pd
import psutil

from equidag.blas import one_thread
from equidag.data.covariance import Covariance
from equidag.data.encode import Encoded, encode
from equidag.data.limits import FEWEST_ROWS
from equidag.data.overlap import never_together, related_variables
from equidag.data.relations import EXACT, NEAR, related_columns
from equidag.errors import InputError, quoted, refuse_other
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.measure import Learner, Measure, MeasureName, Missing
from equidag.independence.missing import complete_moments, moments_of
from equidag.independence.moments import chunks, scatter, to_correlation
from equidag.independence.oracle import Oracle

Data: TypeAlias = pd.DataFrame | Covariance | Measure

MOST_COLUMNS = 25_000  # their correlation matrix takes 5 GB


@one_thread()
def measure_of(
    data: Data,
    baseline: Sequence[str] = (),
    *,
    measure: MeasureName = "correlation",
    missing: Missing = "em",
    learner: Learner = "splines",
    ranks: bool = False,
    seed: int = 0,
) -> Measure:
    """Summarises the data once. Any search takes the result in place of the data."""
    for argument, value, kind in (
        ("measure", measure, MeasureName),
        ("missing", missing, Missing),
        ("learner", learner, Learner),
    ):
        refuse_other(argument, value, get_args(kind))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed is {seed}. Choose a whole number, 0 or more.")
    baseline = tuple(baseline)
    if isinstance(data, Oracle) and baseline:
        return Oracle(data.dag, data.hidden, baseline)
    if isinstance(data, Measure):
        if baseline and set(baseline) != set(data.baseline):
            raise InputError("This measure was made with another baseline. Pass the baseline to measure_of.")
        return data
    if isinstance(data, Covariance):
        if measure != "correlation" or ranks:
            raise InputError(
                "This measure needs the rows, not a matrix. Load them, or use partial correlation."
            )
        return _from_matrix(data.select(_baseline_last(data.names, baseline)) if baseline else data, baseline)
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"The data are a {type(data).__name__}. Give a pandas DataFrame, such as read_table's."
        )

    if baseline:
        data = data.rename(columns=str)
        data = data[_baseline_last(data.columns.tolist(), baseline)]
    if missing == "complete":
        data = data.dropna()
    _refuse_size(data.shape[1] - len(baseline), len(data), " with no gap" * (missing == "complete"))
    encoded = encode(data, lazily=not ranks and missing != "testwise")
    _refuse_size(encoded.values.shape[1], len(data))
    if ranks:
        encoded = encoded._replace(values=_normal_scores(encoded.values))
    products = scatter(encoded.values)[1]
    has_gaps = not np.isfinite(np.diagonal(products)).all()
    correlation = to_correlation(products)
    cautions = _check(data, encoded, correlation, has_gaps)

    nodes = len(encoded.names) - len(baseline)
    made: Measure
    if measure == "covariance":
        from equidag.independence.covariance import ExpectedCovariance

        made = ExpectedCovariance(data, baseline, learner=learner, seed=seed)
    elif measure == "odds_ratio":
        from equidag.independence.odds_ratio import OddsRatio

        made = OddsRatio(data, baseline, learner=learner, seed=seed)
    elif has_gaps and missing == "testwise":
        from equidag.independence.missing_slow import Testwise

        made = Testwise(encoded, nodes)
    elif has_gaps and missing == "impute":
        from equidag.independence.missing_slow import Imputed

        made = Imputed(data, nodes, seed)
    else:
        if has_gaps:
            moments = moments_of(encoded.values, encoded.start, nodes, missing)
        else:
            moments = complete_moments(correlation, len(data), encoded.start, nodes)
        made = PartialCorrelation(moments, encoded.names[:nodes], baseline)
    if made.n < FEWEST_ROWS:
        raise InputError(
            f"A typical pair of variables is observed together in only {made.n} rows. "
            "Leave out the variables that have the most gaps."
        )
    return _with_cautions(made, cautions)


def _from_matrix(data: Covariance, baseline: tuple[str, ...]) -> Measure:
    nodes = len(data.names) - len(baseline)
    _refuse_size(nodes, data.n)
    layout = Encoded(data.matrix, np.arange(len(data.names) + 1), data.names)
    correlation = to_correlation(data.matrix.copy())
    cautions = _check(data, layout, correlation, has_gaps=False)
    moments = complete_moments(correlation, data.n, layout.start, nodes)
    return _with_cautions(PartialCorrelation(moments, data.names[:nodes], baseline), cautions)


def _baseline_last(names: Sequence[str], baseline: tuple[str, ...]) -> list[str]:
    if unknown := [name for name in baseline if name not in names]:
        raise InputError(
            f"The baseline names {quoted(unknown)}, which the data do not have. Check the spelling."
        )
    return [*(name for name in dict.fromkeys(names) if name not in baseline), *baseline]


def _normal_scores(values: np.ndarray) -> np.ndarray:
    from scipy import special, stats

    scores = special.ndtri(
        stats.rankdata(values, axis=0, nan_policy="omit") / ((values == values).sum(axis=0) + 1)
    )
    return np.where(np.isinf(values), values, scores)


def _with_cautions(made: Measure, cautions: list[str]) -> Measure:
    made.warnings = (*made.warnings, *cautions)
    for caution in cautions:
        warnings.warn(caution, stacklevel=6)
    return made


def _refuse_size(columns: int, rows: int, kind_of_rows: str = "") -> None:
    if columns < 2:
        raise InputError("A graph needs at least two variables outside the baseline. Add a variable.")
    if columns > MOST_COLUMNS:
        raise InputError(f"There are {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Leave some out.")
    if columns > 2_000 and (needed := 10 * columns**2) > (free := psutil.virtual_memory().available):
        raise InputError(
            f"The correlations of {columns:,} columns need {needed / 1e9:.1f} GB of memory, and "
            f"{free / 1e9:.1f} GB are free. Keep fewer columns, such as those that vary most."
        )
    if rows < FEWEST_ROWS:
        raise InputError(f"There are too few rows{kind_of_rows}: {rows}. At least {FEWEST_ROWS} are needed.")


def _refuse_columns(faulty: np.ndarray, encoded: Encoded, fault: str) -> None:
    if faulty.any():
        names = encoded.owners(np.flatnonzero(faulty))
        raise InputError(f"{'Each of ' * (len(names) > 1)}{quoted(names)} {fault}")


def _check(
    data: pd.DataFrame | Covariance, encoded: Encoded, correlation: np.ndarray, has_gaps: bool
) -> list[str]:
    """Refuses columns that no test can use, and returns cautions about doubtful ones."""
    constant, cautions = np.isnan(correlation.diagonal()), []
    if has_gaps:
        extremes = np.vstack(
            [f.reduce(chunk) for chunk in chunks(encoded.values) for f in (np.fmin, np.fmax)]
        )
        low, high = np.fmin.reduce(extremes), np.fmax.reduce(extremes)
        _refuse_columns(np.isnan(low), encoded, "has no values. Leave it out.")
        _refuse_columns(
            np.maximum(-low, high) > 1e150,
            encoded,
            "has infinite values. Correct them, or mark them as missing.",
        )
        constant = low == high
        cautions += [
            f"{quoted([name])} is never observed on the same row as {quoted(others)}, "
            "so such an edge cannot be tested and stays."
            for name, others in islice(never_together(data).items(), 5)
        ]
    _refuse_columns(constant, encoded, "is constant: it has the same value in every row. Leave it out.")

    rows, related = data.n if isinstance(data, Covariance) else len(data), []
    if has_gaps:
        related = list(related_variables(data))
    elif rows > len(correlation) and (near := related_columns(correlation, NEAR)):
        related = [(tuple(encoded.owners(group)), True) for group in related_columns(correlation, EXACT, 1)]
        if rows > 2 * len(correlation):  # with fewer rows, chance alone comes close
            related += [(tuple(encoded.owners(group)), False) for group in near]
    for names, exact in related:
        if exact:
            raise InputError(
                f"{quoted(names)} are exactly related: one can be computed from the rest. "
                "Leave one of them out."
            )
        cautions.append(
            f"{quoted(names)} are almost exactly related, so their edges are unreliable. "
            "Consider leaving one out."
        )
    return cautions
