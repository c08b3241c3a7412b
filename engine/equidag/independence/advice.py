"""Which measure suits a table, and how long a search with it will take."""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from equidag.data.covariance import Covariance
from equidag.errors import quoted
from equidag.independence.choose import measure_of
from equidag.independence.measure import Learner, MeasureName
from equidag.knowledge import Knowledge

MOST_VARIABLES = 20  # beyond this, a dense graph takes minutes to hours with the slower measures
FEWEST_ROWS = 200
CURVED_GAIN = 0.03  # the share of a variance that a curve must explain beyond a straight line
TIMED_ROWS = 4_000


def recommend_measure(
    table: pd.DataFrame | Covariance, baseline: Sequence[str] = ()
) -> tuple[MeasureName, str]:
    """A measure, and the reason in a sentence."""
    if isinstance(table, Covariance):
        return "correlation", "The other measures need the rows, and this study has only a matrix."
    searched = table.drop(columns=list(baseline))
    if searched.shape[1] > MOST_VARIABLES:
        return "correlation", f"With {searched.shape[1]:,} variables, the other measures would be slow."
    if len(table) < FEWEST_ROWS:
        return "correlation", f"{len(table)} rows are too few to fit the curves that the other measures use."
    levels = searched.nunique()
    if binary := int((levels == 2).sum()):
        verb = "is" if binary == 1 else "are"
        return "odds_ratio", (
            f"{binary} of the {len(levels)} variables {verb} binary, and the odds ratio is made for those. "
            "Partial correlation treats them as numbers, which is quicker and usually close."
        )
    if pair := _most_curved(table.select_dtypes("number")):
        return "covariance", (
            f"{quoted(pair)} are related along a curve, which partial correlation cannot adjust for."
        )
    return "correlation", "No variable is binary, and no pair is clearly related along a curve."


def _most_curved(numbers: pd.DataFrame) -> tuple[str, str] | None:
    """The pair in which one variable's square, apart from its straight part, best predicts the other."""
    numbers = numbers.clip(numbers.quantile(0.01), numbers.quantile(0.99), axis=1)  # outliers are not curves
    numbers = numbers.loc[:, numbers.nunique() > 2]
    standard = (numbers - numbers.mean()) / numbers.std(ddof=0)
    bends = standard**2 - (standard**3).mean() * standard
    size = standard.shape[1]
    gains = pd.concat([bends, standard], axis=1).corr(min_periods=FEWEST_ROWS).to_numpy()[:size, size:] ** 2
    # 20 / n is beyond what chance gives the best of a few hundred pairs.
    if not np.nan_to_num(gains).max(initial=0) > CURVED_GAIN + 20 / len(numbers):
        return None
    a, b = np.unravel_index(np.nanargmax(gains), gains.shape)
    return numbers.columns[a], numbers.columns[b]


def expected_seconds(
    table: pd.DataFrame | Covariance, knowledge: Knowledge, measure: MeasureName, learner: Learner = "splines"
) -> float:
    """A rough time for a first e-PC graph: a linear search counts the tests, and a few of them are timed.

    0 for partial correlation, which reports its own progress on the rare occasions that it is slow.
    """
    from equidag.search.pc import pc_skeleton

    if measure == "correlation" or isinstance(table, Covariance):
        return 0.0
    linear = measure_of(table, knowledge.baseline)
    size = len(linear.names)
    depth = None if size <= MOST_VARIABLES else 3 if size <= 100 else 1
    skeleton = pc_skeleton(linear, linear.equivalence_rule(2.0), knowledge, depth)
    degrees = np.bincount(skeleton.edges.ravel(), minlength=size)
    # Edges that outlast the depth are taken to be tested to the end.
    tests = skeleton.tests + skeleton.cut_short * float(degrees @ 2.0 ** np.minimum(degrees // 2, 30))

    # The first rows suffice for timing, and tests are timed in a group, as a level asks them.
    rows = table.iloc[:TIMED_ROWS]
    timed = type(measure_of(table, knowledge.baseline, measure=measure))(rows, knowledge.baseline, learner)  # type: ignore[call-arg]
    given = tuple(range(size - min(int(degrees.mean()) // 2, size - 2), size))
    pairs = [(x, y) for y in range(size - len(given)) for x in range(y)][: 12 if learner == "splines" else 1]
    timed.association(0, 1, given[1:])  # pays for imports and bases
    start = time.thread_time()
    for x, y in pairs:
        timed.association(x, y, given)
    each = (time.thread_time() - start) / len(pairs) * len(table) / len(rows)
    # Each fit of trees serves several tests.
    return tests * each / (1 if learner == "splines" else 4)
