"""The check of a drawn DAG as a sentence, a table and one plot."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from equidag.drawn.check import CANNOT_TELL, CONTRADICTED, NEGLIGIBLE, DagCheck
from equidag.output.chart import BLUE, GREY, SKY, VERMILION, Axis, Chart, Guide, Panel, Series
from equidag.output.labels import brief

MOST_ROWS = 50  # in the plot; the table has them all
_LOOKS = {CONTRADICTED: (VERMILION, "diamond"), CANNOT_TELL: (GREY, "square"), NEGLIGIBLE: (BLUE, "circle")}


def check_headline(check: DagCheck) -> str:
    total = len(check.tests)
    if not total and check.undecided:
        return "Your DAG can be tested once its undirected edges have a direction."
    if not total:
        return (
            "Your DAG has no missing edge that these data could test, so they cannot speak for or against it."
        )
    wrong, unclear, small = (check.count(verdict) for verdict in (CONTRADICTED, CANNOT_TELL, NEGLIGIBLE))
    if total == 1:
        verb = "contradict" if wrong else "do not contradict"
        opening = f"The data {verb} the one missing edge tested in your DAG."
    else:
        opening = f"The data contradict {wrong or 'none'} of the {total:,} missing edges tested in your DAG."
    parts = [f"{small:,} {'is' if small == 1 else 'are'} shown to be negligible"] * (small > 0)
    parts += [f"for {unclear:,} the data cannot tell"] * (unclear > 0)
    rest = ", and ".join(parts)
    return f"{opening} {rest[:1].upper()}{rest[1:]}." if rest else opening


def check_table(check: DagCheck, labels: Mapping[str, str]) -> pd.DataFrame:
    def label(name: str) -> str:
        return labels.get(name, name)

    tests = check.tests
    return pd.DataFrame(
        {
            "missing edge": [f"{label(a)} – {label(b)}" for a, b in zip(tests["a"], tests["b"], strict=True)],
            "verdict": tests["verdict"],
            **{name: tests[name] for name in ("estimate", "low", "high", "n", "df")},
            "corrected p": tests["p"],
            "adjusted for": [
                ", ".join(map(label, (*given, *check.measure.baseline))) or "nothing"
                for given in tests["given"]
            ],
        }
    )


def check_chart(check: DagCheck, labels: Mapping[str, str]) -> Chart:
    table = check_table(check, labels)
    shown = table.head(MOST_ROWS)
    notes = np.select([shown["estimate"].isna(), shown["df"] > 1], [" (no test possible)", " *"], "")
    names = [edge + note for edge, note in zip(brief(shown["missing edge"]), notes, strict=True)]
    layers: list[Series | Guide] = [Guide("x", -check.delta, check.delta, colour=SKY), Guide("x", 0)]
    for verdict, (colour, symbol) in _LOOKS.items():
        if len(rows := shown[(shown["verdict"] == verdict) & shown["estimate"].notna()]):
            hover = [
                f"{edge}: {estimate:.3f} ({low:.3f} to {high:.3f}), adjusted for {given}"
                for edge, estimate, low, high, given in rows[
                    ["missing edge", "estimate", "low", "high", "adjusted for"]
                ].itertuples(index=False)
            ]
            layers.append(
                Series(
                    "points",
                    rows["estimate"],
                    rows.index.to_numpy(),
                    verdict.capitalize(),
                    colour,
                    x_range=(rows["low"], rows["high"]),
                    symbol=symbol,  # type: ignore[arg-type]
                    hover=hover,
                )
            )
    ends = 1.08 * np.array([-1.5 * check.delta, 1.5 * check.delta, *shown["low"], *shown["high"]])
    title = f"{check.measure.label.capitalize()} (0 if the DAG is right; shaded: ±δ = {check.delta:g})"
    panel = Panel(layers, Axis(title, limits=(np.nanmin(ends), np.nanmax(ends))), Axis(labels=names))
    return Chart([panel], table, _caption(check, shown), height=130 + 22 * len(shown))


def _caption(check: DagCheck, shown: pd.DataFrame) -> str:
    total = len(check.tests)
    text = (
        f"The {check.measure.label} at each missing edge of the drawn DAG, adjusted for variables that "
        f"should remove it. The {100 * (1 - check.alpha):g}% intervals are simultaneous (Bonferroni, "
        f"{total:,} test{'s' * (total != 1)}). An interval within ±{check.delta:g} shows the association to "
        "be negligible. Otherwise, one that excludes 0 contradicts the DAG, and with one that includes 0 "
        "the data cannot tell."
    )
    if (shown["df"] > 1).any():
        text += " * With an unordered category the association has a size but no sign."
    if len(shown) < total:
        text += f" Shown are the {len(shown)} least favourable; the table has all."
    return text
