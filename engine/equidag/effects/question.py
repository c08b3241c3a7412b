"""An exposure and an outcome on a graph, with the DAGs that the graph stands for."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from equidag.errors import InputError
from equidag.graph.extensions import Need, Pdag, extendable
from equidag.graph.graph import Graph
from equidag.search.discovery import Discovery, graph_of


def classes_of(found: Discovery | Graph) -> list[Pdag]:
    """Partly directed graphs whose extensions, together, are the possible DAGs."""
    graph = graph_of(found)
    if isinstance(found, Graph) or not found.dags:
        return [extendable(graph)]
    same_nodes = (dag if dag.names == graph.names else Graph(graph.names, dag.edges()) for dag in found.dags)
    return [Pdag.of(dag) for dag in same_nodes]


@dataclass(frozen=True, eq=False)
class Question:
    graph: Graph
    classes: list[Pdag]
    x: int  # the exposure
    y: int  # the outcome
    unmeasured: int = 0

    @classmethod
    def on(
        cls, found: Discovery | Graph, exposure: str, outcome: str, measured: Collection[str] | None = None
    ) -> Question:
        """Nodes that are latent, or not among `measured`, can never be adjusted for."""
        graph = graph_of(found)
        x, y = ends_of(graph, exposure, outcome)
        unmeasured = graph.node_set(unmeasured_in(found, measured))
        return cls(graph, classes_of(found), x, y, unmeasured)

    @property
    def covariates(self) -> int:
        return (1 << len(self.graph.names)) - 1 & ~(1 << self.x | 1 << self.y)

    def find(self, *needs: Need) -> Pdag | None:
        """A possible DAG that meets every need."""
        return next(filter(None, (each.find(*needs) for each in self.classes)), None)


def ends_of(graph: Graph, exposure: str, outcome: str) -> tuple[int, int]:
    if exposure == outcome:
        raise InputError(f"“{exposure}” is both the exposure and the outcome. Choose two variables.")
    return graph.node(exposure), graph.node(outcome)


def unmeasured_in(found: Discovery | Graph, measured: Collection[str] | None = None) -> tuple[str, ...]:
    latent = () if isinstance(found, Graph) else found.latent
    names = graph_of(found).names
    return tuple(name for name in names if name in latent or (measured is not None and name not in measured))
