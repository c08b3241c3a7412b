"""Two ways with gaps that need more than one correlation matrix, and so go through the plain loop."""

from abc import abstractmethod
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from equidag.data.encode import Encoded, encode
from equidag.independence.correlation import FisherScale
from equidag.independence.imputation import IMPUTATIONS, imputations
from equidag.independence.measure import UNTESTABLE, Association
from equidag.independence.missing import observed_cells
from equidag.independence.moments import given_baseline, scatter, to_correlation
from equidag.independence.presence import presence_of

REMEMBERED = 500_000


class _WithGaps(FisherScale):
    """The first `nodes` variables are searched, and the rest are the baseline."""

    def __init__(self, encoded: Encoded, nodes: int) -> None:
        self.names, self.baseline = encoded.names[:nodes], encoded.names[nodes:]
        self._start = encoded.start
        observed = observed_cells(encoded.values, encoded.start)
        self._observed = observed[:nodes] & observed[nodes:].all(axis=0)
        self.n = presence_of(self._observed).median_overlap()
        self._remembered = lru_cache(REMEMBERED)(self._test)

    def association(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        return self._remembered(*given, min(x, y), max(x, y))

    @abstractmethod
    def _test(self, *nodes: int) -> Association:
        """Of the last two nodes, given the rest."""

    def _partial(self, rows: np.ndarray) -> tuple[np.ndarray, int]:
        return given_baseline(to_correlation(scatter(rows)[1]), self._start, len(self.names))


class Testwise(_WithGaps):
    """Each test uses the rows that are complete on its own variables."""

    def __init__(self, encoded: Encoded, nodes: int) -> None:
        super().__init__(encoded, nodes)
        self._values = np.nan_to_num(np.ascontiguousarray(encoded.values))  # a test never reads these zeros
        self._gappy = frozenset(
            np.flatnonzero(self._observed.sum(axis=1) < self._observed.any(axis=0).sum()).tolist()
        )
        self._subset = lru_cache(max(1, 10**7 // self._values.shape[1] ** 2))(self._complete_on)

    def _complete_on(self, nodes: frozenset[int]) -> tuple[np.ndarray, int, int]:
        rows = self._values[self._observed[list(nodes)].all(axis=0) & self._observed.any(axis=0)]
        return (*self._partial(rows), len(rows)) if len(rows) else (rows, 0, 0)

    def _test(self, *nodes: int) -> Association:
        correlation, adjusted, n = self._subset(self._gappy.intersection(nodes))
        return (
            self._estimate(correlation[None], self._start, list(nodes), n, adjusted)[0] if n else UNTESTABLE
        )


class Imputed(_WithGaps):
    """Each test is pooled over imputations by Rubin's rules, or for categories by Li and others' D2."""

    def __init__(self, table: pd.DataFrame, nodes: int, seed: int) -> None:
        super().__init__(encode(table), nodes)
        filled = [self._partial(encode(one).values) for one in imputations(table, IMPUTATIONS, seed)]
        self._stack, self._adjusted, self._rows = (
            np.array([matrix for matrix, _ in filled]),
            filled[0][1],
            len(table),
        )

    def _test(self, *nodes: int) -> Association:
        if not (self._observed[nodes[-2]] & self._observed[nodes[-1]]).any():
            return UNTESTABLE
        each = self._estimate(self._stack, self._start, list(nodes), self._rows, self._adjusted)
        if (first := each[0]) is UNTESTABLE:
            return UNTESTABLE
        t, m, df = np.array([one.t for one in each]), len(each), first.df
        added = max((1 + 1 / m) * t.var(ddof=1) / first.s**2, 1e-6)  # variance due to the gaps, relatively
        s, freedom = first.s * (1 + added) ** 0.5, (m - 1) * (1 + 1 / added) ** 2
        if df == 1:  # widened to Student's interval, since the rule takes t/s as normal
            return Association(
                t.mean(), s * special.stdtrit(freedom, 0.975) / special.ndtri(0.975), self._rows
            )
        d2 = max(np.mean(t**2) / first.s**2 / df - (m + 1) / (m - 1) * added, 0) / (1 + added)
        p = special.fdtrc(df, freedom * df ** (-3 / m), d2)
        return Association(s * np.sqrt(special.chdtri(df, p) if p > 1e-300 else df * d2), s, self._rows, df)
