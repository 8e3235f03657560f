"""Minor news: swings that grew or shrank, and a quarter's line that turned."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from tickcone.news.moves import Moves, recent_part
from tickcone.news.wording import News
from tickcone.prices.series import PriceSeries
from tickcone.stats.trend import quarter_name, quarter_openings, quarterly_trends

_RECENT, _USUAL = 5, 60
_WILDER, _CALMER = 1.75, 0.4
# A line through a quarter's first few bars flips almost daily.
_SETTLED_TREND = 10


def shifts(series: PriceSeries, after: date) -> Iterator[News]:
    """How the last bar differs from the last one up to that day."""
    series, first = recent_part(series, after, 100)
    if first < len(series.bars):
        yield from _volatility_shift(series, first)
        yield from _trend_flip(series, first)


def _volatility_shift(series: PriceSeries, first: int) -> Iterator[News]:
    if first <= _USUAL + _RECENT:
        return
    moves = Moves.of(series)
    squares = moves.total**2
    if not (usual := squares[first - _RECENT - _USUAL : first - _RECENT].mean()) > 0:
        return
    before, now = np.sqrt([squares[:end][-_RECENT:].mean() / usual for end in (first, None)])
    has_crossed = before < _WILDER <= now or now <= _CALMER < before
    if has_crossed and not moves.pause_before(len(squares) - 1):
        text = (
            f"{series.symbol} has turned {'wilder' if now > 1 else 'calmer'}: its last five daily "
            f"moves were {now:.1f} times their usual size."
        )
        yield News("volatility", series.last_date, text, now)


def _trend_flip(series: PriceSeries, first: int) -> Iterator[News]:
    dates, close = series.bars.date, series.bars.close
    start = int(np.searchsorted(dates, quarter_openings(dates[-1:])[0]))
    if first - start < _SETTLED_TREND - 1:
        return
    before, now = (
        quarterly_trends(dates[start:end], close[start:end]).slope[0] for end in (first, None)
    )
    if before * now < 0:
        turn = "falling to rising" if now > 0 else "rising to falling"
        text = f"{series.symbol}'s trend line for {quarter_name(series.last_date)} turned from"
        yield News("trend_flip", series.last_date, f"{text} {turn}.")
