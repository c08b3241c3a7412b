"""Ready studies on public data. The files and their credits are in assets/examples."""

from dataclasses import dataclass

import pandas as pd

from equidag.data.load import example_table
from equidag.data.recipe import Filter, Level, Preparation, Source, Variable
from equidag.errors import InputError, quoted
from equidag.knowledge import Knowledge
from equidag.paths import ASSETS
from equidag.study import Study

CREDITS = {
    "nhefs": "NHANES I Epidemiologic Follow-up Study (US National Center for Health Statistics), as prepared "
    "by Hernán and Robins for “Causal Inference: What If” and shipped in the package causaldata.",
    "nhanes": "National Health and Nutrition Examination Survey 2017–2018 (US National Center for Health "
    "Statistics), as shipped in the package nhanes. It has no sampling weights.",
}


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    file: str
    exposure: str
    outcome: str
    knowledge: Knowledge
    filters: tuple[Filter, ...] = ()
    logged: tuple[str, ...] = ()

    @property
    def credit(self) -> str:
        return CREDITS[self.file]


_UP_TO_QUITTING = (
    ("sex", "race", "age"),
    ("education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"),
    ("qsmk",),
)

EXAMPLES = {
    "nhefs_weight": Example(
        "Does quitting smoking cause weight gain?",
        "1,566 US smokers, weighed in 1971 and again in 1982 (NHEFS).",
        "nhefs",
        "qsmk",
        "wt82_71",
        Knowledge([*_UP_TO_QUITTING, ["wt82_71"]]),
        (Filter("wt82_71", "is recorded"),),
    ),
    "nhanes_cadmium": Example(
        "Does cadmium in the blood raise HbA1c?",
        "US adults in NHANES 2017–2018. BMI and blood pressure could be confounders or mediators.",
        "nhanes",
        "cadmium",
        "hba1c",
        Knowledge(
            [
                ["education", "poverty_ratio", "smoking"],
                ["cadmium", "bmi", "sbp", "hdl", "energy"],
                ["hba1c"],
            ],
            baseline=["age", "sex", "ethnicity"],
        ),
        (Filter("age", "≥", ("20",)), Filter("cadmium", "is recorded"), Filter("hba1c", "is recorded")),
        logged=("cadmium", "hba1c"),
    ),
    "nhefs_pressure": Example(
        "Does quitting smoking raise blood pressure?",
        "The NHEFS smokers, with weight change as a possible mediator.",
        "nhefs",
        "qsmk",
        "sbp",
        Knowledge([*_UP_TO_QUITTING, ["wt82_71"], ["sbp"]]),
        (Filter("wt82_71", "is recorded"), Filter("sbp", "is recorded")),
    ),
    "nhefs_death": Example(
        "Does quitting smoking lower the risk of death?",
        "The NHEFS smokers, followed until 1992. The outcome is binary.",
        "nhefs",
        "qsmk",
        "death",
        Knowledge([*_UP_TO_QUITTING, ["death"]]),
    ),
}


def load_example(name: str = "nhefs_weight") -> tuple[pd.DataFrame, Study]:
    """An example's rows, with every column of its file, and its study."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example called “{name}”. Choose from {quoted(EXAMPLES)}.")
    example = EXAMPLES[name]
    variables = _described_variables(example)
    in_use = (*example.knowledge.baseline, *(name for tier in example.knowledge.tiers for name in tier))
    used = tuple(variables.pop(name) for name in in_use)
    study = Study(
        title=example.title,
        source=Source(example=example.file),
        preparation=Preparation(used, example.filters, tuple(variables.values())),
        exposure=example.exposure,
        outcome=example.outcome,
        knowledge=example.knowledge,
    )
    return example_table(example.file), study


def _described_variables(example: Example) -> dict[str, Variable]:
    described = pd.read_csv(ASSETS / "examples" / f"{example.file}_codebook.csv", dtype=str, na_filter=False)
    return {
        row.column: Variable(
            row.column,
            row.label,
            row.kind,
            "log" if row.column in example.logged else "none",
            row.unit,
            tuple(Level(*level.split("=")) for level in row.levels.split("|") if level),
            tuple(row.missing.split()),
        )
        for row in described.itertuples()
    }
