"""What an estimate needs to know about the study beyond its graph."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Design:
    """The outcome model, and the columns that describe how the rows were sampled."""

    model: Literal["auto", "linear", "binary", "count", "survival"] = "auto"
    time: str | None = None  # follow-up time; the outcome is then the event, or the count
    group: str | None = None  # random intercept
    cluster: str | None = None  # clustered errors, or a survey's sampling units
    strata: str | None = None
    weights: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        named = (self.time, self.group, self.cluster, self.strata, self.weights)
        return tuple(dict.fromkeys(name for name in named if name is not None))
