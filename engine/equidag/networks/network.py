"""One set of genes and its graphs. The correlations and step 1 are computed once for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from equidag import progress
from equidag.graph.graph import Graph
from equidag.independence.choose import measure_of
from equidag.independence.correlation import PartialCorrelation
from equidag.memo import Memo
from equidag.networks.genes import Genes
from equidag.networks.hubs import undirected
from equidag.networks.settings import NetworkSettings
from equidag.search.discover import discover
from equidag.search.discovery import Discovery
from equidag.search.penpc import step_one

NetworkMethod = Literal["step 1", "penpc", "pc"]

METHOD_NAMES: dict[NetworkMethod, str] = {"step 1": "Step 1 alone", "penpc": "PenPC", "pc": "PC-stable"}
EQUIVALENCE_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Network:
    genes: Genes
    memo: Memo = field(default_factory=Memo)

    def measure(self, settings: NetworkSettings) -> PartialCorrelation:
        def correlate() -> PartialCorrelation:
            progress.report(0, "Computing the correlations")
            measure = measure_of(self.genes.table, self.genes.knowledge.baseline, ranks=settings.ranks)
            assert isinstance(measure, PartialCorrelation)
            return measure

        return self.memo.get("measure", settings.ranks, correlate, keep=1)

    def found(self, settings: NetworkSettings, method: NetworkMethod = "penpc") -> Discovery:
        measure, knowledge = self.measure(settings), self.genes.knowledge
        if method == "step 1":
            return Discovery(undirected(measure.names, step_one(measure, settings.penalty)), "penpc")
        alpha = settings.alpha if settings.c is None else EQUIVALENCE_LEVEL
        options: dict = (
            {"max_depth": settings.pc_depth, "colliders": "single"}
            if method == "pc"
            else {"penalty": settings.penalty, "candidates": settings.candidates}
        )
        return discover(measure, method, alpha, knowledge=knowledge, c=settings.c, **options)

    def graph(self, settings: NetworkSettings, method: NetworkMethod = "penpc") -> Graph:
        """Among the genes only. Unlike a `Discovery`, it keeps no correlation matrix alive."""
        key = method, replace(settings, pc_depth=settings.pc_depth * (method == "pc"))
        return self.memo.get("graph", key, lambda: self.found(settings, method).graph.without_baseline(), 24)

    def sweep(self, settings: NetworkSettings, method: NetworkMethod, alphas: Sequence[float]) -> list[Graph]:
        graphs = []
        for done, alpha in enumerate(alphas):
            with progress.stage(done / len(alphas), (done + 1) / len(alphas)):
                graphs.append(self.graph(replace(settings, alpha=alpha, c=None), method))
        return graphs


def methods_text(genes: Genes, settings: NetworkSettings, graph: Graph) -> str:
    """A paragraph for a paper."""
    samples, size = genes.shape
    penalty = "the log penalty (100 values of λ by 10 of τ)" if settings.penalty == "log" else "the lasso"
    rule = f"were not significant at α = {settings.alpha:g} (Fisher's z)"
    if settings.c is not None:
        rule = f"were shown to be smaller than δ = {settings.c:g}/√n (at level {EQUIVALENCE_LEVEL})"
    sets = "the original rule"
    if settings.candidates == "adaptive":
        sets = (
            "a variant of the original rule that protects the edges of hubs, by omitting spare neighbours of "
            "one gene that are correlated with the other"
        )
    return " ".join(
        [
            f"We estimated a network of {size:,} genes from {samples:,} samples with PenPC (Ha, Sun and Xie "
            "2016), as implemented in Equidag.",
            *genes.steps,
            *["Correlations were computed from normal scores of the ranks."] * settings.ranks,
            f"Each gene was regressed on all others with {penalty}, tuned by the extended BIC, and two genes "
            "were joined if either selected the other.",
            f"Edges were then removed if marginal or partial correlations {rule}, with conditioning sets "
            f"chosen by {sets}. This left {len(graph.pairs):,} edges.",
            "Reading them as causal assumes linear effects, no feedback and no unmeasured common causes.",
        ]
    )
