"""What a graph and the user's knowledge say about each covariate, in words. No data are needed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import pandas as pd

from equidag.answer.rows import question_of
from equidag.answer.units import listed
from equidag.effects.adjustment import TooManySets
from equidag.effects.ida import Ida, pag_possibilities
from equidag.effects.known import known_earlier, known_later
from equidag.effects.question import ends_of, unmeasured_in
from equidag.effects.roles import ROLE_NAMES, ROLES, Roles, role_sets
from equidag.graph.graph import Graph, members
from equidag.knowledge import Knowledge
from equidag.search.discovery import Discovery, graph_of
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis

Path = tuple[str, ...]
Action = Literal["Adjust", "Optional", "Undecided", "Unclear", "Leave alone", "Not needed", "Not measured"]


@dataclass(frozen=True)
class Covariate:
    name: str
    roles: tuple[str, ...]  # in at least one possible DAG; a single role holds in all
    timing: Literal["before", "after", "open"]  # against the exposure, by the user's knowledge alone
    role_is_known: bool  # the role follows from the knowledge, or the graph is the user's own
    action: Action
    action_is_known: bool


class Advice:
    """`measured` are the variables that have data. A drawn graph is taken as the user's own knowledge."""

    def __init__(
        self,
        found: Discovery | Graph,
        exposure: str,
        outcome: str,
        labels: Mapping[str, str] | None = None,
        knowledge: Knowledge | None = None,
        measured: Collection[str] | None = None,
    ) -> None:
        self.found, self.exposure, self.outcome, self.measured = found, exposure, outcome, measured
        self.graph = graph = graph_of(found)
        self.x, self.y = ends_of(graph, exposure, outcome)
        self.labels = {name: (labels or {}).get(name, name) for name in graph.names}
        self.knowledge = knowledge or (Knowledge() if isinstance(found, Graph) else found.knowledge)
        self.is_given = isinstance(found, Graph) or found.search == "drawn"
        self.unmeasured = unmeasured_in(found, measured)
        self.earlier = known_earlier(self.knowledge, graph.names, exposure)
        self.later = known_later(self.knowledge, graph.names, exposure)
        self.barred = () if self.is_given else self.later  # never offered for adjustment

    @cached_property
    def ida(self) -> Ida:
        return Ida(self.found, self.exposure, self.outcome, self.measured, self.barred, self.labels)

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.ida.question)

    @cached_property
    def role_sets(self) -> dict[str, tuple[int, int]]:
        if self.graph.is_pag:
            return role_sets(self.found, self.exposure, self.outcome)
        return self.roles.sets

    @cached_property
    def colliders(self) -> dict[int, tuple[str | None, list[int]]]:
        if not self.graph.is_pag:
            return self.roles.colliders()
        every, some = self.role_sets.get("collider", (0, 0))
        return {node: ("all" if every >> node & 1 else "some", []) for node in members(some)}

    @cached_property
    def adjusted(self) -> tuple[int, int] | None:
        """The nodes in every set that is fitted, and those in any. None if the effect is not identified."""
        if self.graph.is_pag:
            rows = pag_possibilities(self.graph, self.exposure, self.outcome, barred=self.barred)
        else:
            classes, x = self.ida.question.classes, self.x
            every, some = -1, 0
            for graph in classes:
                inward, outward = graph.possible_ends(x)
                every, some = every & inward & ~outward, some | inward
            try:
                if not some & self.ida.question.unmeasured:
                    return every, some
                rows = self.ida.possibilities(self.ida.parent_sets(256))
            except TooManySets:
                return every, some
        if not all(row.identified for row in rows):
            return None
        sets = [set(row.names) for row in rows]
        return self.graph.node_set(set.intersection(*sets)), self.graph.node_set(set.union(*sets))

    @cached_property
    def covariates(self) -> list[Covariate]:
        return [
            self._covariate(node) for node in range(len(self.graph.names)) if node not in (self.x, self.y)
        ]

    def _covariate(self, node: int) -> Covariate:
        name, known = self.graph.names[node], self.knowledge
        roles = tuple(role for role in ROLES if self.role_sets[role][1] >> node & 1)
        timing: Literal["before", "after", "open"]
        timing = "before" if name in self.earlier else "after" if name in self.later else "open"
        implied = None
        if timing == "before" and known.allows(name, self.outcome):
            implied = "confounder"
        elif timing == "after" and name in self._before_outcome:
            implied = "mediator"
        elif timing == "after" and name in self._after_outcome:
            implied = "consequence"
        every, some = self.adjusted or (0, self.role_sets["confounder"][1])
        follows = {"mediator", "consequence"}
        action: Action
        if name in self.unmeasured:
            action = "Not measured"
        elif every >> node & 1:
            action = "Adjust"
        elif (timing == "after" and not self.is_given) or follows.issuperset(roles):
            action = "Leave alone"
        elif self.adjusted is None and not self.is_given and not follows & set(roles):
            action = "Unclear"  # no set is known to do, so none of its members is known to be needless
        elif some >> node & 1:
            action = "Undecided" if self.adjusted or follows & set(roles) else "Optional"
        elif follows & set(roles) or (self.is_given and node in self.colliders):
            action = "Not needed"
        else:
            action = "Optional" if timing == "before" or self.is_given else "Not needed"
        # Tiers do not rule out hidden causes, so in a PAG they fix no role.
        role_is_known = self.is_given or (roles == (implied,) and not self.graph.is_pag)
        is_known = self.is_given or timing == "after" or (timing == "before" and not self.graph.is_pag)
        return Covariate(name, roles, timing, role_is_known, action, is_known)

    @cached_property
    def _before_outcome(self) -> tuple[str, ...]:
        return known_earlier(self.knowledge, self.graph.names, self.outcome)

    @cached_property
    def _after_outcome(self) -> tuple[str, ...]:
        return known_later(self.knowledge, self.graph.names, self.outcome)

    def named(self, names: Sequence[str], most: int | None = None) -> str:
        return listed(names, self.labels, most)

    def with_action(self, action: Action, is_known: bool | None = None) -> list[str]:
        chosen = (each for each in self.covariates if each.action == action)
        return [each.name for each in chosen if is_known in (None, each.action_is_known)]

    def roles_table(self) -> pd.DataFrame:
        """A row of text for each covariate, indexed by its name."""
        rows = {}
        for each in self.covariates:
            role = " or ".join(ROLE_NAMES[role] for role in each.roles).capitalize()
            share = self.colliders.get(self.graph.node(each.name), ("none",))[0]
            is_hedged = not each.action_is_known and each.action not in ("Undecided", "Unclear")
            rows[each.name] = {
                "Variable": self.labels[each.name],
                "What to do": each.action + " (suggested)" * is_hedged,
                "Role": role + {"all": "; collider", "some": "; possible collider"}.get(str(share), ""),
                "In which graphs": "All" if len(each.roles) == 1 else "Each role in some",
                "Basis": "Follows from your knowledge" if each.role_is_known else "Suggested by the data",
                "Your knowledge puts it": {"open": "Before or after"}.get(
                    each.timing, f"{each.timing.title()} the exposure"
                ),
            }
        columns = ["Variable", "What to do", "Role", "In which graphs", "Basis", "Your knowledge puts it"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns[:4] if self.is_given else columns)

    def written(self, path: Sequence[int], children: Sequence[int]) -> str:
        """A path with the arrows that it has in one DAG."""
        shown = [self.labels[self.graph.names[node]] for node in path]
        arrows = ["→" if children[a] >> b & 1 else "←" for a, b in pairwise(path)]
        return " ".join(word for pair in zip(["", *arrows], shown, strict=True) for word in pair).strip()

    def path(self, nodes: Sequence[int]) -> Path:
        return tuple(self.graph.names[node] for node in nodes)

    def what_to_adjust(self) -> list[str]:
        if self.adjusted is None:
            return ["No set of measured variables is sure to remove all confounding."]
        sentences = []
        if sure := self.with_action("Adjust", True):
            sentences.append(f"{self.named(sure, 12)}.")
        if suggested := self.with_action("Adjust", False):
            sentences.append(f"The data {'also ' * bool(sure)}suggest {self.named(suggested, 12)}.")
        if not sentences:
            is_open = self.with_action("Undecided")
            sentences.append("Nothing for certain." if is_open else "This graph needs no adjustment.")
        if not self.is_given and not self.graph.is_pag and (optional := self.with_action("Optional")):
            sentences.append(
                f"Consider adding {self.named(optional, 6)}: only dropped edges say that this is not needed."
            )
        return sentences

    def what_to_leave(self) -> list[str]:
        sentences = []
        if sure := self.with_action("Leave alone", True):
            why = "follow{} from" if self.is_given else "come{} after"
            sentences.append(
                f"{self.named(sure, 12)}, which {why.format('s' * (len(sure) == 1))} the exposure."
            )
        if suggested := self.with_action("Leave alone", False):
            verb = "follows" if len(suggested) == 1 else "follow"
            sentences.append(f"The data suggest that {self.named(suggested, 12)} {verb} from the exposure.")
        return sentences or [
            f"No variable is {'shown' if self.is_given else 'known'} to come after the exposure."
        ]

    def what_is_open(self) -> list[str]:
        sentences = []
        if undecided := self.with_action("Undecided"):
            verb = "comes" if len(undecided) == 1 else "come"
            sentences.append(f"Whether {self.named(undecided, 12)} {verb} before the exposure or after it.")
        if self.adjusted and (self.adjusted[1] & ~self.adjusted[0]) >> self.y & 1:
            sentences.append("Whether the outcome affects the exposure, and not the reverse.")
        guessed = [
            each.name for each in self.covariates if each.timing == "open" and each.name not in undecided
        ]
        if guessed and not self.is_given:
            sentences.append(f"Whether the search is right about the place of {self.named(guessed, 6)}.")
        if self.is_given and self.adjusted and not self.graph.is_pag:
            every, some = self.adjusted
            if forced := self.graph.named(self.graph.siblings[self.x] & (every | ~some)):
                sentences.append(
                    f"You gave no direction between the exposure and {self.named(forced, 6)}. It was "
                    "inferred, by allowing no cycle and no collider beyond those drawn."
                )
        if not self.adjusted:
            sentences.append("Whether a hidden cause explains the association.")
        elif self.graph.is_pag and not self.is_given:
            sentences.append(
                "Whether the search dropped the right edges. Ruling out hidden causes rests on that."
            )
        elif not self.is_given:
            sentences.append("Whether something unmeasured affects both exposure and outcome.")
        return sentences or ["The graph leaves nothing open. All rests on its being right."]

    def disputes(self) -> str:
        """Whether edges that the data direct both ways bear on the question; "" if there are none."""
        pairs = self.graph.pairs[self.graph.disputed].tolist()
        if not pairs:
            return ""
        lead = f"The data point both ways on {len(pairs)} edge{'s' * (len(pairs) > 1)}"
        for end, what in ((self.x, "exposure"), (self.y, "outcome")):
            if near := [self.graph.names[a + b - end] for a, b in pairs if end in (a, b)]:
                return (
                    f"{lead}. This touches the {what}, at its edge{'s' * (len(near) > 1)} with "
                    f"{self.named(near, 6)}, and both directions are allowed for."
                )
        return f"{lead}, but not on any edge of the exposure or the outcome."

    def sentences(self, between: str = " ") -> dict[str, str]:
        """The plain answer, by heading."""
        return {
            "Adjust for": between.join(self.what_to_adjust()),
            "Leave alone": between.join(self.what_to_leave()),
            "Still open" if self.is_given else "The data cannot tell": between.join(self.what_is_open()),
        }


def advice_for(analysis: Analysis, method: Method) -> Advice:
    def build() -> Advice:
        found, labels = analysis.found(method), analysis.labels
        return Advice(found, *question_of(analysis), labels, analysis.knowledge, labels)

    key = analysis.graph_key(method), analysis.study.exposure, analysis.study.outcome
    return analysis.memo.get("advice", key, build)
