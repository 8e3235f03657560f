"""Fetches the prices and exchange rates that portfolios lack."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from app.db.tables import jobs
from app.schemas.jobs import UNFINISHED
from app.services.context import Context, wall_clock
from app.services.portfolios.loading import (
    portfolio_names,
    possible_rates,
    stored_holdings,
    tracked_rows,
)
from app.services.watchlist import is_stale, this_hour
from tickcone.errors import NotFound
from tickcone.portfolio.rates import pairs_to_fetch
from tickcone.portfolio.sizing import Sized, currencies_of
from tickcone.prices.exchanges import calendar_from_zone, unit_from_symbol
from tickcone.prices.symbols import is_simulated

_A_DAY = timedelta(hours=26)


async def lacking(ctx: Context, held: Sized) -> list[str]:
    """The holdings that are not tracked, and the rates that they are likely to need."""
    if ctx.settings.offline:
        return []
    symbols = [one.symbol for one in held.positions if not is_simulated(one.symbol)]
    units = {row.ticker: row.currency for row in await tracked_rows(ctx, symbols)}
    new = [symbol for symbol in symbols if symbol not in units]
    likely = [unit_from_symbol(one, calendar_from_zone(one, "America/New_York")) for one in new]
    currencies = currencies_of(held, [*units.values(), *likely])
    rows = await tracked_rows(ctx, possible_rates(currencies, held.currency))
    stored = {row.ticker for row in rows}
    rates = (
        pair for one in sorted(currencies) for pair in pairs_to_fetch(one, held.currency, stored)
    )
    return list(dict.fromkeys([*new, *rates]))


async def lacking_anywhere(ctx: Context) -> list[str]:
    found: list[str] = []
    for name in await portfolio_names(ctx):
        try:
            found += await lacking(ctx, (await stored_holdings(ctx, name))[0])
        except NotFound:
            continue  # It was removed meanwhile.
    return list(dict.fromkeys(found))


async def behind_their_provider(ctx: Context, symbols: Collection[str]) -> list[str]:
    """Those whose prices are old because nobody asked, and may lack a split that has happened."""
    if ctx.settings.offline:
        return []
    now = this_hour(ctx)
    stale = [
        row.ticker
        for row in await tracked_rows(ctx, symbols)
        if row.source in ctx.providers and is_stale(row.ticker, row.calendar, row.last_date, now)
    ]
    asked = await asked_lately(ctx) if stale else {}
    return [symbol for symbol in stale if symbol not in asked]


async def asked_lately(ctx: Context) -> dict[str, int | None]:
    """The symbols of the last day's downloads, each with its job if that has not ended."""
    query = (
        select(*jobs.c["id", "ticker", "request", "state"])
        .where(jobs.c.kind.in_(["add", "refresh"]), jobs.c.created_at > wall_clock() - _A_DAY)
        .order_by(jobs.c.id)
    )
    return {
        symbol: row.id if row.state in UNFINISHED else None
        for row in await ctx.db.rows(query)
        for symbol in row.request.get("symbols") or [row.ticker]
    }
