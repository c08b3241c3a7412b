"""The axis of a sweep, from the densest graph to the sparsest, on which PC and e-PC can be compared.

Both rules drop an association below some number of standard errors. The axis is the root of that number,
which stretches the dense end, where graphs change fastest. The long tail of a large study is logarithmic.
"""

import math
from collections.abc import Sequence

from equidag.analysis import Analysis
from equidag.independence.rule import matching_alpha, matching_c
from equidag.output.chart import Axis
from equidag.study import Method
from equidag.tuning.sweep import LARGEST_SCORE

_COMPLETE = matching_c(1.0)  # up to this C, nothing can be dropped
_TICK_ALPHAS = (1, 0.9, 0.72, 0.5, 0.2, 0.05, 0.01, 0.001, 1e-5, 1e-10)


def c_of(analysis: Analysis, method: Method) -> float | None:
    """The margin in standard errors at which e-PC drops what this method does, if there is one."""
    if method.kind == "pc":
        return matching_c(method.alpha)
    if method.kind != "epc":
        return None
    if method.delta is None:
        return method.c
    unit = analysis.measure.equivalence_rule(1.0).delta
    return unit and method.delta / unit


def place_of(analysis: Analysis, method: Method) -> float:
    if (c := c_of(analysis, method)) is not None:
        if (score := c - _COMPLETE) > LARGEST_SCORE:
            return LARGEST_SCORE**0.5 + math.log(score / LARGEST_SCORE) / 3
        return score**0.5 if score > 0 else score / 20
    return (analysis.found(method).slack if method.kind == "order" else method.delta) or 0.0


def dense_first(analysis: Analysis, method: Method) -> tuple[Method, ...]:
    """The steps that a method's sweep reaches, along this axis."""

    def swept() -> tuple[Method, ...]:
        return tuple(step for step, _ in analysis.sweep(method))[:: -1 if method.kind == "pc" else 1]

    return analysis.memo.get("swept steps", analysis.graph_key(method), swept, 64)


def matching_text(analysis: Analysis, method: Method) -> str:
    """The other rule's threshold that gives nearly the same graph."""
    if (c := c_of(analysis, method)) is None:
        return ""
    if method.kind == "pc":
        return f"like {analysis.threshold_text(Method('epc', c=c))}"
    if c <= _COMPLETE:
        return "too small to drop anything"
    return f"like α = {matching_alpha(c):.2g}" if matching_alpha(c) > 1e-12 else "like α < 1e-12"


def sweep_axis(analysis: Analysis, steps: Sequence[Method]) -> Axis:
    if c_of(analysis, steps[0]) is None:
        return Axis("Slack (BIC points)" if steps[0].kind == "order" else "δ")
    last = max(c_of(analysis, step) or 0 for step in steps)
    cs = [c for c in map(matching_c, _TICK_ALPHAS) if c <= last]
    cs += [last] * (last > 1.2 * cs[-1])
    ticks, labels, span = list[float](), [], place_of(analysis, Method(c=last))
    for c in cs:
        place, delta = place_of(analysis, Method(c=c)), analysis.measure.equivalence_rule(c).delta
        if not ticks or place - ticks[-1] > span / 10:
            ticks.append(place)
            alpha = f"α {matching_alpha(c):.2g}" if matching_alpha(c) > 1e-12 else ""
            labels.append((f"δ {delta:.2g}" if delta else f"C {c:.2f}") + f"\n{alpha}")
    equivalence, significance = (analysis.method_name(Method(kind)) for kind in ("epc", "pc"))
    return Axis(
        f"Margin of {equivalence}, and the α at which {significance} drops nearly the same edges",
        labels,
        ticks,
    )
