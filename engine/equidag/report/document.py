"""A report as plain data, for the page, the HTML file and the Word file. Its text is always literal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import pandas as pd

from equidag.output.chart import Chart
from equidag.output.chart_files import chart_bytes
from equidag.output.tables import flat


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its file and its sheet
    caption: str
    shown: pd.DataFrame
    numbers: pd.DataFrame | None = None  # unrounded, where that differs from what is shown

    @property
    def header(self) -> list[str]:
        return list(map(str, flat(self.shown).columns))

    @property
    def rows(self) -> list[list[str]]:
        return [[_cell_text(cell) for cell in row] for row in flat(self.shown).itertuples(index=False)]


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    caption: str
    draw: Callable[[str], bytes]  # given "svg", "pdf" or "png"
    numbers: pd.DataFrame | None = None

    @classmethod
    def of(cls, name: str, chart: Chart) -> "Figure":
        return cls(name, chart.caption, partial(chart_bytes, chart), chart.numbers)

    @cached_property
    def file(self) -> Callable[[str], bytes]:
        return cache(self.draw)


Part = str | list[str] | Table | Figure  # a paragraph, a list of points, or an exhibit


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    sections: Sequence[Section]

    def section(self, title: str) -> Section:
        return next(section for section in self.sections if section.title == title)

    @property
    def exhibits(self) -> Iterator[Table | Figure]:
        parts = (part for section in self.sections for part in section.parts)
        return (part for part in parts if isinstance(part, Table | Figure))

    def label(self, exhibit: Table | Figure) -> str:
        """Such as "Table 1"."""
        alike = [other for other in self.exhibits if type(other) is type(exhibit)]
        return f"{type(exhibit).__name__} {alike.index(exhibit) + 1}"

    @property
    def numbers(self) -> dict[str, pd.DataFrame]:
        """What lies behind each table and figure."""
        frames = {
            part.name: part.shown if isinstance(part, Table) and part.numbers is None else part.numbers
            for part in self.exhibits
        }
        return {name: frame for name, frame in frames.items() if frame is not None}


def _cell_text(cell: object) -> str:
    if pd.isna(cell):  # type: ignore[call-overload]
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
