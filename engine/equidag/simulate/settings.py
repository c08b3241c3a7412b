"""The choices that make a simulation, and the ready-made ones."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from equidag.errors import InputError, refuse_other
from equidag.independence.rule import DEFAULT_C, Rule
from equidag.search.colliders import Colliders

Design = Literal["dense", "random", "hub_parents", "hub_children", "mine"]
Kind = Literal["pc", "epc", "order", "penpc", "regressions"]

MOST_VARIABLES, MOST_ROWS, MOST_TRIALS, MOST_VALUES = 2_000, 1_000_000, 5_000, 20


@dataclass(frozen=True)
class Simulation:
    """`alpha` and `c` are the thresholds that are reported first. `alphas` and `cs` fill in the curves."""

    design: Design = "dense"
    size: int = 10  # variables. The design "mine" takes these from the study, with `tiers` and `ns`
    degree: float = 7.0  # the mean number of neighbours; with hubs, each new variable proposes half as many
    noise: Literal["normal", "t5", "exponential", "uniform"] = "normal"
    tiers: bool = True  # the methods know four tiers, and the middle variable's effect on the last is scored
    ns: tuple[int, ...] = (200, 500, 2000, 5000)
    methods: tuple[Kind, ...] = ("pc", "epc", "order")
    alpha: float = 0.05
    c: float = DEFAULT_C
    alphas: tuple[float, ...] = (0.001, 0.01, 0.2, 0.5)
    cs: tuple[float, ...] = (1.66, 1.8, 2.5, 3.5)
    colliders: Colliders | None = None  # of PC and e-PC. None is what a study would use
    max_depth: int | None = None  # of PC and e-PC
    trials: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("ns", "methods", "alphas", "cs"):
            values = tuple(dict.fromkeys(getattr(self, name)))
            if len(values) > MOST_VALUES:
                raise InputError(f"A simulation takes at most {MOST_VALUES} values of each kind. Give fewer.")
            object.__setattr__(self, name, values)
        if not (self.ns and self.methods):
            raise InputError("A simulation needs at least one sample size and one method.")
        refuse_other("design", self.design, get_args(Design))
        for kind in self.methods:
            refuse_other("method", kind, get_args(Kind))
        _refuse_outside("number of variables", self.size, 4, MOST_VARIABLES)
        _refuse_outside("mean number of neighbours", self.degree, 0.1, 50)
        _refuse_outside("number of trials", self.trials, 1, MOST_TRIALS)
        _refuse_outside("seed", self.seed, 0, 2**32)
        _refuse_outside("depth limit", self.max_depth or 0, 0, MOST_VARIABLES)
        for n in self.ns:
            _refuse_outside("sample size", n, 20, MOST_ROWS)
        for alpha in self.thresholds("pc"):
            Rule(alpha)
        for c in self.thresholds("epc"):
            _refuse_outside("margin C", c, 0.1, 20)

    def thresholds(self, kind: str) -> list[float]:
        """A method without a threshold has just 0."""
        further = self.cs if kind == "epc" else self.alphas if kind in ("pc", "penpc") else ()
        return sorted({self.main_threshold(kind), *further})

    def main_threshold(self, kind: str) -> float:
        return self.c if kind == "epc" else self.alpha if kind in ("pc", "penpc") else 0.0


def _refuse_outside(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"The {what} is {value:,}. Choose a value from {low:,} to {high:,}.")


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    simulation: Simulation
    seconds: float | None  # roughly, for one trial on one core
    scores: str = "Edges"  # the group of scores, and the axis, that show it best
    against: str = "n"


_PENPC = Simulation(
    "random",
    1000,
    5.0,
    tiers=False,
    ns=(300,),
    methods=("pc", "penpc", "regressions"),
    alpha=0.01,
    alphas=(0.0001, 0.001, 0.05, 0.1),
    colliders="single",
    max_depth=4,
    trials=10,
)

PRESETS = {
    "mine": Preset(
        "Like my data",
        "Your study's graph is taken as the truth, and new samples are drawn from it.",
        Simulation("mine", trials=50),
        None,
    ),
    "dense": Preset(
        "A dense study",
        "Ten variables that nearly all affect one another, as in many cohort studies, in four known tiers.",
        Simulation(),
        0.07,
    ),
    "figure2": Preset(
        "e-PC paper, Figure 2",
        "Recall and precision of PC and e-PC on dense graphs of ten variables, with no knowledge.",
        Simulation(
            tiers=False,
            ns=(200, 400, 800, 1600, 3400, 6800),
            methods=("pc", "epc"),
            alpha=0.2,
            c=1.66,
            alphas=(0.05, 0.4),
            cs=(1.68, 2.0),
            trials=200,
        ),
        0.04,
    ),
    "table1": Preset(
        "e-PC paper, Table 1",
        "The effect of X5 on X10, with four tiers. The paper's Int-MSE (width) at n = 500 and 5,000 is "
        "0.011 (0.16) and 0.005 (0.22) for e-PC, and 0.028 (0.008) and 0.022 (0.014) for PC. PC's range is "
        "wider here, because arrows that the data dispute are left open.",
        Simulation(
            ns=(500, 5000),
            methods=("pc", "epc"),
            alpha=0.2,
            c=1.68,
            alphas=(),
            cs=(),
            colliders="majority",
            trials=200,
        ),
        0.015,
        "Effect",
    ),
    "figure3": Preset(
        "PenPC paper, Figure 3",
        "Random graphs of 1,000 variables with 300 rows. The paper ran 100 trials. PC stops at depth 4.",
        _PENPC,
        5,
        "Errors",
        "α",
    ),
    "figure4": Preset(
        "PenPC paper, Figure 4",
        "Graphs with hubs, of 1,000 variables with 300 rows. The paper ran 100 trials. It does not say "
        "which way the edges point; here they point into the hubs. PC stops at depth 4.",
        replace(_PENPC, design="hub_children", degree=2.0),
        2,
        "Errors",
        "α",
    ),
}


def preset_of(simulation: Simulation) -> str | None:
    """The preset that these settings are, whatever their number of trials and seed."""
    plain = replace(simulation, trials=1, seed=0)
    return next((key for key, one in PRESETS.items() if replace(one.simulation, trials=1) == plain), None)
