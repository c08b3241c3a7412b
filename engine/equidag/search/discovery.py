"""The result of a search."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from equidag.graph.graph import Graph
from equidag.knowledge import Knowledge

if TYPE_CHECKING:
    from equidag.independence.measure import Measure
    from equidag.independence.rule import Rule
    from equidag.search.skeleton import Skeleton


class Reasons(Protocol):
    def explain(self, edge: int, label: Callable[[str], str] = str) -> str | None:
        """Why an edge has its marks, naming nodes by `label`. None if knowledge alone gives them."""


@dataclass(frozen=True, eq=False)
class Discovery:
    """A graph and how it came about. Its nodes are the measure's, followed by the baseline."""

    graph: Graph
    search: str  # "pc", "penpc", "fci", "order", or "drawn" for a graph that was given
    knowledge: Knowledge = field(default_factory=Knowledge)
    measure: Measure | None = field(default=None, repr=False)
    rule: Rule | None = None
    skeleton: Skeleton | None = field(default=None, repr=False)
    reasons: Reasons | None = field(default=None, repr=False)  # per edge of `graph.without_baseline()`
    limits: tuple[str, ...] = ()  # budgets that the search reached, in words
    latent: tuple[str, ...] = ()  # nodes that are not measured, so cannot be adjusted for
    dags: tuple[Graph, ...] = field(default=(), repr=False)  # if any, the result stands for exactly these
    slack: float | None = None

    @property
    def notes(self) -> list[str]:
        """What a reader should know: tests not made, budgets reached, data that contradict the knowledge."""
        from equidag.search.notes import notes_on

        return notes_on(self)


def graph_of(found: Discovery | Graph) -> Graph:
    return found if isinstance(found, Graph) else found.graph
