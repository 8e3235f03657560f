"""When a day's move leaves the range that was forecast for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from tickcone.errors import BadInput
from tickcone.models.distribution import BANDS
from tickcone.models.history import history_of
from tickcone.models.market import NO_MARKET
from tickcone.models.table import FALLBACK
from tickcone.news.moves import Moves, recent_part
from tickcone.news.wording import News, counted, rose_or_fell
from tickcone.prices.series import PriceSeries

JUDGED_BARS = 20  # of one arrival, the latest
_LEARNT_FROM = 1500


def moves_outside(
    series: PriceSeries,
    after: date,
    band: int,
    published: Mapping[date, Sequence[float]],
    unit: str | None = None,
) -> Iterator[News]:
    """Against the next day's bands that were `published`, by origin, or else the EWMA rule's.

    A dividend counts as part of the price, and a move across missing days gets a wider range.
    """
    series, first = recent_part(series, after, _LEARNT_FROM)
    moves = Moves.of(series)
    for row in range(max(first, len(series.bars) - JUDGED_BARS), len(series.bars)):
        if not (bands := published.get(moves.day(row - 1)) or _by_rule(series, row)):
            continue
        pause = moves.pause_before(row)
        widening = np.sqrt(1 + pause[0]) if pause else 1
        low, high = (widening * bands[BANDS.index(f"{side}{band}")] for side in ("lo", "hi"))
        both = (moves.price[row], moves.total[row])
        if max(both) < low or min(both) > high:
            span = f" across a gap of {counted(pause[0], 'trading day')}" if pause else ""
            text = (
                f"{series.symbol} {rose_or_fell(np.expm1(moves.price[row]))} on {moves.day(row)}"
                f"{span}, outside its {band}% range of {np.expm1(low):+.1%} to "
                f"{np.expm1(high):+.1%}.{moves.circumstances(row, unit)}"
            )
            yield News("alert", moves.day(row), text)


def _by_rule(series: PriceSeries, row: int) -> list[float]:
    """Nothing, if the bars before are too few for a forecast."""
    try:
        history = history_of(replace(series, bars=series.bars[:row]))
    except BadInput:
        return []
    origin = np.array([len(history.bars) - 1])
    bands: list[float] = FALLBACK.predict(history, NO_MARKET, origin, [1])[0, 0].tolist()
    return bands
