"""The columns of prices that belong together, read as numbers."""

import re

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.files.headings import NUMBERS, role_of
from tickcone.files.layout import Places
from tickcone.files.numbers import read_numbers, read_ratios
from tickcone.files.results import Decimal
from tickcone.files.table import Table
from tickcone.prices import currencies

_HEADING_MARK = re.compile(rf"(?<![A-Za-z])(?:{currencies.MARK})(?![A-Za-z])")


class Block:
    def __init__(
        self, table: Table, places: Places, chosen: Decimal | None, usual: Decimal | None
    ) -> None:
        self.closes = table.column(places["close"])
        self.close = read_numbers(self.closes, chosen, usual)
        self.numbers: dict[str, Vector] = {"close": self.close.values}
        self._unreadable: dict[str, Mask] = {}
        self._lines = table.lines
        self._units = table.column(places["currency"]).distinct() if "currency" in places else None
        for role in (role for role in NUMBERS if role in places and role != "close"):
            column = table.column(places[role])
            if role == "split":
                self.numbers[role] = read_ratios(column, chosen, usual)
                continue
            found = read_numbers(column, chosen, usual, whole=role == "volume")
            self.numbers[role] = found.values
            self._unreadable[role] = np.isnan(found.values) & ~found.missing

    def outside_range(self, factor: float) -> Mask:
        """Where a positive close is more than `factor` times above the high or below the low."""
        close = self.close.values
        high, low = self.numbers.get("high", np.inf), self.numbers.get("low", 0.0)
        return (close > 0) & (((close > factor * high) & (high > 0)) | (factor * close < low))

    def currency(self, rows: Indices, heading: str) -> str | None:
        marks = self.close.marks | set(_HEADING_MARK.findall(heading) if role_of(heading) else [])
        if self._units:
            cells, codes = self._units
            marks |= {cells[code] for code in set(codes[rows].tolist())}
        return currencies.currency_of(marks)

    def notes(self, rows: Indices) -> list[str]:
        rows = rows[np.isfinite(self.close.values[rows])]
        return [
            f"The {role} column is not a number on {len(bad)} of the rows, first on line "
            f"{self._lines[bad[0]]}, and was left empty there."
            for role, unreadable in self._unreadable.items()
            if len(bad := rows[unreadable[rows]])
        ]
