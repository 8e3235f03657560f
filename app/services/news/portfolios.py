"""Each portfolio's line in the briefing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from app.services.context import Context
from app.services.news.periods import Period
from app.services.portfolios.loading import Saved, load_portfolio, portfolio_names
from app.services.portfolios.risk import losses_of
from tickcone.errors import BadInput, NotFound
from tickcone.models.outlook import DEFAULT_DAYS
from tickcone.news.holdings import portfolio_news
from tickcone.news.wording import News


async def each_portfolio(ctx: Context) -> AsyncIterator[Saved]:
    for name in await portfolio_names(ctx):
        with suppress(NotFound):  # It was removed meanwhile.
            yield await load_portfolio(ctx, name)


async def portfolio_line(ctx: Context, saved: Saved, period: Period) -> list[News]:
    """None, if no holding has a new price."""
    valuation, loss = saved.valuation, None
    held = [series.symbol for series, _ in valuation.leading]
    if not (days := [period.after[symbol] for symbol in held if symbol in period.after]):
        return []
    with suppress(BadInput):  # Its prices are too few for a forecast.
        loss = (await losses_of(ctx, valuation, DEFAULT_DAYS)).var95
    # A holding that is behind the others doesn't stretch the period that was asked for.
    # With a cursor each has its own day, so that a coin's weekend is not counted twice.
    since = dict.fromkeys(valuation.quotes.series, max(days)) if period.since else period.after
    return [
        await asyncio.to_thread(portfolio_news, saved.name, valuation, since, loss, DEFAULT_DAYS)
    ]
