"""The format of `record_sums`: for each day of a block and each horizon, a row of `Sums`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from tickcone.arrays import Days, Floats
from tickcone.evaluation.record import Sums, sums_of
from tickcone.packing import pack, unpack

HORIZONS = (1, 5, 10, 20)
ALL_TICKERS = ""
_BLOCK_DAYS = 128
_EPOCH = date(1970, 1, 1)


def place_of(day: date) -> tuple[int, int]:
    """Its block, and its row there."""
    return divmod((day - _EPOCH).days, _BLOCK_DAYS)


def days_of(block: int) -> Days:
    return (block * _BLOCK_DAYS + np.arange(_BLOCK_DAYS)).astype("datetime64[D]")


def empty_block() -> Floats:
    return np.zeros((_BLOCK_DAYS, len(HORIZONS), len(Sums._fields)))


def blocks_of(forecasts: Sequence[Sequence[Any]]) -> dict[int, Floats]:
    """From one ticker's rows of origin, horizon, live, log return, and both sets of quantiles."""
    if not forecasts:
        return {}
    origins, horizons, live, outcomes, *quantiles = zip(*forecasts, strict=True)
    sums = sums_of(np.array(live, bool), np.array(outcomes, float), *map(np.array, quantiles))
    # Rounded as they are stored, so that a total is exactly the sum of its tickers.
    table = np.column_stack(sums).astype(np.float32)
    blocks, rows = np.array([place_of(origin) for origin in origins]).T
    columns = np.searchsorted(HORIZONS, horizons)
    found = {block: empty_block() for block in np.unique(blocks).tolist()}
    for block, filled in found.items():
        inside = blocks == block
        filled[rows[inside], columns[inside]] = table[inside]
    return found


def pack_block(ticker: str, block: Floats) -> bytes:
    return pack({"sums": block if ticker == ALL_TICKERS else block.astype(np.float32)})


def unpack_block(packed: bytes) -> Floats:
    return unpack(packed)["sums"].astype(float)
