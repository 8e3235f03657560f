"""What has happened since the reader last looked, most important first."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import get_args

from app.db.database import AnyRow
from app.schemas.briefing import Briefing, BriefingQuery, Item
from app.services.alerts.on_calendar import today
from app.services.context import Context
from app.services.news.arrivals import RESCALED
from app.services.news.periods import STILL_NEWS, Period, back, newest_cursor, period_of
from app.services.news.portfolios import each_portfolio, portfolio_line
from app.services.outages import current_outages
from app.services.series import report_in_cell, series_batches, ticker_rows
from app.services.watchlist import is_stale, this_hour
from tickcone import limits
from tickcone.advice import joined
from tickcone.news.events import coming_report, is_in_the_coming_week, past_events
from tickcone.news.moves import awaited_confirmation, rare_moves
from tickcone.news.shifts import shifts
from tickcone.news.wording import Kind, News, counted
from tickcone.prices.series import PriceSeries

TROUBLES = ("outage", "failed", "stale")
# These are there on ordinary days too.
_ROUTINE = ("portfolio", "report", "volatility", "trend_flip")
_Found = tuple[News, str | None, str | None]  # with its ticker and its portfolio


class _Ranking:
    """Keeps the first of each kind, so that memory is bounded whatever the period."""

    def __init__(self) -> None:
        self._by_kind: dict[Kind, list[_Found]] = defaultdict(list)
        self.left_out = 0

    def add(self, news: Iterable[News], ticker: str | None, portfolio: str | None = None) -> None:
        for one in news:
            self._by_kind[one.kind].append((one, ticker, portfolio))
            if len(self._by_kind[one.kind]) > 2 * limits.SYMBOLS:
                self._ranked(one.kind)

    def items(self) -> list[Item]:
        return [
            Item(ticker=ticker, kind=kind, date=news.date, text=news.text, portfolio=portfolio)
            for kind in get_args(Kind)
            for news, ticker, portfolio in self._ranked(kind)
        ]

    def _ranked(self, kind: Kind) -> list[_Found]:
        found = self._by_kind[kind]
        found.sort(key=lambda one: -one[0].size)
        self.left_out += len(found[limits.SYMBOLS :])
        del found[limits.SYMBOLS :]
        return found


async def briefing(ctx: Context, request: BriefingQuery) -> Briefing:
    cursor = await newest_cursor(ctx)
    if not (rows := await ticker_rows(ctx, request.tickers)):
        summary = "The watchlist is empty. Add a ticker."
        return Briefing(as_of=None, summary=summary, items=[], cursor=cursor)
    as_of = max(row.last_date for row in rows)
    period, ranking = await period_of(ctx, request, rows, as_of), _Ranking()
    # Where all prices are old, the coming week is the one after them.
    day = today(ctx) if timedelta(0) < today(ctx) - as_of <= STILL_NEWS else as_of
    sources = {row.source for row in rows}
    out = {one.provider: one for one in await current_outages(ctx) if one.provider in sources}
    ranking.add((News("outage", one.since.date(), one.text) for one in out.values()), None)

    unread = {row.ticker: row for row in rows if row.ticker in period.after}

    def add_standing_news() -> None:
        now = this_hour(ctx)
        for row in rows:
            news = _standing(row, day, now)
            # The outage says it once for all its tickers.
            is_told = row.source in out
            ranking.add((one for one in news if not (is_told and one.kind == "stale")), row.ticker)

    def add_news_of(batch: Iterable[PriceSeries]) -> None:
        for series in batch:
            if row := unread.pop(series.symbol, None):
                news = _happened(series, period.after[row.ticker], row.currency, request)
                ranking.add(news, row.ticker)

    await asyncio.to_thread(add_standing_news)
    for one in period.noted:
        after = period.after.get(one.ticker, date.max)
        is_asked = not request.tickers or one.ticker in request.tickers
        if is_asked and not (one.kind == "split" and one.date > after):  # That is found below.
            kind: Kind = "split" if one.kind == RESCALED else one.kind
            ranking.add([News(kind, one.date, one.text)], one.ticker, one.portfolio)
    if not request.tickers:
        async for saved in each_portfolio(ctx):
            ranking.add(await portfolio_line(ctx, saved, period), None, saved.name)
            # Loading takes longest, and these are loaded now.
            await asyncio.to_thread(add_news_of, saved.valuation.quotes.series.values())
    async for batch in series_batches(ctx, list(unread.values())):
        await asyncio.to_thread(add_news_of, batch)

    items = await asyncio.to_thread(ranking.items)
    return Briefing(
        as_of=as_of,
        summary=_summary(len(rows), items, period),
        items=items,
        since=period.since,
        cursor=cursor,
        left_out=ranking.left_out,
    )


def _standing(row: AnyRow, day: date, now: datetime) -> Iterator[News]:
    """What holds for as long as it lasts, whenever the reader last looked."""
    if row.last_error:
        text = joined(f"The last refresh of {row.ticker} had a problem:", row.last_error)
        yield News("failed", row.last_date, text)
    if is_stale(row.ticker, row.calendar, row.last_date, now):
        text = f"{row.ticker} has had no new price since {row.last_date}."
        yield News("stale", row.last_date, text)
    report = report_in_cell(row.next_report)
    if report and is_in_the_coming_week(report, day):
        yield coming_report(row.ticker, report, day)


def _happened(
    series: PriceSeries, after: date, unit: str | None, request: BriefingQuery
) -> Iterator[News]:
    if request.shows_minor:
        yield from shifts(series, after)
    yield from past_events(series, after)
    # A file's held-back bar leaves no trace, so that is worked out again.
    if request.cursor is None and awaited_confirmation(series, after):
        after = back(series.bars.between(None, after).date[-1].item(), timedelta(1))
    yield from rare_moves(series, after, unit)


def _summary(tracked: int, items: Sequence[Item], period: Period) -> str:
    troubled = {item.ticker for item in items if item.kind in TROUBLES}
    news = {item.ticker for item in items if item.kind not in (*TROUBLES, *_ROUTINE)}
    if news - {None}:
        text = f"There is news on {len(news - {None}):,} of {counted(tracked, 'ticker')}."
    elif news:
        text = "A portfolio's risk has passed its limit."
    else:
        text = f"Nothing unusual happened {period.in_words}."
    if None in troubled:
        return f"{text} A provider is out, so prices may be out of date."
    doubt = f" Prices may be out of date for {counted(len(troubled), 'ticker')}."
    return text + doubt if troubled else text
