"""Each portfolio's line in the briefing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from app.services.context import Context
from app.services.news.periods import Period
from app.services.portfolios.loading import load_portfolio, portfolio_names
from app.services.portfolios.risk import losses_of
from tickcone.errors import BadInput, NotFound
from tickcone.models.outlook import DEFAULT_DAYS
from tickcone.news.holdings import portfolio_news
from tickcone.news.wording import News


async def portfolio_lines(ctx: Context, period: Period) -> AsyncIterator[tuple[str, News]]:
    for name in await portfolio_names(ctx):
        try:
            valuation = (await load_portfolio(ctx, name)).valuation
        except NotFound:
            continue  # It was removed meanwhile.
        held = [series.symbol for series, _ in valuation.leading]
        if not (days := [period.after[symbol] for symbol in held if symbol in period.after]):
            continue
        loss = None
        with suppress(BadInput):  # Its prices are too few for a forecast.
            loss = (await losses_of(ctx, valuation, DEFAULT_DAYS)).var95
        # A holding that is behind the others doesn't stretch the period of all.
        since = max(days) if period.since else min(days)
        yield (
            name,
            await asyncio.to_thread(portfolio_news, name, valuation, since, loss, DEFAULT_DAYS),
        )
