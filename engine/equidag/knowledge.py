"""What the user knows before looking at the data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from equidag.errors import InputError, quoted
from equidag.graph.graph import Graph, members
from equidag.graph.reach import reach, refuse_cycle


@dataclass(frozen=True)
class Knowledge:
    """Time order and single arrows. Knowledge that contradicts itself is refused when it is built.

    tiers: no arrow runs from a later tier to an earlier one. A variable in no tier is unconstrained.
    baseline: parents of every other variable, adjusted for in every test and every estimate.
    required: arrows that are present, and never tested.
    forbidden: arrows that are ruled out. The edge may stay, pointing the other way.
    """

    tiers: Sequence[Sequence[str]] = ()
    baseline: Sequence[str] = ()
    required: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[tuple[str, str]] = ()

    def __post_init__(self) -> None:
        # Tuples throughout, so that knowledge can be a cache key.
        for part in ("tiers", "baseline", "required", "forbidden"):
            if getattr(self, part) is None:
                object.__setattr__(self, part, ())
        if any(isinstance(names, str) for names in (self.baseline, *self.tiers)):
            raise InputError('Give each tier and the baseline as a list of names, such as ["age", "sex"].')
        object.__setattr__(self, "tiers", tuple(tuple(dict.fromkeys(map(str, tier))) for tier in self.tiers))
        object.__setattr__(self, "baseline", tuple(dict.fromkeys(map(str, self.baseline))))
        for kind in ("required", "forbidden"):
            arrows = getattr(self, kind)
            if any(isinstance(arrow, str) or len(arrow) != 2 or arrow[0] == arrow[1] for arrow in arrows):
                raise InputError(f"Give each {kind} arrow as two different names: (cause, effect).")
            object.__setattr__(self, kind, tuple(dict.fromkeys((str(a), str(b)) for a, b in arrows)))
        self._refuse_contradictions()

    @cached_property
    def tier_of(self) -> dict[str, int]:
        """Each placed variable's tier, counted from 0. The baseline is tier −1."""
        placed = {name: number for number, tier in enumerate(self.tiers) for name in tier}
        return placed | dict.fromkeys(self.baseline, -1)

    @cached_property
    def names(self) -> tuple[str, ...]:
        in_arrows = (name for arrow in (*self.required, *self.forbidden) for name in arrow)
        return tuple(dict.fromkeys((*self.tier_of, *in_arrows)))

    def is_earlier(self, a: str, b: str) -> bool:
        if a in self.baseline:
            return b not in self.baseline
        return a in self.tier_of and b in self.tier_of and self.tier_of[a] < self.tier_of[b]

    def allows(self, cause: str, effect: str) -> bool:
        """Whether the arrow cause → effect is possible."""
        against = (cause, effect) in self.forbidden or (effect, cause) in self.required
        return not against and not self.is_earlier(effect, cause)

    def refuse_unknown(self, variables: Collection[str]) -> None:
        if self.names and (unknown := sorted(set(self.names) - set(variables), key=str)):
            raise InputError(
                f"The knowledge names {quoted(unknown)}, which the data do not have. "
                "Correct the spelling, or take it out of the tiers, baseline and arrows."
            )

    def restricted_to(self, variables: Collection[str]) -> Knowledge:
        """The part that is about these variables."""
        kept = set(variables)
        return Knowledge(
            [[name for name in tier if name in kept] for tier in self.tiers],
            [name for name in self.baseline if name in kept],
            [arrow for arrow in self.required if kept.issuperset(arrow)],
            [arrow for arrow in self.forbidden if kept.issuperset(arrow)],
        )

    def with_question(self, exposure: str, outcome: str) -> Knowledge:
        """With the outcome later than the exposure, which asking the question implies."""
        if exposure == outcome:
            raise InputError(f"“{exposure}” is both the exposure and the outcome. Choose two variables.")
        if in_baseline := [name for name in (exposure, outcome) if name in self.baseline]:
            raise InputError(
                f"{quoted(in_baseline)} is in the baseline, which is always adjusted for, so it cannot be "
                "the exposure or the outcome. Move it to a tier."
            )
        if not self.allows(exposure, outcome) and (exposure, outcome) not in self.forbidden:
            raise InputError(
                f"The outcome “{outcome}” is placed before the exposure “{exposure}”. "
                "Move it to a later tier, or swap the two."
            )
        if not self.allows(outcome, exposure):
            return self
        return replace(self, forbidden=(*self.forbidden, (outcome, exposure)))

    def _refuse_contradictions(self) -> None:
        counts = Counter(name for tier in self.tiers for name in tier)
        if twice := [name for name, count in counts.items() if count > 1]:
            raise InputError(f"{quoted(twice)} is in more than one tier. Keep it in one.")
        for a, b in self.forbidden:
            if (a, b) in self.required:
                raise InputError(
                    f"The arrow {a} → {b} is both required and forbidden. Remove one of the two."
                )
            if a in self.baseline and b not in self.baseline:
                raise InputError(
                    f"The arrow {a} → {b} is forbidden, but “{a}” is in the baseline, which affects every "
                    "other variable. Move it to a tier, or allow the arrow."
                )
        if not self.required:
            return
        named = list(dict.fromkeys(name for arrow in self.required for name in arrow))
        graph = Graph(named, [(a, "-->", b) for a, b in self.required])
        refuse_cycle(graph)
        for node, cause in enumerate(named):
            for effect in (named[i] for i in members(reach(1 << node, graph.children))):
                if self.is_earlier(effect, cause):
                    raise InputError(
                        f"Required arrows lead from “{cause}” to “{effect}”, which is placed earlier. "
                        "Remove an arrow, or change the tiers."
                    )
