"""Coordinate descent for the log penalty, on a correlation matrix R.

For one variable with correlations r to the others, minimise ½(1 − 2b′r + b′Rb) + λ Σ log(|b| + τ).
τ = ∞ stands for the lasso, λ Σ |b|.

The log penalty has many local minima, and cyclic descent would reach one that depends on the order of the
columns. So variables enter one at a time, the most strongly correlated with the residual first, and only
those that have entered are cycled over. Looking for the next one is the only step that costs O(p).
"""

import math

import numpy as np
from numba import njit

STEPS = 100  # values of λ on a path
DECADES = 4
TOLERANCE = 1e-7  # on a coefficient's change in one sweep
MOST_SWEEPS = 1000
SMALLEST_RSS = 1e-10  # an exact fit leaves only rounding error

_inner = njit(cache=True, nogil=True, error_model="numpy")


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


@_inner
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


@njit(cache=True, nogil=True, fastmath={"contract"})
def _strongest(
    matrix: np.ndarray, node: int, active: np.ndarray, b: np.ndarray, k: int, slopes: np.ndarray
) -> tuple[int, float]:
    """The inactive variable that is most correlated with the residual, and that covariance."""
    size = len(slopes)
    own = matrix[node]
    for j in range(size):
        slopes[j] = own[j]
    for i in range(0, k, 4):  # four rows at a time, to pass over `slopes` less often
        last = k - 1
        r0, r1 = matrix[active[i]], matrix[active[min(i + 1, last)]]
        r2, r3 = matrix[active[min(i + 2, last)]], matrix[active[min(i + 3, last)]]
        b0, b1, b2, b3 = b[i], b[i + 1] * (i + 1 < k), b[i + 2] * (i + 2 < k), b[i + 3] * (i + 3 < k)
        for j in range(size):
            slopes[j] = slopes[j] - b0 * r0[j] - b1 * r1[j] - b2 * r2[j] - b3 * r3[j]
    slopes[node] = 0
    for i in range(k):
        slopes[active[i]] = 0
    # Without its sign bit a float orders like an integer, and that maximum vectorises.
    bits = slopes.view(np.int64)
    best, where = -1, 0
    for start in range(0, size, 256):
        block, largest = bits[start : start + 256], 0
        for j in range(len(block)):
            largest = max(largest, block[j] & 0x7FFFFFFFFFFFFFFF)
        if largest > best:
            best, where = largest, start
    while bits[where] & 0x7FFFFFFFFFFFFFFF != best:
        where += 1
    return where, slopes[where]


@_inner
def _drift(
    matrix: np.ndarray,
    active: np.ndarray,
    b: np.ndarray,
    gram: np.ndarray,
    k: int,
    then: np.ndarray,
) -> float:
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
) -> int:
    """Fill in one row of the last four arrays for each λ, and return how many were reached.

    `cost[k]` is the BIC's price for k variables. The path ends with more variables than `cost` lists, or when
    the BIC is `patience` above its best. Rows of `support` are padded with −1.
    """
    most = len(cost) - 1
    room = most + 5
    active, b, slope, then = np.zeros(room, np.int64), np.zeros(room), np.zeros(room), np.zeros(room)
    gram, work, slopes = np.empty((room, room)), np.empty((room + 2, room)), np.empty(len(matrix))
    k = np.int64(0)  # not a literal, for which numba would compile the callees twice
    bound = abs(_strongest(matrix, node, active, b, k, slopes)[1])  # on inactive slopes, when b was `then`
    lam, best = _emptying_lambda(bound, tau), np.inf
    for step in range(STEPS):
        for _ in range(4 * room):
            before, k = k, _descend(gram, active, b, slope, k, lam, tau, work)
            if k > most:
                return step
            if k < before:
                bound = np.inf
            elif (
                bound < np.inf and minimiser(bound + _drift(matrix, active, b, gram, k, then), lam, tau) == 0
            ):
                break
            entering, z = _strongest(matrix, node, active, b, k, slopes)
            if abs(minimiser(z, lam, tau)) < TOLERANCE:
                bound = abs(z)
                for i in range(k):
                    then[i] = b[i]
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
    matrix: np.ndarray, n: float, taus: np.ndarray, cost: np.ndarray, patience: float, nodes: np.ndarray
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
                solve_path(matrix, node, n, tau, cost, patience, lambdas, bic, support, coefficients)
            ):
                if bic[step] < best:
                    best = bic[step]
                    for i in range(most):
                        chosen[row, i] = support[step, i]
    return chosen
