"""The largest input that is accepted."""

from equidag.errors import InputError

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 500_000_000
FEWEST_ROWS = 10


def refuse_large_file(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"It holds more than {MOST_BYTES / 1e9:g} GB, which is the limit. "
            "Save only the columns that you need, or save it as Parquet."
        )


def refuse_large_table(rows: int, columns: int) -> None:
    sizes = (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    )
    for size, most, what in sizes:
        if size > most:
            raise InputError(
                f"The table has more than {most:,} {what}, which is the limit. "
                "Save only the rows and columns that you need."
            )
