"""A bootstrap of the whole analysis: would another sample give the same edges, roles and effect?"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from equidag import progress
from equidag.effects.estimator import Estimator
from equidag.effects.ida import parent_sets
from equidag.effects.roles import role_sets
from equidag.errors import InputError
from equidag.graph.graph import ARROW, members
from equidag.search.discover import discover, measure_for
from equidag.tuning.resample import Resampler, map_runs


@dataclass(frozen=True, eq=False)
class Stability:
    runs: int  # those that gave a graph
    edges: pd.DataFrame  # a, b, and the share of runs: present, forward (a → b), backward, undirected
    roles: (
        pd.DataFrame
    )  # variable, role, and the share of runs with that role in_all and in_some possible DAGs
    ranges: np.ndarray  # (runs, 2) the smallest and largest effect in each run; NaN where there is none
    low: float  # the 2.5th percentile of the smallest, and the 97.5th of the largest: an interval for the
    high: float  # effect that includes the choice of graph. NaN without a question, or with hidden causes


class _Run(NamedTuple):
    pairs: np.ndarray
    marks: np.ndarray
    roles: dict[str, tuple[int, int]]
    effects: tuple[float, float]


def stability(
    table: pd.DataFrame,
    exposure: str | None = None,
    outcome: str | None = None,
    runs: int = 1000,
    seed: int = 0,
    *,
    estimator: Estimator | None = None,
    clusters: np.ndarray | None = None,
    **options: Any,
) -> Stability:
    """Repeats `discover(table, **options)` on resampled rows, or on resampled `clusters` (a code per row)."""
    options |= {"seed": seed}
    resampler = Resampler(table, measure_for(table, options), options)
    names = (*resampler.names, *resampler.baseline)
    if estimator is None and exposure is not None and outcome is not None:
        estimator = Estimator(resampler.table, exposure, outcome, names)
    units = None if clusters is None else list(pd.Series(clusters).groupby(clusters).indices.values())
    if not (done := map_runs(partial(_runs, resampler, estimator, units, seed), runs, "Resampling")):
        raise InputError(
            "No resample could be analysed. Merge rare categories, or leave out sparse variables."
        )
    ranges = np.array([run.effects for run in done])
    estimated = ranges[~np.isnan(ranges[:, 0])]
    low, high = (
        np.quantile(estimated, [0.025, 0.975], axis=0).diagonal() if len(estimated) else (np.nan, np.nan)
    )
    return Stability(
        len(done),
        _edge_shares(done, resampler.names),
        _role_shares(done, names),
        ranges,
        float(low),
        float(high),
    )


def _runs(
    resampler: Resampler, estimator: Estimator | None, units: list[np.ndarray] | None, seed: int, runs: range
) -> list[_Run]:
    done, size = [], len(units or resampler.table)
    for run in runs:
        progress.report()
        drawn = np.sort(np.random.default_rng([seed, run]).integers(size, size=size))
        rows = drawn if units is None else np.concatenate([units[i] for i in drawn])
        try:
            measure = resampler.measure(rows)
        except InputError:  # such as a rare indicator that this resample makes constant
            continue
        found = discover(measure, **resampler.options)
        roles, effects = {}, (np.nan, np.nan)
        if estimator is not None:
            roles = role_sets(found, estimator.exposure, estimator.outcome)
            if not found.graph.is_pag:
                points = estimator.points(parent_sets(found, estimator.exposure), rows)
                effects = np.fmin.reduce(points), np.fmax.reduce(points)
        done.append(_Run(found.graph.pairs, found.graph.marks, roles, effects))
    return done


def _edge_shares(runs: list[_Run], names: tuple[str, ...]) -> pd.DataFrame:
    pairs = np.concatenate([run.pairs for run in runs])
    heads = np.concatenate([run.marks for run in runs]) == ARROW
    forward, backward = heads[:, 1] & ~heads[:, 0], heads[:, 0] & ~heads[:, 1]
    kinds = {"present": True, "forward": forward, "backward": backward, "undirected": ~(forward | backward)}
    each = pd.DataFrame({"a": pairs[:, 0], "b": pairs[:, 1], **kinds})[pairs[:, 1] < len(names)]
    shares = (each.groupby(["a", "b"]).sum() / len(runs)).reset_index()
    shares[["a", "b"]] = np.array(names, object)[shares[["a", "b"]]]
    return shares.sort_values("present", ascending=False, kind="stable", ignore_index=True)


def _role_shares(runs: list[_Run], names: tuple[str, ...]) -> pd.DataFrame:
    counts: Counter[tuple[int, str, bool]] = Counter()
    for (role, (every, some)), times in Counter(item for run in runs for item in run.roles.items()).items():
        for node in members(some):
            counts[node, role, False] += times
            counts[node, role, True] += times * (every >> node & 1)
    rows = [
        (names[node], role, counts[node, role, True] / len(runs), times / len(runs))
        for (node, role, in_all), times in sorted(counts.items())
        if not in_all
    ]
    return pd.DataFrame(rows, columns=["variable", "role", "in_all", "in_some"])
