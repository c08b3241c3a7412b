"""Perfect tests: d-separation in a known graph."""

from collections.abc import Sequence

from equidag.errors import InputError
from equidag.graph.graph import ARROW, CIRCLE, Graph
from equidag.graph.reach import connected, refuse_cycle
from equidag.independence.measure import Association, Measure
from equidag.independence.rule import Rule


class Oracle(Measure):
    """Stands in for data. The `hidden` nodes of the DAG can be neither tested nor conditioned on."""

    label = "d-separation"
    n = 10**9
    vote_budget = 2**16

    def __init__(self, dag: Graph, hidden: Sequence[str] = (), baseline: Sequence[str] = ()) -> None:
        if (dag.marks == CIRCLE).any() or not (dag.marks == ARROW).any(axis=1).all():
            raise InputError("An oracle needs a DAG. Give every edge a direction.")
        refuse_cycle(dag)
        self.dag, self.hidden, self.baseline = dag, tuple(hidden), tuple(baseline)
        self._always = dag.node_set(baseline)
        self.names = dag.named((1 << len(dag.names)) - 1 & ~dag.node_set(hidden) & ~self._always)
        self._bits = [1 << dag.index[name] for name in self.names]
        self._last: tuple[int, tuple[int, ...], int] = (-1, (), 0)  # a batch asks about one (x, S) in a row

    def association(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        last = self._last
        if last[:2] != (x, given):
            fixed = self._always | sum(self._bits[node] for node in given)
            self._last = last = x, given, connected(self.dag, self._bits[x], fixed)
        return Association(float(last[2] & self._bits[y] > 0), self.n**-0.5, self.n)

    def separates(self, rule: Rule, x: int, y: int, found: Association) -> bool:
        return found.t == 0
