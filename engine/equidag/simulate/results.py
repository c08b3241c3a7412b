"""The scores of a simulation as curves, a table and a sentence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from equidag.analysis import Analysis
from equidag.output.chart import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, Axis, Chart, Panel, Series
from equidag.simulate.scenario import Scenario, scenario_of
from equidag.simulate.settings import Simulation
from equidag.simulate.trials import COMPLETE, MOST_SETS, run_trials

Against = Literal["n", "α", "δ", "trials"]

METHODS = {
    "pc": "PC",
    "epc": "e-PC",
    "order": "Order search",
    "penpc": "PenPC",
    "regressions": "PenPC's first step alone",
    COMPLETE: "Knowledge alone",
}
SCORES = {
    "recall": "Recall",
    "precision": "Precision",
    "false_positive_rate": "False positive rate",
    "hamming": "Hamming",
    "structural_hamming": "Structural Hamming",
    "arrowhead_precision": "Arrowhead precision",
    "arrowhead_recall": "Arrowhead recall",
    "interval_error": "Int-MSE",
    "width": "Range width",
}
# name: its scores, and what they mean
GROUPS = {
    "Edges": (
        ("recall", "precision"),
        "Recall is the share of true edges found; precision, the share of found edges that are true.",
    ),
    "Errors": (
        ("recall", "false_positive_rate", "hamming"),
        "Recall is the true positive rate, and the false positive rate is the share of unlinked pairs that "
        "get an edge. The Hamming distance counts missing and extra edges.",
    ),
    "Arrows": (
        ("arrowhead_precision", "arrowhead_recall", "structural_hamming"),
        "Arrowhead precision is the share of found arrowheads that are true, and arrowhead recall the share "
        "found of those that perfect tests would give. Both count arrows that follow from the tiers. The "
        "structural distance counts edges that are missing, extra or marked otherwise.",
    ),
    "Effect": (
        ("interval_error", "width"),
        "Int-MSE is the mean squared distance from the range of estimates to the estimate under the true "
        "graph. A wide range makes it small, so read it with the width.",
    ),
}
_COLOURS = dict(zip(METHODS, (ORANGE, BLUE, GREEN, PURPLE, SKY, GREY), strict=True))
_SWEPT = {"α": ("pc", "penpc"), "δ": ("epc",)}
_KEYS = ["method", "threshold", "n"]
_MOST_LINES = 3  # for one method, against n


@dataclass(frozen=True, eq=False)
class Results:
    scenario: Scenario
    trials: pd.DataFrame  # as `run_trials` gives them

    @classmethod
    def of(cls, settings: Simulation, analysis: Analysis | None = None) -> Results:
        scenario = scenario_of(settings, analysis)
        return cls(scenario, run_trials(scenario))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each method, threshold and n: each score's mean, and its standard error as `…_se`."""
        grouped = self.trials.drop(columns="trial").groupby(_KEYS, sort=False)
        return (
            grouped.mean().join(grouped.sem().add_suffix("_se")).assign(trials=grouped.size()).reset_index()
        )

    @property
    def groups(self) -> list[str]:
        return [name for name, (scores, _) in GROUPS.items() if scores[0] in self.trials]

    @property
    def axes(self) -> list[Against]:
        """What varied, so can be drawn against."""
        settings = self.scenario.settings
        swept = [kind for kind in settings.methods if len(settings.thresholds(kind)) > 1]
        varied = {axis: set(kinds) & set(swept) for axis, kinds in _SWEPT.items()}
        offered: dict[Against, object] = {
            "n": self.scenario.ns[1:],
            "α": varied["α"],
            "δ": varied["δ"],
            "trials": 1,
        }
        return [axis for axis, shown in offered.items() if shown]

    def _main(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["threshold"] == rows["method"].map(self.scenario.settings.main_threshold)]

    def headline(self, n: int, group: str = "Edges") -> str:
        """A sentence for each method, on the scores of that group."""
        rows = self._main(self.summary).query("n == @n and method not in (@COMPLETE, 'regressions')")
        told = [
            f"{label(row.method, row.threshold)} {verdict}"
            for row in rows.itertuples()
            if (verdict := _verdict(row, group))
        ]
        return f"With {n:,} rows, {'. '.join(told)}." if told else f"The scores with {n:,} rows are below."

    def table(self) -> pd.DataFrame:
        """The mean scores at each method's main threshold."""
        rows = self._main(self.summary).sort_values("n", kind="stable")
        named = {"Rows": rows["n"], "Method": list(map(label, rows["method"], rows["threshold"]))}
        counts = {"Edges": rows["edges"]}
        return pd.DataFrame(
            named | counts | {title: rows[score] for score, title in SCORES.items() if score in rows}
        )

    @property
    def notes(self) -> list[str]:
        if "width" not in self.trials:
            return []
        unscored = self.trials.query("method != 'regressions'")["width"].isna().sum()
        text = (
            f"{unscored:,} graphs allow more than {MOST_SETS:,} adjustment sets, and are left out of "
            "Int-MSE and width. They are the densest, so the widths shown are too small."
        )
        return [text] if unscored else []

    def chart(self, group: str, against: Against, n: int) -> Chart:
        """One panel for each of a group's scores. Against anything but n, it shows that one sample size."""
        scores, meaning = GROUPS[group]
        at_n = self.summary[self.summary["n"] == n]
        if against == "n":
            numbers, how = self.summary, "Lines are means"
            axis = Axis("Rows", [f"{n:,}" for n in self.scenario.ns], self.scenario.ns, log=True)
            layers = [list(self._over_n(score)) for score in scores]
        elif against == "trials":
            numbers = self._main(self.trials[self.trials["n"] == n])
            how, axis = (
                f"With {n:,} rows: the median, the middle half (solid) and the whole range (dashed)",
                Axis(),
            )
            layers = [list(_spread(numbers, score)) for score in scores]
        else:
            numbers, how = at_n, f"With {n:,} rows. Dashed lines are the other methods. Lines are means"
            axis = Axis("α", log=True) if against == "α" else Axis("δ")
            layers = [list(self._over_threshold(at_n, score, against)) for score in scores]
        if against == "trials":
            names = [METHODS[kind] for kind in numbers["method"].unique()]
            panels = [
                Panel(each, Axis(SCORES[s]), Axis(labels=names))
                for s, each in zip(scores, layers, strict=True)
            ]
        else:
            how += ", and bands their 95% intervals"
            panels = [Panel(each, axis, Axis(), SCORES[s]) for s, each in zip(scores, layers, strict=True)]
        columns = [name for name in numbers if name.removesuffix("_se") in ("trial", *_KEYS, *scores)]
        caption = f"{meaning} {how}, over {self._trials_text}."
        if (numbers["method"] == COMPLETE).any():
            caption += " “Knowledge alone” keeps every edge, and learns nothing from the data."
        return Chart(panels, numbers[columns], caption, share_y=against == "trials", height=400)

    def roc_chart(self, n: int) -> Chart:
        rows = self.summary.query("n == @n and method != @COMPLETE")
        layers = [
            Series(
                "line" if len(own) > 1 else "points",
                own["false_positive_rate"],
                own["recall"],
                METHODS[kind],
                _COLOURS[kind],
                hover=[label(kind, threshold) for threshold in own["threshold"]],
            )
            for kind, own in rows.groupby("method", sort=False)
        ]
        caption = (
            f"ROC curves with {n:,} rows: each point is one threshold, averaged over {self._trials_text}. "
            "Nearer the top left corner is better."
        )
        panel = Panel(layers, Axis("False positive rate"), Axis("True positive rate (recall)"))
        return Chart([panel], rows[[*_KEYS, "false_positive_rate", "recall"]], caption, height=400)

    @property
    def _trials_text(self) -> str:
        count = self.scenario.settings.trials
        return f"{count:,} simulated data set{'s' * (count > 1)}"

    def _over_n(self, score: str) -> Iterator[Series]:
        settings = self.scenario.settings
        few = all(len(settings.thresholds(kind)) <= _MOST_LINES for kind in settings.methods)
        for kind, rows in (self.summary if few else self._main(self.summary)).groupby("method", sort=False):
            symbols = iter(("square", "diamond"))
            for threshold, own in rows.groupby("threshold"):
                is_main = threshold == settings.main_threshold(kind)
                style = {} if is_main else {"dashed": True, "symbol": next(symbols)}
                yield _curve(own["n"], own, score, label(kind, threshold), _COLOURS[kind], **style)

    def _over_threshold(self, rows: pd.DataFrame, score: str, against: str) -> Iterator[Series]:
        swept = rows["method"].isin(_SWEPT[against])
        x = rows["threshold"] / (rows["n"] ** 0.5 if against == "δ" else 1)
        for kind, own in rows[swept].groupby("method", sort=False):
            yield _curve(x[own.index], own, score, METHODS[kind], _COLOURS[kind])
        for _, row in self._main(rows[~swept]).iterrows():
            name, ends = label(row["method"], row["threshold"]), [x[swept].min(), x[swept].max()]
            yield Series(
                "line", ends, [row[score]] * 2, name, _COLOURS[row["method"]], dashed=True, symbol="none"
            )


def label(kind: str, threshold: float) -> str:
    if not threshold:
        return METHODS[kind]
    return f"e-PC (δ = {threshold:g}/√n)" if kind == "epc" else f"{METHODS[kind]} (α = {threshold:g})"


def _verdict(row: Any, group: str) -> str:
    if group == "Effect":
        text = f"has an Int-MSE of {row.interval_error:.2g}, with a range of width {row.width:.2g}"
        return "" if np.isnan(row.width) else text
    noun, recall, precision = "edges", row.recall, row.precision
    if group == "Arrows":
        noun, recall, precision = "arrowheads", row.arrowhead_recall, row.arrowhead_precision
    if np.isnan(recall):
        return ""
    text = f"finds {_percent(recall)} of the {'knowable' if group == 'Arrows' else 'true'} {noun}"
    return text if np.isnan(precision) else f"{text}, and {_percent(precision)} of its {noun} are true"


def _percent(share: float) -> str:
    """Rounding never claims all or none."""
    return "over 99%" if 0.995 <= share < 1 else "under 1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _curve(x: pd.Series, rows: pd.DataFrame, score: str, name: str, colour: str, **style: Any) -> Series:
    mean, reach = rows[score], stdtrit(rows["trials"] - 1, 0.975) * rows[f"{score}_se"]
    most = 1 if score.endswith(("recall", "precision", "rate")) else None
    band = (mean - reach).clip(lower=0), (mean + reach).clip(upper=most)
    return Series("line", x, mean, name, colour, y_range=band, **style)


def _spread(rows: pd.DataFrame, score: str) -> Iterator[Series]:
    for place, (kind, own) in enumerate(rows.groupby("method", sort=False)):
        values = own[score].dropna().to_numpy()
        if len(values):
            least, low, middle, high, most = np.quantile(values, np.linspace([0], [1], 5))
            point = partial(Series, "points", middle, [place], "", _COLOURS[kind])
            yield point(x_range=(least, most), dashed=True)
            yield point(x_range=(low, high))
