"""Long files, in which a column says whose prices each row holds."""

import numpy as np

from tickcone.arrays import Indices, Mask
from tickcone.files.column import Column
from tickcone.files.layout import check_ticker_count
from tickcone.files.skips import NO_CLOSE, Skips
from tickcone.prices.symbols import symbol_or_none


def rows_by_ticker(
    column: Column, priced: Mask, skips: Skips, may_hold_names: bool
) -> list[tuple[str | None, Indices]]:
    """The usable rows of each ticker. There are several entries if the column has several."""
    cells, codes = column.distinct()
    counts = np.bincount(codes[skips.usable & priced])
    present = [code for code in np.flatnonzero(counts).tolist() if cells[code]]
    labels = {cells[code].upper() for code in present}
    check_ticker_count(len(labels))
    spelled = {code: found for code in present if (found := _symbol(cells[code], may_hold_names))}
    if len(labels) < 2:
        return [(next(iter(spelled.values()), None), np.flatnonzero(skips.usable))]

    symbols = {found: index for index, found in enumerate(dict.fromkeys(spelled.values()))}
    owners = np.full(len(cells), -1)
    owners[list(spelled)] = [symbols[found] for found in spelled.values()]
    owners = owners[codes]
    skips.drop((owners < 0) & ~priced, NO_CLOSE)
    skips.drop(owners < 0, "The ticker{} is not a symbol such as AAPL or VOD.L.", column)
    rows = np.flatnonzero(skips.usable)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    # The last, empty group stands for the tickers that were dropped, so that a lone survivor
    # is not taken for the only one and stored under whatever symbol the user asked for.
    groups = np.split(rows, np.bincount(owners[rows]).cumsum())
    dropped = [None] if len(spelled) < len(present) else []
    return list(zip([*symbols, *dropped], groups, strict=False))


def _symbol(cell: str, may_be_name: bool) -> str | None:
    is_name = may_be_name and not cell.isupper() and not cell.islower()
    return None if is_name else symbol_or_none(cell)
