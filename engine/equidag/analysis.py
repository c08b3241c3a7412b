"""A study together with its rows. The app, the report and the command line all read their results here."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from equidag.data.covariance import Covariance
from equidag.data.prepare import Prepared, prepare
from equidag.errors import InputError
from equidag.graph.graph import Graph
from equidag.independence.choose import measure_of
from equidag.independence.measure import Measure
from equidag.independence.rule import DEFAULT_C, Rule
from equidag.knowledge import Knowledge
from equidag.memo import Memo
from equidag.search.colliders import Colliders
from equidag.search.discover import discover
from equidag.search.discovery import Discovery
from equidag.search.order import default_slack, slack_steps
from equidag.study import Method, Study
from equidag.tuning.select_delta import DeltaChoice, select_delta
from equidag.tuning.sweep import alpha_steps, c_steps, sweep_towards_dense

if TYPE_CHECKING:
    from equidag.tuning.stability import Stability


@dataclass(frozen=True, eq=False)
class Analysis:
    """Results are computed on first use, and kept while the choices that they rest on stay the same."""

    study: Study
    data: pd.DataFrame | Covariance | None = None  # as read, before preparation
    memo: Memo = field(default_factory=Memo)

    def with_study(self, study: Study) -> Analysis:
        return replace(self, study=study)

    @property
    def labels(self) -> dict[str, str]:
        """The display name of each variable in use."""
        return {variable.name: variable.shown for variable in self.study.preparation.variables}

    @property
    def has_question(self) -> bool:
        return self.study.exposure in self.labels and self.study.outcome in self.labels

    @property
    def knowledge(self) -> Knowledge:
        """The user's knowledge of the variables in use, and what the question implies."""
        study = self.study
        known = study.knowledge.restricted_to(self.labels)
        return known.with_question(str(study.exposure), str(study.outcome)) if self.has_question else known

    @property
    def rows_key(self) -> Hashable:
        """Changes whenever the prepared rows do."""
        study = self.study
        censoring = (study.outcome, study.design.time) if study.design.model == "survival" else None
        return study.source, study.preparation, study.design.columns, censoring

    @property
    def search_key(self) -> Hashable:
        """Changes whenever any method's graph may."""
        return self.rows_key, self.knowledge, self.study.settings

    def graph_key(self, method: Method) -> Hashable:
        drawing = {"drawn": self.study.drawing, "truth": self.study.truth}.get(method.kind)
        return self.search_key, method, drawing and replace(drawing, positions=())

    @property
    def prepared(self) -> Prepared:
        data, study = self.data, self.study
        if data is None:
            raise InputError("No data are loaded. Open a file or an example on the Data page.")
        censoring = None
        if study.design.model == "survival" and study.outcome and study.design.time:
            censoring = study.outcome, study.design.time
        return self.memo.get(
            "prepared",
            self.rows_key,
            lambda: prepare(data, study.preparation, study.design.columns, censoring),
            1,
        )

    @property
    def measure_options(self) -> dict[str, Any]:
        settings = self.study.settings
        return {name: getattr(settings, name) for name in ("measure", "learner", "missing", "seed")}

    @property
    def measure(self) -> Measure:
        baseline, options = self.knowledge.baseline, self.measure_options
        key = self.rows_key, baseline, *options.values()
        return self.memo.get(
            "measure", key, lambda: measure_of(self.prepared.searched, baseline, **options), 3
        )

    def rule(self, method: Method) -> Rule:
        if method.kind == "pc":
            return Rule(method.alpha)
        return Rule(delta=method.delta) if method.delta else self.measure.equivalence_rule(method.c)

    def colliders(self, method: Method) -> Colliders:
        """Conservative unless chosen, except for plain PC.

        On dense graphs the other rules orient edges on little evidence, and the range of effects is then
        falsely narrow.
        """
        settings = self.study.settings
        is_plain_pc = method.kind == "pc" and not settings.hidden_causes
        return settings.colliders or ("majority" if is_plain_pc else "conservative")

    def search_options(self, method: Method) -> dict[str, Any]:
        """The arguments of `discover` for a method."""
        settings = self.study.settings
        if method.kind == "order":
            return {"search": "order", "slack": method.slack, "knowledge": self.knowledge}
        threshold = "alpha" if method.kind == "pc" else "c" if method.delta is None else "delta"
        return {
            threshold: getattr(method, threshold),
            "search": "fci" if settings.hidden_causes else "pc",
            "knowledge": self.knowledge,
            "colliders": self.colliders(method),
            "max_depth": settings.max_depth,
        }

    def found(self, method: Method) -> Discovery:
        return self.memo.get("found", self.graph_key(method), lambda: self._find(method), keep=600)

    def _find(self, method: Method) -> Discovery:
        if method.kind not in ("drawn", "truth"):
            return discover(self.measure, **self.search_options(method))
        drawing = self.study.drawing if method.kind == "drawn" else self.study.truth
        if drawing is None:
            raise InputError("This study has no such graph. Draw one on the Your DAG page.")
        unmeasured = [name for name in drawing.names if self.data is not None and name not in self.labels]
        latent = tuple(dict.fromkeys((*drawing.latent, *unmeasured)))
        baseline = [name for name in self.knowledge.baseline if name not in drawing.names]
        return Discovery(Graph(drawing.names, drawing.edges).with_baseline(baseline), "drawn", latent=latent)

    def steps(self, method: Method) -> list[Method]:
        """The slider's positions, by rising α, δ or slack. The method itself is one of them."""
        if method.kind == "pc":
            return [replace(method, alpha=alpha) for alpha in sorted({*alpha_steps(), method.alpha})]
        if method.kind == "order":
            own = default_slack(self.measure.n) if method.slack is None else method.slack
            slacks = sorted({*slack_steps(self.measure.n), own})
            return [method if slack == own else replace(method, slack=slack) for slack in slacks]
        if method.kind != "epc":
            return [method]
        if method.delta is None:
            return [replace(method, c=c) for c in sorted({*c_steps(self.measure.n), method.c})]
        deltas = [
            self.measure.equivalence_rule(c).delta or method.delta * c / DEFAULT_C
            for c in c_steps(self.measure.n)
        ]
        return [replace(method, delta=delta) for delta in sorted({*deltas, method.delta})]

    def sweep(self, method: Method) -> list[tuple[Method, Discovery]]:
        """The steps with their results, as far towards dense graphs as stays affordable."""
        rising = 1 if method.kind == "pc" else -1
        steps = self.steps(method)[::rising]  # the sparsest first
        results = sweep_towards_dense(self.found, steps, steps.index(method) + 1)
        return list(zip(steps, results, strict=False))[::rising]

    def delta_choice(self) -> DeltaChoice:
        options: dict[str, Any] = self.measure_options | {
            "knowledge": self.knowledge,
            "max_depth": self.study.settings.max_depth,
        }
        return self.memo.get(
            "delta", self.search_key, lambda: select_delta(self.prepared.searched, **options)
        )

    def stability(self, method: Method) -> Stability:
        from equidag.answer.rows import estimate_key, estimator_of, resampled_units
        from equidag.tuning.stability import stability

        study = self.study
        if method.kind in ("drawn", "truth"):
            raise InputError("A given graph does not change with the sample. Choose a search.")

        def compute() -> Stability:
            table, clusters = self.prepared.table, None
            if isinstance(table, pd.DataFrame) and (units := resampled_units(self)):
                clusters = table.groupby(units, dropna=False).ngroup().to_numpy()
            return stability(
                self.prepared.searched,
                runs=study.settings.bootstrap_runs,
                estimator=estimator_of(self) if self.has_question else None,
                clusters=clusters,
                **self.measure_options | self.search_options(method),
            )

        key = self.graph_key(method), estimate_key(self)
        return self.memo.get("stability", key, compute)

    def method_name(self, method: Method) -> str:
        search = "FCI" if self.study.settings.hidden_causes else "PC"
        names = {"pc": search, "epc": f"e-{search}", "order": "Order search", "drawn": "Your DAG"}
        return names.get(method.kind, "True graph")

    def threshold_text(self, method: Method) -> str:
        """Such as "δ = 0.050", or "" for a graph that has no threshold."""
        if method.kind == "pc":
            return f"α = {method.alpha:.3g}"
        if method.kind == "epc":
            delta = self.rule(method).delta
            return f"δ = {delta:.3g}" if delta else f"δ = {method.c:.3g} standard errors"
        return f"slack = {self.found(method).slack:.3g}" if method.kind == "order" else ""
