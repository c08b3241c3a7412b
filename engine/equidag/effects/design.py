"""What an estimate needs to know about the study beyond its graph."""

from dataclasses import dataclass
from typing import Literal

Model = Literal["linear", "binary", "count", "survival"]


@dataclass(frozen=True)
class Design:
    """The outcome model, the columns that describe how the rows were sampled, and what is reported."""

    model: Literal["auto", "linear", "binary", "count", "survival"] = "auto"
    time: str | None = None  # follow-up time; the outcome is then the event, or the count
    group: str | None = None  # random intercept
    cluster: str | None = None  # clustered errors, or a survey's sampling units
    strata: str | None = None
    weights: str | None = None

    scale: Literal["risk_difference", "risk_ratio", "odds_ratio"] = "risk_difference"  # for a binary outcome
    per: float = 1.0  # the rise in a continuous exposure that an estimate refers to
    level: str | None = None  # of a categorical exposure: the level that is compared with the reference
    reference: str | None = None
    same_rows: bool = False  # fit every set on the rows that are complete on all variables

    sets: Literal["parents", "optimal"] = "parents"  # IDA or optimal IDA
    every_set: bool = False  # fit very many sets, where by default their range is searched for
    own_set: tuple[str, ...] | None = None  # the user's own choice of covariates
    mediator: str | None = None
    interaction: bool = True  # between the exposure and that mediator

    @property
    def columns(self) -> tuple[str, ...]:
        named = (self.time, self.group, self.cluster, self.strata, self.weights)
        return tuple(dict.fromkeys(name for name in named if name is not None))
