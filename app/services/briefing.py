"""What changed on each ticker's latest trading day."""

import asyncio
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import exp, log
from typing import NamedTuple, get_args

import numpy as np
from sqlalchemy import select

from app.db.database import AnyRow
from app.db.tables import published
from app.schemas.briefing import Briefing, Item, Kind
from app.schemas.common import NO_WAITING, WatchlistQuery
from app.schemas.model_names import AUTO
from app.schemas.trends import Quarter
from app.services.context import Context
from app.services.forecasting.choice import choose
from app.services.forecasting.serving import Served, each_served, models_for
from app.services.series import Series, ticker_rows
from app.services.watchlist import is_stale, this_hour
from tickcone.arrays import Vector
from tickcone.errors import BadInput
from tickcone.models.history import history_of
from tickcone.models.usable import pause_just_ended
from tickcone.stats.quarters import quarters_of
from tickcone.stats.trend import quarter_openings

# The last move of a ticker that is further behind the others is history.
_STILL_NEWS = timedelta(days=7)
_RECENT, _USUAL = 5, 60
_WILDER, _CALMER = 1.75, 0.4
# A line through a quarter's first few bars flips almost daily.
_SETTLED_TREND = 10


class _News(NamedTuple):
    kind: Kind
    text: str
    size: float = 0


async def briefing(ctx: Context, request: WatchlistQuery) -> Briefing:
    rows, now = await ticker_rows(ctx, request.tickers), this_hour(ctx)
    if not rows:
        return Briefing(as_of=None, summary="The watchlist is empty. Add a ticker.", items=[])
    news = await asyncio.to_thread(lambda: {row.ticker: list(_troubles(row, now)) for row in rows})
    as_of = max(row.last_date for row in rows)
    current = [row for row in rows if as_of - row.last_date <= _STILL_NEWS]
    served = await models_for(ctx, current, AUTO, NO_WAITING)
    next_day = select(published.c.ticker, published.c.origin, published.c.quantiles).where(
        published.c.horizon == 1, published.c.origin >= as_of - 2 * _STILL_NEWS
    )
    bands = {(row.ticker, row.origin): row.quantiles for row in await ctx.db.rows(next_day)}
    async for series, serving in each_served(ctx, current, served):
        band = bands.get((series.symbol, series.bars.date[-2:][0].item()))
        moves = _moves(series, serving, band)
        news[series.symbol] += await asyncio.to_thread(list, moves)

    found = [(row, one) for row in rows for one in news[row.ticker]]
    found.sort(key=lambda pair: (get_args(Kind).index(pair[1].kind), -pair[1].size))
    items = [
        Item(ticker=row.ticker, kind=one.kind, date=row.last_date, text=one.text)
        for row, one in found
    ]
    return Briefing(as_of=as_of, summary=_summary(len(rows), items), items=items)


def _summary(tracked: int, items: list[Item]) -> str:
    troubled = {item.ticker for item in items if item.kind in ("failed", "stale")}
    moved = {item.ticker for item in items if item.kind not in ("failed", "stale")}
    news = (
        f"There is news on {len(moved)} of {tracked} tickers."
        if moved
        else "Nothing unusual happened on the last trading day."
    )
    return f"{news} Prices may be out of date for {len(troubled)}." if troubled else news


def _troubles(row: AnyRow, now: datetime) -> Iterator[_News]:
    if row.last_error:
        yield _News("failed", f"The last refresh of {row.ticker} had a problem: {row.last_error}")
    if is_stale(row.ticker, row.calendar, row.last_date, now):
        yield _News("stale", f"{row.ticker} has had no new price since {row.last_date}.")


def _moves(series: Series, served: Served, band: list[float] | None) -> Iterator[_News]:
    if pause := pause_just_ended(series):
        yield _gap(series, *pause)
    if len(recent := series.bars[-_USUAL - _RECENT - 2 :].since_last_hole()) < 2:
        return
    yesterday, today = series.bars.date[-2:].tolist()
    for action in series.actions:
        if action.kind == "split" and yesterday < action.date <= today:
            ratio = f"{action.value:g}-for-1" if action.value > 1 else f"1-for-{1 / action.value:g}"
            text = f"{series.symbol} split {ratio} on {action.date}; earlier prices were adjusted."
            yield _News("split", text)
    yield from _trend_flip(series)
    if not pause and (recent.close > 0).all():
        yield from _volatility_shift(series.symbol, recent.close)
        yield from _move_outside_band(series, served, band)


def _gap(series: Series, missed: int, since: np.datetime64) -> _News:
    before, now = series.bars.close[-2:]
    days = "1 trading day" if missed == 1 else f"{missed:,} trading days"
    moved = f", {now / before - 1:+.1%} since {since}" if before > 0 else ""
    text = f"{series.symbol} has a price again after a gap of {days}: {now:g} on {series.last_date}"
    return _News("gap", f"{text}{moved}.", missed)


def _move_outside_band(series: Series, served: Served, band: list[float] | None) -> Iterator[_News]:
    """Against the band published the night before, or else the one that the model gives for it."""
    if band is None:
        try:
            history = history_of(series)
        except BadInput:
            return
        if len(history.bars) <= _USUAL:
            return
        forecaster = choose(series, history, served, "auto", 1).forecaster
        yesterday = np.array([len(history.bars) - 2])
        band = forecaster.predict(history, served.market, yesterday, [1])[0, 0].tolist()
    assert band
    move = log(series.bars.close[-1] / series.bars.close[-2])
    for percent, low, high in ((95, band[0], band[-1]), (80, band[2], band[-3])):
        if not low <= move <= high:
            yield _News(
                "outside_band",
                f"{series.symbol} {'rose' if move > 0 else 'fell'} {abs(exp(move) - 1):.1%} on "
                f"{series.bars.date[-1]}, outside the day's {percent}% range of "
                f"{exp(low) - 1:+.1%} to {exp(high) - 1:+.1%}.",
                abs(move) / max(band[-3] - band[2], 1e-9),
            )
            return


def _volatility_shift(symbol: str, close: Vector) -> Iterator[_News]:
    """Told on the day that it crosses the line, and not again while it lasts."""
    squares = np.diff(np.log(close)) ** 2
    if len(squares) <= _USUAL + _RECENT or not (usual := squares[:_USUAL].mean()):
        return
    before, now = np.sqrt([squares[-_RECENT - 1 : -1].mean(), squares[-_RECENT:].mean()] / usual)
    if before < _WILDER <= now or now <= _CALMER < before:
        yield _News(
            "volatility",
            f"{symbol} has turned {'wilder' if now > 1 else 'calmer'}: its last five daily "
            f"moves were {now:.1f} times their usual size.",
            now,
        )


def _trend_flip(series: Series) -> Iterator[_News]:
    yesterday, today = series.bars.date[-2:].tolist()
    start = quarter_openings(series.bars.date[-2:])[0].item()
    before, now = (Quarter(**quarters_of(series, start, end)[-1]) for end in (yesterday, today))
    if now.bars >= _SETTLED_TREND and now.slope * before.slope < 0:
        text = f"{series.symbol}'s trend line for {now.quarter} turned from {before.direction} to "
        yield _News("trend_flip", f"{text}{now.direction}.")
