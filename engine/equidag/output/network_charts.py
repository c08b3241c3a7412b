"""The charts of a gene network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from equidag.graph.graph import Graph
from equidag.networks.hubs import degrees
from equidag.output.chart import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    VERMILION,
    Axis,
    Cells,
    Chart,
    Guide,
    Panel,
    Series,
)
from equidag.search.log_penalty import DECADES, STEPS
from equidag.search.neighbourhoods import Path

_COLOURS = {"PenPC": BLUE, "PC-stable": ORANGE, "Step 1 alone": GREEN}
_TAU_TICKS = 0.0001, 0.001, 0.01, 0.1, 1
_NAMED_PATHS = [colour for colour in PALETTE[:-1] if colour != GREY]


def degree_chart(graphs: Mapping[str, Graph]) -> Chart:
    counts = {name: np.bincount(degrees(graph)) for name, graph in graphs.items()}
    numbers = pd.DataFrame({name: pd.Series(values) for name, values in counts.items()}).fillna(0).astype(int)
    numbers = numbers.rename_axis("neighbours").reset_index()
    layers, tails = [], []
    for name, values in counts.items():
        degree, colour = np.arange(len(values)), _COLOURS.get(name, BLUE)
        label = name if len(graphs) > 1 else ""
        layers.append(
            Series(
                "line" if label and len(numbers) > 20 else "bars",
                degree,
                values,
                label,
                colour,
                symbol="none",
            )
        )
        seen = degree[1:][values[1:] > 0]
        tails.append(Series("points", seen, values[seen], label, colour))
    caption = "How many genes have each number of neighbours."
    if len(numbers) <= 60:
        axis = Axis("Neighbours", ticks=range(len(numbers)) if len(numbers) < 12 else ())
        return Chart([Panel(layers, axis, Axis("Genes"))], numbers, caption)
    caption += " Both axes are logarithmic, so a scale-free network lies near a straight line."
    return Chart([Panel(tails, Axis("Neighbours", log=True), Axis("Genes", log=True))], numbers, caption)


def _best(paths: Sequence[Path]) -> tuple[Path, int]:
    path = min(paths, key=lambda path: path.bic.min())
    return path, int(path.bic.argmin())


def _penalty_axis() -> Axis:
    ticks = 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1
    return Axis("λ, as a share of the value that selects nothing", [f"{t:g}" for t in ticks], ticks, log=True)


def path_chart(gene: str, paths: Sequence[Path], columns: Sequence[str]) -> Chart:
    """`columns` names the columns of the correlation matrix."""
    path, chosen = _best(paths)
    share, at_best = path.lambdas / path.lambdas[0], path.coefficients[chosen]
    names = [columns[variable] for variable in path.variables]
    layers: list[Series | Guide] = [Guide("x", share[chosen], name="Chosen")]
    for rank, column in enumerate(np.argsort(-abs(at_best), kind="stable")):
        if not at_best[column]:
            name, colour = "Not selected", "#BBBBBB"
        elif rank < len(_NAMED_PATHS):
            name, colour = names[column], _NAMED_PATHS[rank]
        else:
            name, colour = "Also selected", GREY
        hover = [names[column]] * len(share)
        layers.append(
            Series("line", share, path.coefficients[:, column], name, colour, symbol="none", hover=hover)
        )
    numbers = pd.DataFrame(
        np.column_stack([path.lambdas, path.bic, path.coefficients]), columns=["λ", "BIC", *names]
    )
    penalty = "the lasso" if np.isinf(path.tau) else f"the log penalty at τ = {path.tau:.2g}"
    caption = (
        f"The regression of {gene} on all other genes, with {penalty}. Genes enter as the penalty λ falls, "
        f"from right to left. The chosen fit has {np.count_nonzero(at_best)} of them."
    )
    return Chart([Panel(layers, _penalty_axis(), Axis("Standardised coefficient"))], numbers, caption)


def bic_chart(gene: str, paths: Sequence[Path]) -> Chart:
    path, chosen = _best(paths)
    share = np.logspace(0, -DECADES, STEPS)[: max(len(path.bic) for path in paths)]
    numbers = pd.concat(pd.DataFrame({"τ": p.tau, "λ": p.lambdas, "BIC": p.bic}) for p in paths)
    caption = f"The extended BIC of each fit for {gene}: how badly it fits, plus a price for each gene in it."
    if len(paths) == 1:
        layers: list[Series | Cells] = [Series("line", share, path.bic, symbol="none")]
        height, y = path.bic[chosen], Axis("Extended BIC")
    else:
        surface = np.full((len(paths), len(share)), np.nan)
        for row, each in zip(surface, paths, strict=True):
            row[: len(each.bic)] = each.bic - path.bic[chosen]
        taus = [each.tau for each in paths]
        layers = [Cells(surface[:, ::-1], share[::-1], taus, name="Above the best")]
        height, y = (
            path.tau,
            Axis("τ (small is stricter)", [f"{t:g}" for t in _TAU_TICKS], _TAU_TICKS, log=True),
        )
        caption += " In blank cells the path had ended, being far above its best or out of room."
    layers.append(Series("points", [share[chosen]], [height], "Chosen", VERMILION, symbol="diamond"))
    return Chart([Panel(layers, _penalty_axis(), y)], numbers.reset_index(drop=True), caption)


def overlap_chart(table: pd.DataFrame) -> Chart:
    """From `networks.overlap.overlap`."""
    by_alpha, by_edges = [], []
    for method, rows in table.groupby("method", sort=False):
        colour, hover = _COLOURS.get(str(method), BLUE), [f"α = {alpha:g}" for alpha in rows["α"]]
        line = Series("line", rows["α"], rows["in the reference"], str(method), colour, hover=hover)
        if method != "PenPC":  # so that both show where they agree
            line = replace(line, dashed=True, symbol="diamond")
        by_alpha.append(line)
        by_edges.append(replace(line, x=rows["edges"]))
    ends = np.array([0.9 * table["edges"].min(), 1.05 * table["edges"].max()])
    chance = ends * table["by chance"].max() / max(table["edges"].max(), 1)
    by_edges.append(Series("line", ends, chance, "By chance", GREY, dashed=True, symbol="none"))
    y = Axis(
        "Edges in the reference", limits=(0, 1.1 * max(1, *table["in the reference"], *table["by chance"]))
    )
    alphas = sorted(set(table["α"]))
    return Chart(
        [
            Panel(by_alpha, Axis("α", [f"{alpha:g}" for alpha in alphas], alphas, log=True), y),
            Panel(by_edges, Axis("Edges found"), y),
        ],
        table,
        "Edges that are also in the reference, as α varies. A larger α finds more edges of every kind, so "
        "compare methods on the right, at the same number of edges found.",
        share_y=True,
    )
