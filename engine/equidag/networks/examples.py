"""The example expression data."""

from dataclasses import dataclass

import pandas as pd

from equidag.data.read import read_table
from equidag.networks.settings import NetworkSettings
from equidag.paths import ASSETS

_FOLDER = ASSETS / "examples" / "genes"


@dataclass(frozen=True)
class GeneExample:
    title: str
    description: str
    credit: str
    settings: NetworkSettings

    def table(self) -> pd.DataFrame:
        return read_table(_FOLDER / f"{self.settings.source}.csv.gz")

    def reference(self) -> pd.DataFrame | None:
        path = _FOLDER / f"{self.settings.source}_reference.csv"
        return read_table(path) if path.exists() else None


GENE_EXAMPLES = {
    "khan": GeneExample(
        "Childhood tumours",
        "2,308 genes in 83 samples, adjusted for the type of tumour.",
        "Khan et al. (2001), from the ISLP package (BSD licence). The genes are numbered, not named.",
        NetworkSettings("khan", covariates=("tumour type",)),
    ),
    "sachs": GeneExample(
        "Cell signalling",
        "11 molecules in 7,466 cells, with a reference network.",
        "Sachs et al. (2005), from the cdt package (MIT licence). Its 11 “genes” are proteins and lipids.",
        NetworkSettings("sachs", covariates=("experiment",)),
    ),
}
