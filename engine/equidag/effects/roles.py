"""Each covariate's role, in all, some or none of the possible DAGs.

In one DAG a covariate has exactly one of six roles. They follow from whether it comes before the exposure,
after it or neither, and from whether it reaches the outcome without passing through the exposure.
"""

from __future__ import annotations

import pandas as pd

from equidag.effects.collider_bias import collider_paths
from equidag.effects.question import Question, ends_of
from equidag.graph.extensions import Need, Pdag, Unsettled, leads
from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach
from equidag.search.discovery import Discovery, graph_of

# role: (an ancestor of the exposure, a descendant of it, reaches the outcome around it)
ROLE_MARKS = {
    "confounder": (True, False, True),
    "mediator": (False, True, True),
    "instrument": (True, False, False),
    "predictor": (False, False, True),
    "consequence": (False, True, False),
    "unrelated": (False, False, False),
}
ROLES = tuple(ROLE_MARKS)
ROLE_NAMES = {role: role for role in (*ROLES, "collider")} | {
    "instrument": "instrument-like",
    "predictor": "outcome predictor",
}

# For one question, and for each after one has run out. Hard questions come together, all along a sweep.
BRANCHES = 1_000, 100


def _marked(parents: list[int], children: list[int], x: int, y: int) -> tuple[int, int, int]:
    return reach(1 << x, parents), reach(1 << x, children), reach(1 << y, parents, 1 << x)


def _candidates(graph: Pdag, question: Question) -> dict[str, int]:
    """For each role, the covariates that reachability does not rule out. In a DAG this is exact."""
    x, y, covariates = question.x, question.y, question.covariates
    surely = before, after, reaching = _marked(graph.parents, graph.children, x, y)
    if graph.forward == graph.children:
        maybe = surely
    else:
        maybe = (
            reach(1 << x, graph.backward, after),
            reach(1 << x, graph.forward, before),
            reach(1 << y, graph.backward, 1 << x | reach(1 << y, graph.children)),
        )
    return {
        role: covariates
        & (maybe[0] if marks[0] else ~before)
        & (maybe[1] if marks[1] else ~after)
        & (maybe[2] if marks[2] else ~reaching)
        for role, marks in ROLE_MARKS.items()
    }


def _needs(role: str, node: int, x: int, y: int) -> list[Need]:
    before, after, reaching = ROLE_MARKS[role]
    needs = [leads(node, y, reaching, 1 << x)]
    if not after:
        needs.append(leads(node, x, before))
    if not before:
        needs.append(leads(x, node, after))
    return needs


class Roles:
    """The possible roles of each covariate, and DAGs that show them."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.in_some = dict.fromkeys(ROLES, 0)
        self.unsettled = 0  # covariates given a role because the search could not rule it out
        self.examples: list[tuple[Pdag, dict[str, int]]] = []
        for graph in question.classes:
            self._search(graph)
        seen = several = 0
        for nodes in self.in_some.values():
            several |= seen & nodes
            seen |= nodes
        self.in_all = {role: nodes & ~several for role, nodes in self.in_some.items()}
        self.sets = {role: (self.in_all[role], self.in_some[role]) for role in ROLES}

    def _search(self, graph: Pdag) -> None:
        self._record(graph.extension())
        for role, nodes in _candidates(graph, self.question).items():
            for node in members(nodes & ~self.in_some[role]):
                if self.in_some[role] >> node & 1:
                    continue
                needs = _needs(role, node, self.question.x, self.question.y)
                try:
                    self._record(graph.find(*needs, branches=BRANCHES[bool(self.unsettled)]))
                except Unsettled:
                    self.in_some[role] |= 1 << node
                    self.unsettled |= 1 << node

    def _record(self, dag: Pdag | None) -> None:
        if dag is not None:
            shown = _candidates(dag, self.question)
            self.examples.append((dag, shown))
            for role, nodes in shown.items():
                self.in_some[role] |= nodes

    def example(self, role: str, node: int) -> Pdag | None:
        return next((dag for dag, shown in self.examples if shown[role] >> node & 1), None)

    def colliders(self) -> dict[int, tuple[str | None, list[int]]]:
        """For each covariate that is not ruled out as a collider: "all", "some" or None, and a path."""
        exempt = self.in_all["confounder"] | self.in_all["instrument"] | self.in_all["predictor"]
        return collider_paths(
            self.question, self.question.covariates & ~exempt, [dag for dag, _ in self.examples]
        )


def role_sets(found: Discovery | Graph, exposure: str, outcome: str) -> dict[str, tuple[int, int]]:
    """For each of `ROLES`, the nodes that have it in all possible DAGs, and those that have it in any."""
    graph = graph_of(found)
    if graph.is_pag:
        from equidag.effects.pag import pag_role_sets

        ends_of(graph, exposure, outcome)
        return pag_role_sets(graph, exposure, outcome)
    return Roles(Question.on(found, exposure, outcome)).sets


def roles(found: Discovery | Graph, exposure: str, outcome: str) -> pd.DataFrame:
    """A row for each covariate and a column for each role: "all", "some" or "none" of the possible DAGs.

    A `collider` cell is empty where the search reached its budget.
    """
    graph = graph_of(found)
    ends = ends_of(graph, exposure, outcome)
    nodes = [node for node in range(len(graph.names)) if node not in ends]
    possible = None if graph.is_pag else Roles(Question.on(found, exposure, outcome))
    shares = possible.sets if possible else role_sets(found, exposure, outcome)
    columns: dict[str, list[str | None]] = {
        role: ["all" if every >> node & 1 else "some" if some >> node & 1 else "none" for node in nodes]
        for role, (every, some) in shares.items()
    }
    if possible:
        opened = possible.colliders()
        columns["collider"] = [opened[node][0] if node in opened else "none" for node in nodes]
    index = pd.Index([graph.names[node] for node in nodes], name="variable")
    return pd.DataFrame(columns, index=index, columns=[*ROLES, "collider"])
