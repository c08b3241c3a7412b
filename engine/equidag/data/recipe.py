"""What a study records about its data: where the rows come from and how they are prepared.

Values of a column are always recorded as text (see `columns.value_text`), so a recipe can be saved as it is.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal["continuous", "binary", "ordered", "unordered"]
Transform = Literal["none", "log", "standardise", "rank"]
Test = Literal["≥", ">", "≤", "<", "is", "is not", "is recorded"]


@dataclass(frozen=True)
class Reading:
    """How to read one file. None means: work it out from the file."""

    sheet: str | None = None  # of a workbook, or the table in an .RData file
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header: int | None = None  # the line with the column names, from 1; 0 if the file has none


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str
    reading: Reading = Reading()
    part: int = 0  # files of one part are stacked, and the parts are joined


@dataclass(frozen=True)
class Source:
    files: tuple[DataFile, ...] = ()
    example: str | None = None  # the stem of a file in assets/examples
    key: tuple[str, ...] = ()  # the ID column or columns on which parts are joined
    keep: Literal["all", "first", "matched"] = "all"  # IDs in any part, in the first, or in every part
    matrix_n: int | None = None  # if set, the file is a covariance or correlation matrix of this many rows


@dataclass(frozen=True)
class Level:
    value: str
    label: str = ""  # in a continuous variable, a number here stands for a text such as "<LOD"


@dataclass(frozen=True)
class Variable:
    """One column, and how it enters the analysis."""

    name: str
    label: str = ""
    kind: Kind | None = None  # None follows the column: numbers are continuous, text is unordered
    transform: Transform = "none"  # of a continuous variable
    unit: str = ""
    levels: tuple[Level, ...] = ()  # their order and names. The second level of a binary variable is its 1
    missing: tuple[str, ...] = ()  # codes that stand for a gap

    @property
    def shown(self) -> str:
        """The display name of the values that are analysed, such as "log PFNA"."""
        label = self.label or self.name
        return f"log {label}" if self.transform == "log" else label

    @property
    def shown_unit(self) -> str:
        """The unit of the values that are analysed."""
        units = {"none": self.unit, "log": f"log {self.unit}" if self.unit else "log units"}
        return units.get(self.transform, "SD")


@dataclass(frozen=True)
class Filter:
    """Keeps the rows that pass a test on a column's untransformed values. A gap never passes."""

    column: str
    test: Test
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Preparation:
    variables: tuple[Variable, ...] = ()  # those in use
    filters: tuple[Filter, ...] = ()
    unused: tuple[Variable, ...] = ()  # settings of columns that are switched off, where there are any

    @property
    def settings(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in (*self.unused, *self.variables)}

    def edited(self, *changed: Variable) -> "Preparation":
        """With new settings for these columns, each staying on or off."""
        new = {variable.name: variable for variable in changed}
        variables = tuple(new.pop(variable.name, variable) for variable in self.variables)
        unused = {variable.name: variable for variable in self.unused} | new
        return replace(self, variables=variables, unused=tuple(unused.values()))

    def switched_on(self, guessed: Iterable[Variable]) -> "Preparation":
        """A column that was in use before gets its settings back."""
        used = {variable.name: variable for variable in self.variables}
        settings = self.settings
        used |= {variable.name: settings.get(variable.name, variable) for variable in guessed}
        unused = tuple(variable for variable in self.unused if variable.name not in used)
        return replace(self, variables=tuple(used.values()), unused=unused)

    def switched_off(self, names: Collection[str]) -> "Preparation":
        return replace(
            self,
            variables=tuple(variable for variable in self.variables if variable.name not in names),
            unused=(*self.unused, *(variable for variable in self.variables if variable.name in names)),
        )
