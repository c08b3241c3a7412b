"""What the order search minimises, and the knowledge that binds it.

A variable's score is its Gaussian BIC on its parents, n log det(residual covariance) + (coefficients) log n.
An ordering's score is the sum, with each variable on its best parents among its predecessors.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equidag.data.encode import columns_of
from equidag.data.relations import EXACT
from equidag.errors import InputError
from equidag.independence.moments import Moments
from equidag.knowledge import Knowledge

TIE = 1e-6  # scores closer than this are equal, as those of Markov equivalent DAGs are but for rounding


class Problem(NamedTuple):
    """Nodes are in an order that the data fix, so that no tie is broken by a column's place."""

    correlation: np.ndarray  # over columns
    start: np.ndarray  # node v owns the columns start[v]:start[v + 1]
    n: float
    allowed: np.ndarray  # [v, u]: u may be a parent of v
    required: np.ndarray  # [v, u]: u must be
    before: np.ndarray  # [v, u]: u comes before v in every ordering


class NearBest(NamedTuple):
    """DAGs from the best onwards. Each has a parent set or lacks an edge as no earlier one does."""

    parents: np.ndarray  # [dag, v, u]
    excess: np.ndarray  # of each DAG's score over the best
    complete: bool  # no budget cut the list short


def order_problem(moments: Moments, names: Sequence[str], knowledge: Knowledge) -> tuple[Problem, np.ndarray]:
    """The problem, and the place in it of each of the given nodes."""
    n, columns = moments.n - moments.adjusted, len(moments.correlation)
    if n < 2 * columns:
        raise InputError(
            f"The order search needs twice as many rows as columns, and has {n:,} rows for {columns} "
            "columns (a category has one for each level but the first). Use fewer variables, or PC."
        )
    white, width = _whitened(moments)
    start = np.concatenate([[0], np.cumsum(width)])
    strength = np.add.reduceat((white**2).sum(axis=1), start[:-1]).round(9)
    order = sorted(range(len(names)), key=lambda v: (-width[v], strength[v], names[v]))
    at = columns_of(start, order)

    place = {names[v]: i for i, v in enumerate(order)}
    required, forbidden = np.zeros((2, len(names), len(names)), bool)
    for arrows, marked in ((knowledge.required, required), (knowledge.forbidden, forbidden)):
        for cause, effect in arrows:
            if cause in place and effect in place:  # not the baseline, which is regressed out
                marked[place[effect], place[cause]] = True
    tier = np.array([knowledge.tier_of.get(name, np.nan) for name in place])
    before = required | (tier < tier[:, None])
    allowed = ~(forbidden | before.T | np.eye(len(names), dtype=bool))
    first = np.concatenate([[0], np.cumsum(width[order])])
    return Problem(white[np.ix_(at, at)], first, float(n), allowed, required, before), np.argsort(order)


def _whitened(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Correlations with each category's dummies made uncorrelated, and the columns that each node keeps.

    The reference level is then immaterial, and a level that a resample lacks costs no column.
    """
    correlation, width = moments.correlation.copy(), np.diff(moments.start)
    constant = np.isnan(np.diagonal(correlation))
    correlation[constant] = correlation[:, constant] = 0
    if np.isfinite(correlation).all():
        whitening, kept = np.eye(len(correlation)), np.ones(len(correlation), bool)
        for v in np.flatnonzero(width > 1):
            own = slice(moments.start[v], moments.start[v + 1])
            spread, axes = np.linalg.eigh(correlation[own, own])
            whitening[own, own] = (axes / np.sqrt(spread.clip(EXACT))).T
            kept[own.start : own.stop - 1] = spread[:-1] > EXACT
            width[v] = kept[own].sum()
        white = whitening[kept] @ correlation @ whitening[kept].T
        np.fill_diagonal(white, 1)
        if np.linalg.eigvalsh(white)[0] > EXACT:
            return white, width
    raise InputError(
        "The order search needs one consistent correlation matrix, and these data give none: some "
        "variables are exactly related or never observed together, or the correlations come from "
        "different rows. Leave such a variable out, or use the default handling of missing values."
    )
