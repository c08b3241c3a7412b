"""Coordinate descent for the log penalty, on a correlation matrix R.

For one variable with correlations r to the others, minimise ½(1 − 2b′r + b′Rb) + λ Σ log(|b| + τ).
τ = ∞ stands for the lasso, λ Σ |b|.

The log penalty has many local minima, and cyclic descent would reach one that depends on the order of the
columns. So variables enter one at a time, the most strongly correlated with the residual first, and only
those that have entered are cycled over. Looking for the next one is the only step that costs O(p), and a
shortlist with a bound on all other variables often spares it.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

STEPS = 100  # values of λ on a path
DECADES = 4
TOLERANCE = 1e-7  # on a coefficient's change in one sweep
MOST_SWEEPS = 1000
SMALLEST_RSS = 1e-10  # an exact fit leaves only rounding error
SHORTLIST = 0.85  # of the largest slope
FOLDS = 16

_inner = njit(cache=True, nogil=True, error_model="numpy")
_summing = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


class Scratch(NamedTuple):
    """Room that one thread reuses from path to path."""

    rows: np.ndarray  # the node's row of the matrix and then the active ones, in single precision
    held: np.ndarray  # which variable each of those rows is
    slopes: np.ndarray
    peaks: np.ndarray
    shortlist: np.ndarray

    @classmethod
    def of(cls, size: int, most: int) -> "Scratch":
        rows, held = np.empty((most + 2, size), np.float32), np.full(most + 2, -1)
        slopes, peaks = np.empty(size, np.float32), np.empty(-(-size // FOLDS), np.float32)
        return cls(rows, held, slopes, peaks, np.empty(size + 1, np.int64))


@_inner
def minimiser(z: float, lam: float, tau: float) -> float:
    """The b that minimises ½(b − z)² plus the penalty: the larger stationary point if it beats 0."""
    size = abs(z)
    if tau == np.inf:
        return math.copysign(max(size - lam, 0.0), z)
    discriminant = (size + tau) ** 2 - 4 * lam
    if discriminant <= 0:
        return 0.0
    b = (size - tau + math.sqrt(discriminant)) / 2
    if b <= 0 or (size * tau <= lam and lam * math.log1p(b / tau) >= b * (size - b / 2)):
        return 0.0
    return math.copysign(b, z)


@_inner
def _emptying_lambda(z: float, tau: float) -> float:
    """The smallest λ at which a variable with correlation z stays out."""
    low, high = 0.0, z if tau == np.inf else (z + tau) ** 2 / 4
    for _ in range(40):
        middle = (low + high) / 2
        if minimiser(z, middle, tau) == 0:
            high = middle
        else:
            low = middle
    return high * (1 + 1e-9)


@_summing
def _newton_step(
    gram: np.ndarray,
    b: np.ndarray,
    slope: np.ndarray,
    k: int,
    lam: float,
    tau: float,
    curvature: float,
    work: np.ndarray,
) -> bool:
    """Move towards the minimum for the present signs, which descent nears slowly if columns are correlated.

    `curvature` is 1, or 0 to replace the penalty by its tangent, which also works where the objective is not
    convex. The move stops where a sign would change, and is made only if the objective falls.
    """
    move = work[-1]
    for i in range(k):  # Cholesky's factor, and the forward substitution along with it
        pull = lam if tau == np.inf else lam / (abs(b[i]) + tau)
        pivot = gram[i, i] - curvature * pull / (abs(b[i]) + tau)
        rest = slope[i] - math.copysign(pull, b[i])
        for j in range(i):
            entry = gram[i, j]
            for m in range(j):
                entry -= work[i, m] * work[j, m]
            entry *= work[j, j]
            work[i, j] = entry
            pivot -= entry * entry
            rest -= entry * move[j]
        if pivot < 1e-10:
            return False
        work[i, i] = 1 / math.sqrt(pivot)
        move[i] = rest * work[i, i]
    share = 1.0
    for i in range(k - 1, -1, -1):
        move[i] *= work[i, i]
        if (b[i] + move[i]) * b[i] < 0:
            share = min(share, -b[i] / move[i])
        for j in range(i):
            move[j] -= work[i, j] * move[i]
    for i in range(k):
        move[i] *= share
    shift, change, growth = work[-2], 0.0, 1.0
    for i in range(k):
        total = 0.0
        for j in range(k):
            total += gram[i, j] * move[j]
        shift[i] = total
        change += move[i] * (total / 2 - slope[i])
        if tau == np.inf:
            change += lam * (abs(b[i] + move[i]) - abs(b[i]))
        else:
            growth *= (abs(b[i] + move[i]) + tau) / (abs(b[i]) + tau)
    if not change + lam * math.log(growth) < 0:
        return False
    for i in range(k):
        b[i] += move[i]
        slope[i] -= shift[i]
    return True


@_inner
def _descend(
    gram: np.ndarray,
    active: np.ndarray,
    b: np.ndarray,
    slope: np.ndarray,
    k: int,
    lam: float,
    tau: float,
    work: np.ndarray,
) -> int:
    """Minimise over the k active variables, drop those that reach 0, and return how many are left.

    `slope` is r − Rb, the covariance of each with the residual.
    """
    for _ in range(MOST_SWEEPS):
        largest = 0.0
        i = k - 1  # the newest first, since it has the farthest to go
        while i >= 0:
            new = minimiser(b[i] + slope[i], lam, tau)
            change = new - b[i]
            b[i] = new
            largest = max(largest, abs(change))
            for j in range(k):
                slope[j] -= gram[i, j] * change
            if new == 0:
                k -= 1
                active[i], b[i], slope[i] = active[k], b[k], slope[k]
                for j in range(k):
                    gram[i, j] = gram[j, i] = gram[k, j]
                gram[i, i] = 1.0
            i -= 1
        if largest < TOLERANCE:
            break
        if not _newton_step(gram, b, slope, k, lam, tau, 1.0, work):
            _newton_step(gram, b, slope, k, lam, tau, 0.0, work)
    return k


@_summing
def _survey(
    matrix: np.ndarray, node: int, active: np.ndarray, b: np.ndarray, k: int, scratch: Scratch
) -> tuple[int, float]:
    """Shortlist the inactive variables with the largest slopes. Returns how many, and a bound on the rest.

    Single precision doubles the speed. The bound allows for it, and the shortlist is then judged exactly.
    """
    rows, held, slopes, peaks, shortlist = scratch
    size, total = len(slopes), 1.0
    for i in range(k + 1):
        variable, row = active[i - 1] if i else node, rows[i]
        total += abs(b[i - 1]) if i else 0.0
        if held[i] != variable:
            held[i], exact = variable, matrix[variable]
            for j in range(size):
                row[j] = exact[j]
    own = rows[0]
    for j in range(size):
        slopes[j] = own[j]
    for i in range(0, k, 4):  # four rows at a time, to pass over `slopes` less often
        r0, r1, r2, r3 = rows[i + 1], rows[min(i + 2, k)], rows[min(i + 3, k)], rows[min(i + 4, k)]
        b0, b1 = np.float32(b[i]), np.float32(b[i + 1] * (i + 1 < k))
        b2, b3 = np.float32(b[i + 2] * (i + 2 < k)), np.float32(b[i + 3] * (i + 3 < k))
        for j in range(size):
            slopes[j] -= b0 * r0[j] + b1 * r1[j] + b2 * r2[j] + b3 * r3[j]
    slopes[node] = 0
    for i in range(k):
        slopes[active[i]] = 0

    # Folded into lanes, so that the maxima vectorise and few lanes need a closer look.
    lanes, count, cut = len(peaks), 0, 0.0
    for lane in range(lanes):
        peaks[lane] = 0
    for fold in range(FOLDS):
        part = slopes[fold * lanes : (fold + 1) * lanes]
        for lane in range(len(part)):
            peaks[lane] = abs(part[lane]) if abs(part[lane]) > peaks[lane] else peaks[lane]
    for lane in range(lanes):
        cut = max(cut, SHORTLIST * peaks[lane])
    for lane in range(lanes):
        if peaks[lane] > cut:
            for j in range(lane, size, lanes):
                shortlist[count] = j
                count += abs(slopes[j]) > cut
    return count, cut + 1e-7 * (k + 4) * total


@_inner
def _strongest(
    matrix: np.ndarray, node: int, active: np.ndarray, b: np.ndarray, k: int, among: np.ndarray
) -> tuple[int, float]:
    """The variable that is most correlated with the residual, and its slope."""
    strongest, largest = -1, 0.0
    for j in among:
        slope = matrix[node, j]
        for i in range(k):
            slope -= b[i] * matrix[active[i], j]
        if abs(slope) > abs(largest):
            strongest, largest = j, slope
    return strongest, largest


@_summing
def _drift(gram: np.ndarray, b: np.ndarray, then: np.ndarray, k: int) -> float:
    """How far the fitted values are from those at coefficients `then`. No slope has changed by more."""
    square = 0.0
    for i in range(k):
        total = 0.0
        for j in range(k):
            total += gram[i, j] * (b[j] - then[j])
        square += total * (b[i] - then[i])
    return math.sqrt(max(square, 0.0))


@_inner
def solve_path(
    matrix: np.ndarray,
    node: int,
    n: float,
    tau: float,
    cost: np.ndarray,
    patience: float,
    lambdas: np.ndarray,
    bic: np.ndarray,
    support: np.ndarray,
    coefficients: np.ndarray,
    scratch: Scratch,
) -> int:
    """Fill in a row of `lambdas` to `coefficients` for each λ, and return how many were reached.

    `cost[k]` is the BIC's price for k variables. The path ends with more variables than `cost` lists, or when
    the BIC is `patience` above its best. Rows of `support` are padded with −1.
    """
    most = len(cost) - 1
    room = most + 5
    active, b, slope, then = np.zeros(room, np.int64), np.zeros(room), np.zeros(room), np.zeros(room)
    gram, work = np.empty((room, room)), np.empty((room + 2, room))
    k = len(b) - room  # 0, but not as a literal, for which numba would compile the callees twice
    listed, bound = _survey(matrix, node, active, b, k, scratch)  # as of the coefficients `then`
    z = _strongest(matrix, node, active, b, k, scratch.shortlist[:listed])[1]
    lam, best = _emptying_lambda(abs(z), tau), np.inf
    for step in range(STEPS):
        for _ in range(4 * room):
            before, k = k, _descend(gram, active, b, slope, k, lam, tau, work)
            if k > most:
                return step
            stale = k < before or bound == np.inf
            if not stale:
                entering, z = _strongest(matrix, node, active, b, k, scratch.shortlist[:listed])
                unlisted = bound + _drift(gram, b, then, k)
                stale = unlisted > abs(z) and minimiser(unlisted, lam, tau) != 0
            if stale:
                listed, bound = _survey(matrix, node, active, b, k, scratch)
                entering, z = _strongest(matrix, node, active, b, k, scratch.shortlist[:listed])
                for i in range(k):
                    then[i] = b[i]
            if abs(minimiser(z, lam, tau)) < TOLERANCE:
                break
            for i in range(k):
                gram[k, i] = gram[i, k] = matrix[entering, active[i]]
            active[k], b[k], slope[k], gram[k, k], bound = entering, 0.0, z, 1.0, np.inf
            k += 1
        else:
            return step  # variables keep replacing one another, so there is no solution to report
        rss = 1.0
        for i in range(k):
            rss -= b[i] * (matrix[node, active[i]] + slope[i])
        if not rss > -SMALLEST_RSS:
            return step  # only a matrix that is not positive definite does this
        for i in range(most):
            support[step, i], coefficients[step, i] = (active[i], b[i]) if i < k else (-1, 0.0)
        lambdas[step], bic[step] = lam, n * math.log(max(rss, SMALLEST_RSS)) + cost[k]
        best = min(best, bic[step])
        if bic[step] > best + patience or rss < SMALLEST_RSS:
            return step + 1
        lam *= 10 ** (-DECADES / (STEPS - 1))
    return STEPS


@_inner
def best_supports(
    matrix: np.ndarray,
    n: float,
    taus: np.ndarray,
    cost: np.ndarray,
    patience: float,
    nodes: np.ndarray,
    scratch: Scratch,
) -> np.ndarray:
    """For each node, the variables of the fit with the smallest BIC over all λ and τ, padded with −1."""
    most = len(cost) - 1
    chosen = np.empty((len(nodes), most), np.int64)
    lambdas, bic = np.empty(STEPS), np.empty(STEPS)
    support, coefficients = np.empty((STEPS, most), np.int64), np.empty((STEPS, most))
    for row, node in enumerate(nodes):
        best = np.inf
        for tau in taus:
            for step in range(
                solve_path(matrix, node, n, tau, cost, patience, lambdas, bic, support, coefficients, scratch)
            ):
                if bic[step] < best:
                    best = bic[step]
                    for i in range(most):
                        chosen[row, i] = support[step, i]
    return chosen
