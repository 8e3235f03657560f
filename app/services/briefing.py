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
from app.errors import BadInput
from app.schemas.briefing import Briefing, Item, Kind
from app.schemas.common import PeriodQuery, WatchlistQuery
from app.schemas.forecasts import ForecastQuery
from app.services.context import Context
from app.services.forecasting.choice import choose
from app.services.forecasting.pool import history_of
from app.services.forecasting.serving import Served, models_for
from app.services.series import Series, each_series, ticker_rows
from app.services.trends import quarters_of
from app.services.watchlist import is_stale, this_hour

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
    served = await models_for(ctx, rows, ForecastQuery(wait=0), may_train=False)
    next_day = select(published.c.ticker, published.c.origin, published.c.quantiles).where(
        published.c.horizon == 1, published.c.origin >= now.date() - timedelta(days=14)
    )
    bands = {(row.ticker, row.origin): row.quantiles for row in await ctx.db.rows(next_day)}
    by_symbol, ranked = {row.ticker: row for row in rows}, []
    async for series in each_series(ctx, rows):
        row = by_symbol[series.symbol]
        band = bands.get((row.ticker, series.bars.date[-2:][0].item()))
        for news in await asyncio.to_thread(
            list, _news(series, row, served[row.ticker], band, now)
        ):
            item = Item(ticker=row.ticker, kind=news.kind, date=row.last_date, text=news.text)
            ranked.append(((get_args(Kind).index(news.kind), -news.size), item))
    items = [item for _, item in sorted(ranked, key=lambda pair: pair[0])]
    as_of = max((row.last_date for row in rows), default=None)
    return Briefing(as_of=as_of, summary=_summary(len(rows), items), items=items)


def _summary(tracked: int, items: list[Item]) -> str:
    if not tracked:
        return "The watchlist is empty. Add a ticker to get a briefing."
    if not items:
        return "Nothing unusual happened on the last trading day."
    return f"There is news on {len({item.ticker for item in items})} of {tracked} tickers."


def _news(
    series: Series, row: AnyRow, served: Served, band: list[float] | None, now: datetime
) -> Iterator[_News]:
    symbol, bars = series.symbol, series.bars
    if row.last_error:
        yield _News("failed", f"The last refresh of {symbol} had a problem: {row.last_error}")
    if is_stale(symbol, series.calendar_name, row.last_date, now):
        text = (
            f"{symbol} has had no new price since {row.last_date}, so its figures are out of date."
        )
        yield _News("stale", text)
    if len(bars) < 2:
        return
    for action in series.actions:
        if action.kind == "split" and bars.date[-2].item() < action.date <= row.last_date:
            ratio = f"{action.value:g}-for-1" if action.value > 1 else f"1-for-{1 / action.value:g}"
            text = f"{symbol} split {ratio} on {action.date}, and earlier prices were adjusted."
            yield _News("split", text)
    yield from _trend_flip(series)
    if (bars.close[-_USUAL - _RECENT - 2 :] > 0).all():
        yield from _volatility_shift(series)
        yield from _move_outside_band(series, served, band)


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


def _volatility_shift(series: Series) -> Iterator[_News]:
    """Told on the day that it crosses the line, and not again while it lasts."""
    squares = np.diff(np.log(series.bars.close[-_USUAL - _RECENT - 2 :])) ** 2
    if len(squares) <= _USUAL + _RECENT or not (usual := squares[:_USUAL].mean()):
        return
    before, now = np.sqrt([squares[-_RECENT - 1 : -1].mean(), squares[-_RECENT:].mean()] / usual)
    if before < _WILDER <= now or now <= _CALMER < before:
        yield _News(
            "volatility",
            f"{series.symbol} has turned {'wilder' if now > 1 else 'calmer'}: its last five daily "
            f"moves were {now:.1f} times their usual size.",
            now,
        )


def _trend_flip(series: Series) -> Iterator[_News]:
    yesterday, today = series.bars.date[-2:].tolist()
    start = yesterday.replace(month=(yesterday.month - 1) // 3 * 3 + 1, day=1)
    before, now = (
        quarters_of(series, PeriodQuery(start=start, end=end))[-1] for end in (yesterday, today)
    )
    if now.bars >= _SETTLED_TREND and now.slope * before.slope < 0:
        text = f"{series.symbol}'s trend line for {now.quarter} turned from {before.direction} to "
        yield _News("trend_flip", f"{text}{now.direction}.")
