"""The choices behind a gene network, and when to suggest one."""

from dataclasses import dataclass, replace
from typing import Literal

FEW_ROWS_PER_VARIABLE = 10
MANY_VARIABLES = 20

FileRole = Literal["genes", "covariates", "reference"]


@dataclass(frozen=True)
class NetworkFile:
    role: FileRole
    name: str
    sha256: str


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
    files: tuple[NetworkFile, ...] = ()  # at most one for each role

    def file(self, role: FileRole) -> NetworkFile | None:
        return next((file for file in self.files if file.role == role), None)

    def with_file(self, role: FileRole, file: NetworkFile | None) -> "NetworkSettings":
        others = (other for other in self.files if other.role != role)
        return replace(self, files=(*others, *filter(None, [file])))

    @property
    def preparation(self) -> "NetworkSettings":
        """Only the choices that turn the files into a table of genes."""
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
