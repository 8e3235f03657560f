"""Figures with their currencies."""

import math
import re
from typing import NamedTuple
from unicodedata import normalize

from tickcone.errors import BadInput
from tickcone.files.column import Column
from tickcone.files.holdings.accounts import quoted
from tickcone.files.numbers import read_numbers
from tickcone.files.remedies import unclear_decimal
from tickcone.files.results import Decimal
from tickcone.prices import currencies

DOLLAR = "$"  # stands for a currency until the holdings show whose dollar it is
_WHOLE_UNITS = {"GBp": "GBP", "ZAc": "ZAR", "ILA": "ILS"}
_MARK = re.compile(currencies.MARK)


class Money(NamedTuple):
    amount: float | None
    unit: str | None

    def in_whole_units(self) -> "Money":
        if self.unit not in _WHOLE_UNITS:
            return self
        return Money(self.amount and self.amount / 100, _WHOLE_UNITS[self.unit])


def unit_in(figure: str) -> str | None:
    mark = _MARK.search(figure)
    return mark and (DOLLAR if mark[0] == DOLLAR else currencies.currency_of({mark[0]}))


def unit_named(cell: str) -> str | None:
    """Any three capitals are a currency under that heading, known to us or not."""
    cell = normalize("NFKC", cell).rstrip(".")
    known = currencies.currency_of({cell}) or currencies.currency_of({cell.upper()})
    return known or (cell if re.fullmatch("[A-Z]{3}", cell) else None)


def read_figures(
    cells: list[str], lines: list[int], chosen: Decimal | None, usual: Decimal | None
) -> list[float | None]:
    """None where a cell is empty, and NaN where it is no number.

    Unlike prices, holdings differ in size, so the size of one says nothing of another's mark.
    """
    if not cells:
        return []
    column = Column.of([cell.rstrip("% ") for cell in cells])
    found = read_numbers(column, chosen, usual or "point")
    other = found if chosen or usual else read_numbers(column, None, "comma")
    for cell, line, one, another in zip(cells, lines, found.values, other.values, strict=True):
        if one != another and not math.isnan(one + another):
            cause = f"{quoted(cell)} on line {line} may have a decimal mark or a thousands mark."
            raise BadInput(unclear_decimal(cause))
    pairs = zip(found.values.tolist(), found.missing, strict=True)
    return [None if missing else value for value, missing in pairs]
