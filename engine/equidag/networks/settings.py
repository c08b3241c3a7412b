"""The choices behind a gene network, and when to suggest one."""

from dataclasses import dataclass
from typing import Literal

FEW_ROWS_PER_VARIABLE = 10
MANY_VARIABLES = 20


@dataclass(frozen=True)
class NetworkSettings:
    """None means: work it out from the table."""

    source: str = ""  # "file", "study", or the key of an example
    genes_in: Literal["columns", "rows"] | None = None
    names_first: bool | None = None  # the first column holds names, not measurements
    log: bool | None = None  # log₂(x + 1)
    depth: bool | None = None  # adjust for each sample's upper quartile, which stands for its read depth
    most_genes: int | None = None  # keep only this many, those with the largest variance
    covariates: tuple[str, ...] = ()
    ranks: bool = False
    penalty: Literal["log", "lasso"] = "log"
    candidates: Literal["adaptive", "paper"] = "adaptive"
    alpha: float = 0.01
    c: float | None = None  # if set, the equivalence rule with δ = C/√n replaces α
    pc_depth: int = 3  # the largest conditioning set of the PC-stable that is run for comparison

    @property
    def preparation(self) -> "NetworkSettings":
        """Only the choices that the table of genes depends on."""
        return NetworkSettings(
            self.source,
            self.genes_in,
            self.names_first,
            self.log,
            self.depth,
            self.most_genes,
            self.covariates,
        )


def penpc_advice(rows: int, variables: int) -> str | None:
    """A suggestion to use PenPC, if the rows are few for the number of variables."""
    if variables < MANY_VARIABLES or rows >= FEW_ROWS_PER_VARIABLE * variables:
        return None
    return (
        f"{rows:,} rows are few for {variables:,} variables. PC then tends to lose true edges, and e-PC to "
        "keep nearly all. PenPC, on the Networks page, is made for such data."
    )
