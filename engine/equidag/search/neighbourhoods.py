"""PenPC's step 1: regress each variable on all others, and choose each fit by the extended BIC."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import gammaln

from equidag.parallel import parallel_map
from equidag.search.log_penalty import STEPS, Scratch, best_supports, solve_path

Penalty = Literal["log", "lasso"]

TAUS = {"log": np.logspace(-4, 0, 10), "lasso": np.array([np.inf])}
PATIENCE = 5.0  # a path ends when its BIC is above its best by the price of this many first variables
TASK_SIZE = 80_000  # regressions in one task, times variables: about a tenth of a second


@dataclass(frozen=True, eq=False)
class Path:
    """One variable's fits at one τ, from the largest λ down to where the path ended."""

    tau: float
    lambdas: np.ndarray
    bic: np.ndarray
    variables: np.ndarray  # all that enter anywhere, in the order in which they do
    coefficients: np.ndarray  # (λ, variables), for standardised variables


def bic_prices(size: int, n: float) -> np.ndarray:
    """k log n + 2 log C(p − 1, k), for each k up to n / log n."""
    k = np.arange(min(size - 1, int(n / np.log(n))) + 1)
    return k * np.log(n) + 2 * (gammaln(size) - gammaln(k + 1) - gammaln(size - k))


def selections(
    correlation: np.ndarray, n: float, penalty: Penalty = "log", patience: float = PATIENCE
) -> np.ndarray:
    """Rows (variable, a variable that its regression selects)."""
    size = len(correlation)
    prices = bic_prices(size, n)
    fit = partial(_select, correlation, float(n), TAUS[penalty], prices, patience * prices[1])
    tasks = np.array_split(np.arange(size), min(size, -(-size * size // TASK_SIZE)))
    return np.concatenate(parallel_map(fit, tasks, "Step 1: regressing each variable on all others"))


def _select(
    correlation: np.ndarray,
    n: float,
    taus: np.ndarray,
    prices: np.ndarray,
    patience: float,
    nodes: np.ndarray,
) -> np.ndarray:
    chosen = best_supports(
        correlation, n, taus, prices, patience, nodes, Scratch.of(len(correlation), len(prices) - 1)
    )
    rows, places = np.nonzero(chosen >= 0)
    return np.column_stack([nodes[rows], chosen[rows, places]])


def solution_paths(
    correlation: np.ndarray, n: float, variable: int, penalty: Penalty = "log", patience: float = PATIENCE
) -> list[Path]:
    """The fits among which `selections` chooses for one variable: a path for each τ."""
    prices, paths = bic_prices(len(correlation), n), []
    scratch = Scratch.of(len(correlation), len(prices) - 1)
    for tau in TAUS[penalty]:
        lambdas, bic = np.empty(STEPS), np.empty(STEPS)
        support, values = np.empty((STEPS, len(prices) - 1), np.int64), np.empty((STEPS, len(prices) - 1))
        steps = solve_path(
            correlation,
            variable,
            float(n),
            tau,
            prices,
            patience * prices[1],
            lambdas,
            bic,
            support,
            values,
            scratch,
        )
        rows, places = np.nonzero(support[:steps] >= 0)
        entered = support[rows, places].tolist()
        column = {name: at for at, name in enumerate(dict.fromkeys(entered))}
        coefficients = np.zeros((steps, len(column)))
        coefficients[rows, [column[name] for name in entered]] = values[rows, places]
        paths.append(Path(tau, lambdas[:steps], bic[:steps], np.array(list(column), np.int64), coefficients))
    return paths
