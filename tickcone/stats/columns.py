"""A ticker's bars as a table of chosen columns, for regression and PCA."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from tickcone.arrays import Days, Matrix
from tickcone.errors import BadInput
from tickcone.prices.series import PriceSeries


def complete_rows(
    series: PriceSeries, start: date | None, end: date | None, names: Sequence[str]
) -> tuple[Days, Matrix]:
    """The rows that have every column. A date becomes days since the first of them."""
    bars = series.bars.between(start, end)
    if not len(bars):
        raise BadInput(
            f"{series.symbol} has no rows in that range. Its bars run from {series.bars.date[0]} "
            f"to {series.bars.date[-1]}."
        )
    data = np.column_stack([getattr(bars, name).astype(np.float64) for name in names])
    known = np.isfinite(data)
    if missing := [name for name, some in zip(names, known.any(axis=0), strict=True) if not some]:
        raise BadInput(
            f"{series.symbol} has no {' or '.join(missing)} over these dates. "
            "Leave the missing columns out, or import a file that has them."
        )
    complete = known.all(axis=1)
    data = data[complete]
    if "date" in names:
        data[:, names.index("date")] -= data[:1, names.index("date")]
    return bars.date[complete], data
