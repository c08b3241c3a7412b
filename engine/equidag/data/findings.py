"""What a check finds, and the fixes that it offers."""

from dataclasses import dataclass, replace
from typing import Literal

from equidag.data.recipe import Filter, Preparation, Variable
from equidag.errors import quoted

MOST_FIXES = 6
BOUNDS = (
    "If such values lie beyond a limit, gaps would bias an estimate. A number usually stands in: a lower "
    "limit divided by √2, or an upper limit itself. You can change it under More."
)


@dataclass(frozen=True)
class Fix:
    label: str
    changed: tuple[Variable, ...] = ()
    off: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()

    def applied(self, preparation: Preparation) -> Preparation:
        fixed = preparation.edited(*self.changed).switched_off(set(self.off))
        return replace(fixed, filters=(*fixed.filters, *self.filters))


@dataclass(frozen=True)
class Finding:
    kind: str
    weight: Literal["stop", "warning", "hint"]  # a search cannot run, may mislead, or could be better
    columns: tuple[str, ...]
    text: str
    fixes: tuple[Fix, ...] = ()


def switching_off(*names: str) -> tuple[Fix, ...]:
    return tuple(Fix(f"Switch off {name}", off=(name,)) for name in names[-MOST_FIXES:])


def keeping_rows_with(name: str) -> Fix:
    return Fix(f"Keep only rows with {name}", filters=(Filter(name, "is recorded"),))


# For these, one finding covers all columns as soon as there are so many.
_TOGETHER = {
    "skew": (1, "Strongly skewed: {}. A few large values can then decide a correlation.", "Transform all"),
    "order": (
        1,
        "Read as codes with no order: {}. Ranks and counts are tested more sharply as ordered.",
        "All are ordered",
    ),
    "bounds": (4, "With entries such as “<LOD” among their numbers: {}. " + BOUNDS, "Take them as numbers"),
    "constant": (3, "Constant or empty: {}.", "Switch them off"),
    "infinite": (3, "With infinite values: {}.", "Treat those as missing"),
    "ID": (3, "These look like IDs, free text or survey weights: {}.", "Switch them off"),
    "log": (4, "With zeros or negative values, which have no log: {}.", "Use rank-normal scores"),
}


def gathered(findings: list[Finding]) -> list[Finding]:
    """The gravest first."""
    for kind, (fewest, text, label) in _TOGETHER.items():
        alike = [finding for finding in findings if finding.kind == kind]
        if len(alike) < fewest:
            continue
        names, singly = (
            tuple(finding.columns[0] for finding in alike),
            [finding.fixes[0] for finding in alike],
        )
        changed = tuple(variable for fix in singly for variable in fix.changed)
        at_once = Fix(label, changed, tuple(name for fix in singly for name in fix.off))
        fixes = singly[:MOST_FIXES] * (fewest == 1) + [at_once] * (len(alike) > 1)
        findings = [finding for finding in findings if finding.kind != kind]
        findings.append(Finding(kind, alike[0].weight, names, text.format(quoted(names)), tuple(fixes)))
    return sorted(findings, key=lambda finding: ("stop", "warning", "hint").index(finding.weight))
