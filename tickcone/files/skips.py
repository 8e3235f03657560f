"""The record of rows that are left out, and why."""

import numpy as np

from tickcone.arrays import Indices, Mask
from tickcone.files.column import Column
from tickcone.files.results import Skipped
from tickcone.files.text import check_row_count

NO_CLOSE = "The row has no closing price."
_QUOTED_ROWS = 1000  # past this many, skipped rows share one reason, to save memory


class Skips:
    """In a reason, {} stands for the row's cell in `column`."""

    def __init__(self, lines: Indices) -> None:
        self.lines = lines
        self.usable = np.ones(len(lines), bool)
        self.skipped: list[Skipped] = []

    def drop(self, faulty: Mask, reason: str, column: Column | None = None) -> None:
        """Leave rows out for every ticker. A row keeps the first reason that it was given."""
        self.report(np.flatnonzero(faulty & self.usable), reason, column)
        self.usable &= ~faulty

    def report(
        self, rows: Indices, reason: str, column: Column | None = None, symbol: str | None = None
    ) -> None:
        check_row_count(len(self.skipped) + len(rows))
        reasons = [reason.format("")] * len(rows)
        if column is not None:
            quoted = rows[: max(_QUOTED_ROWS - len(self.skipped), 0)].tolist()
            reasons[: len(quoted)] = [reason.format(f" {column[row][:40]!r}") for row in quoted]
        lines = self.lines[rows].tolist()
        self.skipped += [Skipped(*pair, symbol) for pair in zip(lines, reasons, strict=True)]
