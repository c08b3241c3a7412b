"""The way in to every search."""

from dataclasses import replace
from typing import Any, Literal, get_args

from equidag.blas import one_thread
from equidag.errors import InputError, refuse_other
from equidag.independence.choose import Data, measure_of
from equidag.independence.measure import Learner, Measure, MeasureName, Missing
from equidag.independence.rule import Rule
from equidag.knowledge import Knowledge
from equidag.search.colliders import Colliders
from equidag.search.discovery import Discovery
from equidag.search.pc import pc

Search = Literal["pc", "penpc", "fci", "order"]
MEASURE_OPTIONS = ("measure", "missing", "learner", "ranks", "seed")
NO_KNOWLEDGE = Knowledge()
_NO_TESTS = "The order search makes no tests, so δ, the rule for colliders and the depth limit were not used."


@one_thread()
def discover(
    data: Data,
    search: Search = "pc",
    alpha: float = 0.05,
    delta: float | None = None,
    measure: MeasureName = "correlation",
    colliders: Colliders | None = None,
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
    *,
    c: float | None = None,
    missing: Missing = "em",
    learner: Learner = "splines",
    ranks: bool = False,
    seed: int = 0,
    slack: float | None = None,
    **options: Any,
) -> Discovery:
    """Learns a graph from a table, a `Covariance`, an `Oracle` or the result of `measure_of`.

    An edge is dropped when a test at level `alpha` is not significant. With `delta`, or `c` for δ = C/√n, it
    is dropped only when a test shows the association to be smaller than δ. `options` go to the search.
    """
    refuse_other("search", search, get_args(Search))
    if colliders is not None:
        refuse_other("colliders", colliders, get_args(Colliders))
    if max_depth is not None and max_depth < 0:
        raise InputError(f"max_depth is {max_depth}. Choose 0 or more, or None for no limit.")
    if delta is not None and c is not None:
        raise InputError("delta and c both set the margin δ. Give only one of them.")
    if slack is not None and search != "order":
        raise InputError('Only the order search has a slack. Leave it out, or choose search="order".')
    if not isinstance(knowledge := knowledge or NO_KNOWLEDGE, Knowledge):
        raise InputError('Give the knowledge as in Knowledge(tiers=[["age"], ["bmi"]]).')
    made = measure_of(
        data, knowledge.baseline, measure=measure, missing=missing, learner=learner, ranks=ranks, seed=seed
    )
    if made.baseline and not knowledge.baseline:
        knowledge = replace(knowledge, baseline=made.baseline)
    knowledge.refuse_unknown(made.names + made.baseline)

    if search == "order":
        from equidag.search.order import order_search

        found = order_search(made, knowledge, slack, seed, **options)
        unused = any(given is not None for given in (delta, c, colliders, max_depth))
        return replace(found, limits=(*found.limits, _NO_TESTS)) if unused else found
    rule = Rule(alpha, delta) if c is None else made.equivalence_rule(c, alpha)
    if search == "penpc":
        from equidag.search.penpc import penpc

        return penpc(made, rule, knowledge, colliders, max_depth, **options)
    if search == "fci":
        from equidag.search.fci import fci

        return fci(made, rule, knowledge, colliders, max_depth, **options)
    return pc(made, rule, knowledge, colliders, max_depth, **options)


def measure_for(data: Data, options: dict[str, Any]) -> Measure:
    """The measure that `discover(data, **options)` would make, for those who search more than once."""
    baseline = (options.get("knowledge") or NO_KNOWLEDGE).baseline
    return measure_of(data, baseline, **{name: options[name] for name in MEASURE_OPTIONS if name in options})
