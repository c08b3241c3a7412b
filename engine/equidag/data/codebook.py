"""What a file says about its columns beyond their values. It travels with the table, in `attrs`."""

from typing import Any

import pandas as pd


class Codebook(dict[str, Any]):
    """A dictionary that is never changed once it is attached.

    labels: column → variable label.
    value_labels: column → {code as text → label}.
    missing_codes: column → the codes that the file declares missing, which were read as gaps.
    notes: sentences on how the file was read.
    """

    def __deepcopy__(self, memo: object) -> "Codebook":
        return self  # pandas copies attrs at every step, which is slow with thousands of labels


def codebook(table: pd.DataFrame) -> Codebook:
    empty = Codebook(labels={}, value_labels={}, missing_codes={}, notes=[])
    return table.attrs.get("codebook", empty)


def annotate(table: pd.DataFrame, *notes: str, **entries: Any) -> pd.DataFrame:
    """Add notes and entries to the table's codebook, in place."""
    book = codebook(table)
    table.attrs["codebook"] = Codebook(book | entries | {"notes": [*book["notes"], *notes]})
    return table
