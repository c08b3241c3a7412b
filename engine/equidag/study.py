"""A study: every choice that the user has made, and none of the rows.

All parts are frozen and hashable. They serve as cache keys, and are saved as they stand.
"""

from dataclasses import dataclass, field
from typing import Literal

from equidag.data.recipe import Preparation, Source
from equidag.effects.design import Design
from equidag.independence.measure import Learner, MeasureName, Missing
from equidag.independence.rule import DEFAULT_C
from equidag.knowledge import Knowledge
from equidag.networks.settings import NetworkSettings
from equidag.search.colliders import Colliders
from equidag.simulate.settings import Simulation

Position = tuple[str, float, float]  # a node's name, x and y


@dataclass(frozen=True)
class Method:
    """One way to get a graph. It keeps every kind's threshold, so switching kinds loses none."""

    kind: Literal["pc", "epc", "order", "drawn", "truth"] = "epc"
    alpha: float = 0.05  # PC's significance level
    c: float = DEFAULT_C  # e-PC's margin in standard errors, which keeps its sense when the data change
    delta: float | None = None  # a fixed margin, in place of c
    slack: float | None = None  # the order search's; None is its default


@dataclass(frozen=True)
class Settings:
    """What all methods of a study share."""

    measure: MeasureName = "correlation"
    learner: Learner = "splines"
    missing: Missing = "em"
    colliders: Colliders | None = None  # None: see Analysis.colliders
    hidden_causes: bool = False  # FCI in place of PC
    max_depth: int | None = None
    bootstrap_runs: int = 1000
    seed: int = 0


@dataclass(frozen=True)
class Drawing:
    """A graph that the user drew or pasted, or the truth behind simulated data."""

    names: tuple[str, ...] = ()
    edges: tuple[tuple[str, str, str], ...] = ()
    latent: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()
    exposure: str | None = None  # the drawing's own question, for when no data are loaded
    outcome: str | None = None
    positions: tuple[Position, ...] = ()


@dataclass(frozen=True)
class Study:
    title: str = ""
    source: Source = field(default_factory=Source)
    preparation: Preparation = field(default_factory=Preparation)
    exposure: str | None = None
    outcome: str | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    design: Design = field(default_factory=Design)
    settings: Settings = Settings()
    main: Method = Method("epc")  # on Explore and Effects, and on the right of Compare
    other: Method = Method("pc")  # on the left of Compare
    explored: tuple[Method, ...] = ()  # every method that was settled on, for the report to disclose
    explored_settings: tuple[Settings, ...] = ()  # settings that were tried and left
    drawing: Drawing | None = None
    check_delta: float = 0.1  # the partial correlation below which a drawing's missing edge is negligible
    check_alpha: float = 0.05
    truth: Drawing | None = None
    positions: tuple[Position, ...] = ()  # nodes that the user has moved
    simulation: Simulation = field(default_factory=Simulation)
    network: NetworkSettings = field(default_factory=NetworkSettings)
