"""The same search at many thresholds."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from equidag import progress
from equidag.errors import InputError
from equidag.independence.choose import Data
from equidag.independence.rule import matching_alpha, matching_c
from equidag.parallel import thread_map, while_quick
from equidag.search.discover import discover, measure_for
from equidag.search.discovery import Discovery

Step = TypeVar("Step")

STEPS = 50
QUICK = 0.0015  # seconds for a step
STEP_BUDGET = 500  # tests in one step, as a multiple of the measure's budget for a vote
LARGEST_SCORE = 5.0  # the sparse end of the slider drops associations of up to this many standard errors
LARGEST_DELTA = 0.2  # in a large study the δ slider goes on to here
USUAL_ALPHAS, USUAL_CS = (0.001, 0.01, 0.05, 0.1, 0.2), (1.66, 2.0, 2.5, 3.0)


def sweep(
    data: Data,
    deltas: Iterable[float] | None = None,
    alphas: Iterable[float] | None = None,
    *,
    cs: Iterable[float] | None = None,
    slacks: Iterable[float] | None = None,
    **options: Any,
) -> list[Discovery]:
    """What `discover(data, **options)` gives at each value. The data are summarised only once."""
    grids = {"delta": deltas, "alpha": alphas, "c": cs, "slack": slacks}
    given = [(name, list(values)) for name, values in grids.items() if values is not None]
    if len(given) != 1:
        raise InputError("Give exactly one list to sweep over: deltas, alphas, cs or slacks.")
    ((name, values),) = given
    if name == "slack":
        options.setdefault("search", "order")
    elif options.get("search") == "order":
        raise InputError("The order search has no α or δ. Sweep it over slacks.")
    measure = measure_for(data, options)

    def find(value: float) -> Discovery:
        step: dict[str, Any] = options | {name: float(value)}
        return discover(measure, **step)

    first = while_quick(find, values, "Sweeping", QUICK)
    with progress.stage(len(first) / max(len(values), 1), 1):
        return first + thread_map(find, values[len(first) :], "Sweeping")


def sweep_towards_dense(
    find: Callable[[Step], Discovery], steps: Sequence[Step], needed: int
) -> list[Discovery]:
    """The first `needed` results, and the later ones up to the first that costs more than its budget.

    The work grows exponentially towards the complete graph, so with many variables a slider must end early.
    """
    results = []
    for done, step in enumerate(steps):
        progress.report(done / len(steps), "Sweeping")
        with progress.stage(0, 0):
            results.append(found := find(step))
        costly = (
            found.skeleton
            and found.measure
            and found.skeleton.tests > STEP_BUDGET * found.measure.vote_budget
        )
        if costly and len(results) >= needed:
            break
    return results


def _scores() -> np.ndarray:
    """The largest |t|/s dropped at each step: close together near 0, where the graph changes fastest."""
    return LARGEST_SCORE * np.linspace(0, 1, STEPS + 1)[1:] ** 2


def alpha_steps() -> list[float]:
    """From the sparsest graph to the densest."""
    alphas = (matching_alpha(matching_c(1.0) + score) for score in _scores())
    return sorted({min(float(f"{alpha:.2g}"), 0.99) for alpha in alphas} | set(USUAL_ALPHAS))


def c_steps(n: int) -> list[float]:
    """From the complete graph to the sparsest."""
    cs = matching_c(1.0) + _scores()
    if (last := LARGEST_DELTA * n**0.5) > 1.2 * cs[-1]:
        cs = np.concatenate([cs, np.geomspace(cs[-1], last, 9)[1:]])
    return sorted(c for c in {round(c, 2) for c in cs.tolist()} | {1.64, *USUAL_CS} if c < 0.9 * n**0.5)
