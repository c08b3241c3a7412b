"""What the text in a cell means: a gap, a number in either convention, a date or a category."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from equidag.data.columns import MOST_CODES
from equidag.errors import InputError, quoted

_GAPS = (
    "",
    "NA",
    "N/A",
    "n.a.",
    "NaN",
    "<NA>",
    "NaT",
    "null",
    "#N/A",
    "#NULL!",
    "missing",
    "\\N",
    ".",
    "*",
    "?",
)
GAPS = frozenset(
    [spell(gap) for gap in _GAPS for spell in (str, str.lower, str.upper, str.capitalize)]
    + [f".{tag}" for tag in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"]  # Stata's and SAS's
)
DASHES = frozenset(["-", "--", "---", "–", "—"])  # gaps too, but for the "-" that goes with a "+"
MOST_SPELLINGS = 1000  # a column with more different texts is no category


def _number(point: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))"


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # by decimal mark
_WITH_POINT, _WITH_COMMA = re.compile(NUMBER["."]), re.compile(NUMBER[","])
_PLAIN = str.maketrans("０１２３４５６７８９．，－−–\u00a0\u202f\u2009", "0123456789.,---   ")
_ISO_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_UNIT = re.compile(r"[%$€£]|(?<=\d )[^\W\d][^\d ]*[23]?$|(?<=\d)([kmµ]?g|[cm]?m|m[lL]|y|yrs)$")
_GENOTYPE = re.compile(r"((\w)/?\2)+")
LONG_ID = r"\d{16,}"  # more digits than a float keeps
DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|(\d\d?[- .]*)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .,]*(\d\d?,? )?\d{2,4})"
    r"([ t:]\d\d?:.*)?$|\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?$",
    re.IGNORECASE,
)


def is_gap(cell: str) -> bool:
    return cell in GAPS or cell in DASHES


def is_value(cell: str) -> bool:
    """Whether it is a number or a date, which a column's name seldom is."""
    cell = cell if cell.isascii() else cell.translate(_PLAIN)
    return bool(_WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell) or DATE.match(cell))


def shape(cell: str) -> str:
    """The same for "P12" and "P907"."""
    return re.sub(r"\d+", "0", cell)


def decimal_mark(columns: Iterable[Sequence[str]], separator: str) -> str:
    """The mark that most numbers use. 1,234 and 1.234 could be either, and are settled by the others."""
    votes, doubtful = {".": 0, ",": 0}, ""
    for cells in columns:
        has_hundreds = any(len(cell) == 3 and cell.isdecimal() for cell in cells)  # as in 987, 1.234
        for cell in cells:
            if "." in cell or "," in cell:
                cell = cell if cell.isascii() else cell.translate(_PLAIN)
                point, comma = bool(_WITH_POINT.fullmatch(cell)), bool(_WITH_COMMA.fullmatch(cell))
                if point != comma:
                    votes["." if point else ","] += 1
                elif point and ("," in cell or separator == ";" or has_hundreds):
                    doubtful = cell
    if doubtful and not any(votes.values()):
        raise InputError(
            f"“{doubtful}” could be {doubtful.replace(',', '.')} or {re.sub('[.,]', '', doubtful)}, and no "
            "other number settles it. Say whether the decimal mark is a point or a comma."
        )
    return "," if votes[","] > votes["."] else "."


def typed(column: pd.Series, decimal: str, notes: list[str]) -> pd.Series:
    """Numbers, dates or truth values if every cell is one, and tidy text otherwise.

    A column with one cell that is no number stays text, so that the cell can be named later.
    """
    at, distinct = pd.factorize(column)
    texts = pd.Series(distinct, dtype="str").str.strip()
    dashes = DASHES - {"-"} if texts.str.fullmatch(r"\++").any() else DASHES
    texts = texts.mask(texts.isin(GAPS | dashes)).dropna()
    counts = np.bincount(at[at >= 0], minlength=len(distinct))[texts.index]
    values = _meaning(texts, counts, str(column.name), decimal, notes)
    return pd.Series(values.reindex(at).array, column.index, name=column.name)


def _meaning(texts: pd.Series, counts: np.ndarray, name: str, decimal: str, notes: list[str]) -> pd.Series:
    if texts.str.isdigit().all() and texts.str.fullmatch(LONG_ID).any():
        return texts
    plain = texts if texts.str.isascii().all() else texts.str.translate(_PLAIN)
    plain = _without_unit(plain, name, notes)
    other = "," if decimal == "." else "."
    fits = plain.str.fullmatch(NUMBER[decimal])
    if not fits.all() and _all_match(plain, NUMBER[other]):
        notes.append(f"In “{name}”, unlike the rest, the decimal mark is “{other}”.")
        decimal, other, fits = other, decimal, fits | True
    elif _has_both_marks(plain, fits, decimal, other):
        notes.append(f"In “{name}”, both “.” and “,” were taken as the decimal mark.")
        plain, fits = plain.str.replace(other, decimal), fits | True
    if (grouped := plain[fits & plain.str.contains(other, regex=False)]).size:
        notes.append(f"In “{name}”, the “{other}” in {grouped.iloc[0]} was taken to separate thousands.")
    digits = plain[fits].str.replace(f"[{other} '’]", "", regex=True).str.replace(decimal, ".")
    if fits.all():
        return digits.astype("float64[pyarrow]").astype(float)
    if _all_match(texts, "(?i:true|false)"):
        return (texts.str.lower() == "true").astype("boolean")
    if _all_match(texts, _ISO_DATE):
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce")
        return texts if dates.isna().any() else dates
    return _one_spelling(texts.mask(fits, digits), counts, name, notes)


def _all_match(texts: pd.Series, pattern: str) -> bool:
    """The first few settle most columns, which spares a pass over a million IDs."""
    return all(part.str.fullmatch(pattern).all() for part in (texts.iloc[:20], texts))


def _without_unit(texts: pd.Series, name: str, notes: list[str]) -> pd.Series:
    """Bare numbers, if all have one sign or unit. A few, such as "6 months" and "12 months", are levels."""
    found = _UNIT.search(texts.iloc[0]) if len(texts) else None
    if not found or (found[0][0].isalpha() and len(texts) <= MOST_CODES):
        return texts
    bare = texts.str.replace(found[0], "").str.strip()
    if (bare == texts).any() or not bare.str.fullmatch(f"({'|'.join(NUMBER.values())})").all():
        return texts
    notes.append(f"“{found[0]}” was taken off the numbers in “{name}”.")
    return bare


def _has_both_marks(texts: pd.Series, fits: pd.Series, decimal: str, other: str) -> bool:
    """Whether these were typed with either mark. Among small fractions, 1,570 is no thousand."""
    marked = texts.str.contains(other, regex=False)
    if marked.all() or not marked.any() or not _all_match(texts, r"[-+]?\d*[.,]?\d+"):
        return False
    rest = texts[~marked].str.replace(decimal, ".").astype(float)
    return bool(not fits[marked].any() or (rest.abs().max() < 100 and (rest % 1).any()))


def _one_spelling(texts: pd.Series, counts: np.ndarray, name: str, notes: list[str]) -> pd.Series:
    """Give "male", "Male" and "Male." the commonest spelling. Genotypes such as AA, Aa and aa stay apart."""
    if len(texts) > MOST_SPELLINGS:
        return texts
    folded = texts.map(
        lambda text: " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
    )
    alleles = folded.nunique() == 1 and len(folded.iloc[0]) == 1
    if folded.nunique() == texts.nunique() or alleles or all(_GENOTYPE.fullmatch(text) for text in folded):
        return texts
    commonest = texts.iloc[np.argsort(-counts, kind="stable")].groupby(folded).transform("first").sort_index()
    merged = quoted(texts[commonest != texts].unique(), 4)
    notes.append(f"In “{name}”, slightly different spellings were merged with the commonest: {merged}.")
    return commonest
