"""Numbers with currency signs, thousands marks, decimal commas and suffixes such as 51.3M."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.errors import BadInput
from tickcone.files.column import Column, shape_of
from tickcone.files.remedies import unclear_decimal
from tickcone.files.results import Decimal
from tickcone.prices import currencies

_EXACT_DIGITS = 15
_LARGEST = 1e30  # no price is beyond this or its inverse, and ratios of such would overflow
_SCALES = {
    **dict.fromkeys(["k", "tsd", "mil", "тыс"], 1e3),
    **dict.fromkeys(["m", "mn", "mm", "mio", "mln", "млн"], 1e6),
    **dict.fromkeys(["b", "bn", "md", "mrd", "mld", "млрд"], 1e9),
    **{"t": 1e12, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8},
}
_NUMBER = re.compile(
    rf"""(?:=?"|')?(?P<bracket>\()?(?P<sign>[-+−–])?\s*+(?P<before>{currencies.MARK})?\s*+
    (?P<late_sign>[-−–])?(?P<body>[.,]?0(?:[0.,'’\s]*0)?[.,]?)(?P<exponent>[eE][-+]?0{{1,3}})?\s*+
    (?:(?P<scale>(?i:{"|".join(_SCALES)}))\.?)?\s*+(?P<after>{currencies.MARK})?
    (?P<trailing_sign>-)?(?(bracket)\))["']?""",
    re.VERBOSE,
)
# Thousands come in threes, or in India's twos before the last three.
_GROUPED = r"(?:0*|0{{1,3}}(?:[{0}'’\s]000)+|0{{1,2}}(?:[{0}]00)+[{0}]000)(?:[{1}]0*)?"
_BODIES: dict[Decimal, re.Pattern[str]] = {
    "point": re.compile(_GROUPED.format(",", ".")),
    "comma": re.compile(_GROUPED.format(".", ",")),
}
_MISSING = re.compile(r"[-–—.?\s]*|#?n[/.]?[ad]\.?(?: n/a)?|nan|null|none|nil|<na>", re.IGNORECASE)


class Numbers(NamedTuple):
    """`values` is NaN where a cell is missing or unreadable; `marks` are its currency marks."""

    values: Vector
    missing: Mask
    marks: set[str]


class _Spelling(NamedTuple):
    places: dict[Decimal, list[int]]  # the characters that count, for each mark that fits
    factor: float
    currency: str | None
    fixed: bool  # reads the same whichever mark the column uses


_Group = tuple[str, Indices, _Spelling]


def is_number(cell: str) -> bool:
    return _spelling(shape_of(cell)) is not None


def evident_decimal(column: Column) -> Decimal | None:
    """The decimal mark that most cells prove, as 1.5, 0,123 and 1.234.567 do."""
    return _vote(
        column, [(s, rows, found) for s, rows in column.shapes() if (found := _spelling(s))]
    )


def read_numbers(
    column: Column, chosen: Decimal | None, usual: Decimal | None, whole: bool = False
) -> Numbers:
    """Read a column with one decimal mark: the user's, else its own, else the file's usual one.

    In a column of `whole` numbers, a mark that could be either separates thousands.
    """
    missing = np.zeros(len(column), bool)
    groups: list[_Group] = []
    for shape, rows in column.shapes():
        if spelling := _spelling(shape):
            groups.append((shape, rows, spelling))
        elif _MISSING.fullmatch(shape.strip()):
            missing[rows] = True
    decimal = chosen or _vote(column, groups) or usual or _settle(column, groups, whole)
    marks = {spelling.currency for *_, spelling in groups if spelling.currency}
    return Numbers(_values(column, groups, decimal), missing, marks)


def read_ratios(column: Column, chosen: Decimal | None, usual: Decimal | None) -> Vector:
    """New shares per old one, written as 4, 4:1, 4/1 or '4 for 1'."""
    ratios = read_numbers(column, chosen, usual or "point").values
    cells, codes = column.distinct()
    parts = [
        cell.lower().replace("-", " ").replace("for", ":").replace("/", ":").partition(":")
        for cell in cells
    ]
    new, old = (
        read_numbers(Column.of([part[side] for part in parts]), chosen, "point").values
        for side in (0, 2)
    )
    written = np.divide(new, old, out=np.full(len(new), np.nan), where=old > 1e-9)
    return np.where(np.isnan(ratios), written[codes], ratios)


@lru_cache(maxsize=4096)
def _spelling(shape: str) -> _Spelling | None:
    match = "0" in shape and _NUMBER.fullmatch(
        shape, len(shape) - len(shape.lstrip()), len(shape.rstrip())
    )
    if not match:
        return None
    body, exponent = range(*match.span("body")), range(*match.span("exponent"))
    places = {
        decimal: [at for at in body if shape[at] in ("0", mark)] + list(exponent)
        for decimal, mark in zip(_BODIES, ".,", strict=True)
        if _BODIES[decimal].fullmatch(match["body"])
    }
    if not places:
        return None
    fixed = bool(exponent) or not set(match["body"]) & set(".,")
    if fixed:
        places = dict.fromkeys(_BODIES, max(places.values(), key=len))
    signs = match.group("bracket", "sign", "late_sign", "trailing_sign")
    sign = -1 if set(signs) - {None, "+"} else 1
    scale = _SCALES.get((match["scale"] or "").casefold(), 1.0)
    return _Spelling(places, sign * scale, match["before"] or match["after"], fixed)


def _vote(column: Column, groups: list[_Group]) -> Decimal | None:
    votes: Counter[Decimal] = Counter()
    for shape, rows, spelling in groups:
        if len(spelling.places) == 1:
            votes[next(iter(spelling.places))] += len(rows)
        elif not spelling.fixed:
            first_digits = column.characters(shape, rows, [shape.index("0")])
            votes[_as_decimal(spelling)] += int((first_digits == ord("0")).sum())
    if votes["point"] == votes["comma"]:
        return None
    return "point" if votes["point"] > votes["comma"] else "comma"


def _as_decimal(spelling: _Spelling) -> Decimal:
    """The reading in which the lone mark of 1.234 or 1,234 is the decimal mark."""
    return max(spelling.places, key=lambda decimal: len(spelling.places[decimal]))


def _settle(column: Column, groups: list[_Group], whole: bool) -> Decimal:
    """Decide where nothing proves the mark: 987 beside 1,012 shows thousands."""
    doubtful = [group for group in groups if not group[2].fixed]
    if not doubtful:
        return "point"
    _, rows, spelling = doubtful[0]
    fraction = _as_decimal(spelling)
    thousands: Decimal = "comma" if fraction == "point" else "point"
    if whole:
        return thousands if abs(spelling.factor) == 1 else fraction
    plain = _values(column, [group for group in groups if group[2].fixed], fraction)
    plain = np.abs(plain[np.isfinite(plain) & (plain != 0)])
    if len(plain):
        size = abs(_values(column, doubtful[:1], fraction)[rows[0]])
        return thousands if np.sort(plain)[len(plain) // 2] / 1000**0.5 > size else fraction
    cause = f"{column.quote(rows[0])} may have a decimal mark or a thousands mark"
    raise BadInput(unclear_decimal(f"{cause}, and nothing in the file tells which."))


def _values(column: Column, groups: list[_Group], decimal: Decimal) -> Vector:
    values = np.full(len(column), np.nan)
    for shape, rows, spelling in groups:
        if places := spelling.places.get(decimal):
            values[rows] = _magnitudes(column, shape, rows, places) * spelling.factor
    return values


def _magnitudes(column: Column, shape: str, rows: Indices, places: list[int]) -> Vector:
    """Exactly what float() makes of the characters at `places`."""
    text = "".join(shape[place] for place in places).replace(",", ".")
    if text.count("0") <= _EXACT_DIGITS and "e" not in text.lower():
        # Both numbers are exact in a float, so their quotient is correctly rounded.
        digits = column.integers(shape, rows, [at for at in places if shape[at] == "0"])
        return digits / 10.0 ** len(text.partition(".")[2])
    characters = column.characters(shape, rows, places)
    characters[characters == ord(",")] = ord(".")
    parsed = characters.view(f"S{len(places)}").ravel().astype(float)
    parsed[(parsed > _LARGEST) | ((parsed > 0) & (parsed < 1 / _LARGEST))] = np.nan
    return parsed
