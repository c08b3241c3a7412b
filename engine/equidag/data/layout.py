"""Where the table lies in a text file, judged from its first lines."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise, zip_longest

from equidag.data.cells import GAPS, decimal_mark, is_gap, is_value, shape
from equidag.data.recipe import Reading
from equidag.errors import InputError

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}  # the first wins a tie
SAMPLE_ROWS = 200
SAMPLE_COLUMNS = 60


@dataclass(frozen=True)
class Row:
    cells: list[str]
    line: int  # where it ends, from 1
    is_prose: bool = False  # a space follows a separator, as in a title

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: list[str]  # one for each field; "" where the file gives none
    skipped: int  # lines before the first row of data
    sample: list[Row]  # the first rows of data
    notes: list[str]


def split_rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield Row([cell.strip() for cell in cells], reader.line_num)


def find_layout(head: str, reading: Reading) -> Layout:
    lines = list(islice(io.StringIO(head, newline=None), SAMPLE_ROWS + (reading.header or 0)))
    separator = reading.separator or max(SEPARATORS, key=lambda mark: _regularity(lines, mark))
    rows = [row for row in split_rows(iter(lines), separator) if row.filled]
    rows = [replace(row, is_prose=f"{separator} " in lines[row.line - 1]) for row in rows]
    if not rows:
        raise InputError("It is empty. Save it again, with its column names and rows.")
    width = _usual_width([row for row in rows if row.line >= (reading.header or 0)] or rows)
    if width < 2:
        raise InputError(
            "It has only one column, and a graph needs two or more. If it has more, say what separates them."
        )
    numeric = _numeric_columns([row for row in rows if len(row.cells) == width], width)
    header = _header(rows, width, numeric) if reading.header is None else _chosen_header(rows, reading.header)
    notes = []
    if header:
        sample = [row for row in rows if row.line > header.line]
        names, skipped, above = _names(header, sample, width, separator), header.line, rows.index(header)
        if above and (joined := _two_line_names(rows[above - 1].cells, names, own=names)):
            notes.append(f"The column names were taken from lines {rows[above - 1].line} and {header.line}.")
            names, above = joined, above - 1
        while sample and _describes_columns(sample, width, numeric):
            row = sample.pop(0)
            if joined := _two_line_names(names, row.cells, own=names):
                notes.append(f"The column names were taken from lines {header.line} and {row.line}.")
            else:
                notes.append(
                    f"Line {row.line} (“{', '.join(row.filled[:4])}”) holds no data, and was skipped."
                )
            names, skipped = joined or names, row.line
    else:
        above = next(at for at, row in enumerate(rows) if len(row.cells) == width)
        names, skipped, sample = [""] * width, rows[above - 1].line if above else 0, rows[above:]
        notes.append("No line of column names was found, so the columns were numbered.")
    if above:
        notes.append(f"The text above the table (“{rows[0].filled[0][:60]}”) was skipped.")
    columns = zip_longest(*(row.cells for row in sample[: max(3, 20_000 // width)]), fillvalue="")
    decimal = reading.decimal or decimal_mark(columns, separator)
    return Layout(separator, decimal, names, skipped, sample, notes)


def _usual_width(rows: Sequence[Row]) -> int:
    """Rows with numbers count for more than lines of prose, and later rows settle a tie."""
    weights: Counter[int] = Counter()
    for row in reversed(rows):
        weights[len(row.cells)] += 1 + 4 * any(map(is_value, row.cells[:SAMPLE_COLUMNS]))
    return weights.most_common(1)[0][0]


def _regularity(lines: list[str], separator: str) -> float:
    """High if this separator gives rows of equal length whose cells are numbers."""
    try:
        rows = [
            row
            for row in split_rows(iter(lines[: max(5, 200_000 // len(lines[-1]))]), separator)
            if row.filled
        ]
    except (csv.Error, IndexError):
        return -1
    if not rows or (width := _usual_width(rows)) < 2:
        return 0.5  # a split that leaves under half of the rows regular is none
    cells = [cell for row in rows for cell in row.filled[:SAMPLE_COLUMNS]]
    regular = sum(len(row.cells) == width for row in rows) / len(rows)
    numbers = sum(map(is_value, cells)) / len(cells)
    return 0 if separator == " " and not numbers and regular < 1 else regular + numbers


def _numeric_columns(rows: Sequence[Row], width: int) -> list[int]:
    later = rows[len(rows) // 2 :]
    columns = (
        [row.cells[at] for row in later if not is_gap(row.cells[at])]
        for at in range(min(width, SAMPLE_COLUMNS))
    )
    return [at for at, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]


def _header(rows: list[Row], width: int, numeric: list[int]) -> Row | None:
    """The row with the most different names, among those above the first full row of numbers."""
    full = [row for row in rows if width - 1 <= len(row.cells) and not any(row.cells[width:])]
    if not numeric:
        most = max(len(row.filled) for row in full)
        return next(row for row in full if len(row.filled) + (not row.cells[0]) > 0.6 * most)

    def values(row: Row) -> int:
        return sum(is_value(row.cells[at]) for at in numeric) if len(row.cells) == width else 0

    most = max(map(values, full))
    first = next(at for at, row in enumerate(full) if 2 * values(row) > most)
    if _is_numbered_header(full[first], full[first + 1 :], numeric):
        first += 1
    candidates = [row for row in full[:first] if len(row.filled) + (not row.cells[0]) > 1]
    # Failing those, names that do not match the rows in number, so that they are refused and not skipped.
    unmatched = [row for row in rows if row.line < full[0].line and len(row.filled) > 1]
    unmatched += [row for row in full[:first] if len(row.cells) < width]
    return max(
        candidates or unmatched, key=lambda row: (len(set(row.filled)), not row.is_prose), default=None
    )


def _is_numbered_header(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether a row with numbers holds names, as in "country, 1990, 1991"."""
    cells = [row.cells[at] for at in numeric]
    labels = [cell for cell in cells if is_value(cell)]
    if len(labels) < 2 or not all(cell.isdecimal() for cell in labels) or len(set(cells)) < len(cells):
        return False
    if any(
        cell == other.cells[at]
        for other in below
        for at, cell in enumerate(row.cells[: len(other.cells)])
        if cell and not is_value(cell)
    ):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(labels)}
    if len(labels) > 2 and len(steps) == 1:
        return True
    whole = [
        other.cells[at].isdecimal()
        for other in below
        for at in numeric
        if at < len(other.cells) and not is_gap(other.cells[at])
    ]
    return (len(labels) > 2 or steps == {1}) and sum(whole) < len(whole) / 10


def _chosen_header(rows: list[Row], line: int) -> Row | None:
    header = next((row for row in rows if row.line == line), None)
    if line and not header:
        raise InputError(f"Line {line} holds no column names. Choose another line.")
    return header


def _names(header: Row, sample: list[Row], width: int, separator: str) -> list[str]:
    names, rows = header.cells, [row.cells for row in sample if len(row.cells) == width]
    if len(names) == width - 1:
        if not any(row[-1] for row in rows):  # each row ends in a separator
            return [*names, ""]
        # R leaves its row names without a heading. An unquoted decimal comma also adds a field.
        firsts = [row[0] for row in rows]
        split_number = separator == "," and all(map(is_value, firsts))
        if firsts == [str(at + 1) for at in range(len(rows))] or (
            len(set(firsts)) == len(rows) and not split_number
        ):
            return ["", *names]
    if len(names) < width or any(names[width:]):
        raise InputError(
            f"Line {header.line} has {len(names)} column names, but the rows below have {width} fields. "
            "Check the separator, and put quotes round any value that contains it."
        )
    return names[:width]


def _two_line_names(upper: list[str], lower: list[str], own: list[str]) -> list[str] | None:
    """Under headings that span columns, "Week 1" over "weight" names what one line leaves blank or repeats.

    `own` is the one of the two lines that would otherwise give the names.
    """
    if len(upper) != len(lower) or len(set(own) - {""}) == len(own):
        return None
    counts = Counter(own)
    groups: Iterator[str] = accumulate(upper, lambda last, cell: cell or last)
    spans = [own is upper and not following for following in upper[1:]] + [False]
    names = [
        f"{group} {part}".strip()
        if (part or own is lower) and (span or not name or counts[name] > 1)
        else name
        for name, group, part, span in zip(own, groups, lower, spans, strict=True)
    ]
    # A title is one cell, and names nothing.
    is_title = own is lower and sum(map(bool, upper)) < 2
    return names if len(set(names) - {""}) == len(names) and not is_title else None


def _describes_columns(rows: list[Row], width: int, numeric: list[int]) -> bool:
    """Whether the first row holds units or longer names, and not a person who has no numbers."""
    cells, below = rows[0].cells, [row.cells for row in rows[1:] if len(row.cells) == width]
    if len(cells) != width or any(map(is_value, cells)):
        return False
    worded = {at for at, cell in enumerate(cells[:SAMPLE_COLUMNS]) if not is_gap(cell)}
    if any(shape(cells[at]) == shape(other[at]) for other in below for at in worded):
        return False
    return (worded <= set(numeric) and not GAPS.issuperset(cells)) or (len(worded & set(numeric)) > 1)
