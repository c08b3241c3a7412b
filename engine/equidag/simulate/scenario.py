"""What a simulation draws from, and what its methods are told."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from equidag.analysis import Analysis
from equidag.data.recipe import DataFile, Preparation, Source, Variable
from equidag.effects.question import classes_of
from equidag.errors import InputError
from equidag.graph.graph import members
from equidag.graph.reach import reach
from equidag.independence.choose import measure_of
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.moments import Moments
from equidag.knowledge import Knowledge
from equidag.output.tables import csv_bytes
from equidag.search import order
from equidag.simulate import generators, scale_free
from equidag.simulate.generators import LinearModel
from equidag.simulate.settings import Simulation
from equidag.study import Drawing, Method, Settings, Study
from equidag.study_file import fingerprint

MOST_CELLS = 50_000_000  # in one data set
SIZE_FACTORS = (0.25, 0.5, 1, 2, 4)  # the sample sizes of "like my data", as multiples of the study's


@dataclass(frozen=True, eq=False)
class Scenario:
    """Variables are called X1, X2, … in causal order. Each data set has its own seed."""

    settings: Simulation
    size: int
    ns: tuple[int, ...]
    knowledge: Knowledge = field(default_factory=Knowledge)
    question: tuple[str, str] | None = None  # the exposure and the outcome
    fitted: LinearModel | None = None  # the truth in every trial; otherwise each trial draws its own
    labels: dict[str, str] = field(default_factory=dict)
    own_n: int | None = None

    def model(self, trial: int) -> LinearModel:
        if self.fitted is not None:
            return self.fitted
        settings, size = self.settings, self.size
        seed, degree = np.random.SeedSequence([settings.seed, trial]), min(settings.degree, size - 1)
        if settings.design == "dense":
            return generators.dense(size, degree, seed)
        if settings.design == "random":
            return scale_free.unit_erdos_renyi(size, degree / (size - 1), seed)
        hubs: scale_free.Hubs = "parents" if settings.design == "hub_parents" else "children"
        return scale_free.barabasi_albert(size, max(1, round(degree / 2)), hubs, seed)

    def rows(self, model: LinearModel, trial: int, n: int) -> pd.DataFrame:
        return model.sample(n, np.random.SeedSequence([self.settings.seed, trial, n]), self.settings.noise)

    def study(self, trial: int, n: int) -> tuple[Study, dict[str, bytes]]:
        """One data set as a study with its truth, and the file that the study names."""
        model = self.model(trial)
        name, content = f"simulated-{n}-rows-trial-{trial + 1}.csv", csv_bytes(self.rows(model, trial, n))
        exposure, outcome = self.question or (None, None)
        variables = tuple(Variable(name, self.labels.get(name, ""), "continuous") for name in model.names)
        study = Study(
            f"Simulated data: trial {trial + 1}, {n:,} rows",
            Source((DataFile(name, fingerprint(content)),)),
            Preparation(variables),
            exposure,
            outcome,
            self.knowledge,
            settings=Settings(colliders=self.settings.colliders, max_depth=self.settings.max_depth),
            main=Method("epc", self.settings.alpha, self.settings.c),
            other=Method("truth", self.settings.alpha, self.settings.c),
            truth=Drawing(model.names, tuple(model.dag.edges())),
            simulation=self.settings,
        )
        return study, {name: content}


def scenario_of(settings: Simulation, analysis: Analysis | None = None) -> Scenario:
    """`analysis` is needed for the design "mine"."""
    if settings.design != "mine":
        scenario = Scenario(settings, settings.size, tuple(sorted(settings.ns)))
        scenario = _with_tiers(scenario) if settings.tiers else scenario
    elif analysis is None or analysis.data is None:
        raise InputError("“Like my data” needs data. Open a file or an example on the Data page.")
    else:
        scenario = _like(settings, analysis)
    if scenario.size * scenario.ns[-1] > MOST_CELLS:
        raise InputError(
            f"{scenario.ns[-1]:,} rows of {scenario.size:,} variables are more than {MOST_CELLS:,} numbers "
            "in each data set. Choose fewer rows or variables."
        )
    if "order" in settings.methods and scenario.size > order.MOST_VARIABLES:
        raise InputError(
            f"The order search takes at most {order.MOST_VARIABLES} variables. Take it out of the methods."
        )
    if "epc" in settings.methods and (c := settings.thresholds("epc")[-1]) ** 2 >= scenario.ns[0]:
        raise InputError(
            f"With {scenario.ns[0]} rows, C = {c:g} makes δ a correlation above 1. Choose a smaller C."
        )
    return scenario


def _with_tiers(scenario: Scenario) -> Scenario:
    """For ten variables, the e-PC paper's (1, 2) < (3 … 7) < (8, 9) < 10, and its effect of X5 on X10."""
    size, names = scenario.size, generators.node_names(scenario.size)
    first, second = round(0.2 * size), min(round(0.7 * size), size - 1)
    tiers = names[:first], names[first:second], names[second:-1], names[-1:]
    return replace(
        scenario, knowledge=Knowledge(list(filter(None, tiers))), question=(names[size // 2 - 1], names[-1])
    )


def _like(settings: Simulation, analysis: Analysis) -> Scenario:
    """A linear model of the standardised variables, given the baseline, on one DAG of the main graph."""
    study, known = analysis.study, analysis.knowledge
    method = study.main if study.main.kind in ("pc", "epc", "order") else Method()
    found = analysis.with_study(replace(study, settings=replace(study.settings, hidden_causes=False))).found(
        method
    )
    linear = measure_of(analysis.prepared.searched, known.baseline)
    dag = classes_of(found)[0].extension()
    assert dag is not None and isinstance(linear, PartialCorrelation)
    size, correlation = len(linear.names), _one_column_each(linear.moments)
    parents = [nodes & (1 << size) - 1 for nodes in dag.parents[:size]]
    causal = sorted(range(size), key=lambda node: (reach(1 << node, parents).bit_count(), linear.names[node]))
    place, noise = np.argsort(causal), np.ones(size)
    arrows: list[tuple[int, int, float]] = []
    for node in causal:
        causes = list(members(parents[node]))
        weights = np.linalg.lstsq(correlation[np.ix_(causes, causes)], correlation[causes, node])[0]
        arrows += zip(place[causes].tolist(), [int(place[node])] * len(causes), weights.tolist(), strict=True)
        noise[place[node]] = max(1 - weights @ correlation[causes, node], 1e-4) ** 0.5
    table = np.array(sorted(arrows)).reshape(-1, 3)
    model = LinearModel(generators.node_names(size), table[:, :2].astype(np.int64), table[:, 2], noise)

    renamed = {linear.names[node]: name for node, name in zip(causal, model.names, strict=True)}
    known = known.restricted_to(renamed)
    tiers, required, forbidden = (
        [tuple(map(renamed.get, names)) for names in part]
        for part in (known.tiers, known.required, known.forbidden)
    )
    n = max(linear.n, 20)
    ns = {n} | {m for factor in SIZE_FACTORS if 20 <= (m := round(factor * n)) <= MOST_CELLS / size}
    return Scenario(
        replace(settings, colliders=settings.colliders or study.settings.colliders),
        size,
        tuple(sorted(ns)),
        Knowledge(tiers, (), required, forbidden),  # type: ignore[arg-type]
        (renamed[study.exposure], renamed[study.outcome])
        if study.exposure in renamed and study.outcome in renamed
        else None,
        model,
        {new: analysis.labels[old] for old, new in renamed.items()},
        n,
    )


def _one_column_each(moments: Moments) -> np.ndarray:
    """The correlations, with a category replaced by the scoring of its levels that the rest predict best."""
    correlation, start = np.nan_to_num(moments.correlation), moments.start
    scoring = np.zeros((len(correlation), len(start) - 1))
    for node, own in enumerate(map(slice, start[:-1], start[1:])):
        scoring[own, node] = 1
        if own.stop - own.start > 1:
            whiten = np.linalg.inv(
                np.linalg.cholesky(correlation[own, own] + 1e-9 * np.eye(own.stop - own.start))
            )
            direction = np.linalg.svd(whiten @ np.delete(correlation[own], own, axis=1))[0][:, 0]
            scoring[own, node] = direction @ whiten
    return scoring.T @ correlation @ scoring
