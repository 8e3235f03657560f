"""Saving and removing portfolios. A save replaces all holdings, or changes nothing."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, func, insert, select

from app.db.tables import alerts, arrivals, holdings, portfolio_forecasts, portfolios
from app.schemas.portfolios import HoldingsOptions, Portfolio, PortfolioRemoval, PortfolioRequest
from app.services.alerts.on_calendar import today
from app.services.context import Context
from app.services.jobs.queue import enqueue
from app.services.portfolios.loading import quotes_for, tracked_rows, unknown_portfolio
from app.services.portfolios.tracking import behind_their_provider, lacking
from app.services.portfolios.values import one_portfolio
from app.services.prices.store import check_room_for
from tickcone import limits
from tickcone.errors import TooLarge
from tickcone.files.holdings import Holdings, Position, Uncovered, read_holdings
from tickcone.portfolio.sizing import likely_currency, sized
from tickcone.portfolio.splits import Anchor


async def save_portfolio(ctx: Context, name: str, request: PortfolioRequest) -> Portfolio:
    quantities: dict[str, float] = defaultdict(float)
    for holding in request.holdings:
        quantities[holding.ticker] += holding.quantity
    positions = [Position(symbol, quantity) for symbol, quantity in quantities.items() if quantity]
    cash: dict[str | None, float] = {unit: size for unit, size in request.cash.items() if size}
    return await _save(ctx, name, Holdings(positions, cash, [], []), request.currency)


async def import_holdings(
    ctx: Context, name: str, data: bytes, options: HoldingsOptions
) -> Portfolio:
    found = await asyncio.to_thread(
        read_holdings, data, decimal=options.decimal, encoding=options.encoding
    )
    old = await ctx.db.row(select(portfolios).filter_by(name=name))
    if old and options.keep_uncovered:
        given = {one.name for one in found.uncovered}
        kept = [Uncovered(**one) for one in old.uncovered if one["name"] not in given]
        found = replace(found, uncovered=[*found.uncovered, *kept])
    currency = options.currency or (old.currency if old else likely_currency(found))
    return await _save(ctx, name, found, currency, options.value)


async def _save(
    ctx: Context, name: str, given: Holdings, currency: str, total: float | None = None
) -> Portfolio:
    quotes = await quotes_for(ctx, given, currency)
    held = await asyncio.to_thread(sized, given, currency, quotes, total)
    behind = await behind_their_provider(ctx, quotes.series)
    wanted = [*await lacking(ctx, held), *behind]
    await check_room_for(ctx, wanted)

    by_amount, day = {one.symbol for one in given.positions if one.quantity is None}, today(ctx)
    answered = {
        row.ticker
        for row in await tracked_rows(ctx, quotes.series)
        if row.source in ctx.providers and not (row.last_error or ctx.settings.offline)
    }

    def anchor_of(symbol: str) -> list[Any] | None:
        if symbol in behind or symbol not in quotes.series:
            return None
        anchor = Anchor.of(quotes.series[symbol].bars)
        if symbol not in by_amount:  # An amount's shares are those of the stored prices.
            anchor = anchor.for_count_on(day, is_from_provider=symbol in answered)
        return list(anchor)

    def row_of(place: int, position: Position) -> dict[str, Any]:
        return {
            "portfolio": name,
            "ticker": position.symbol,
            "place": place,
            "quantity": position.quantity,
            "amount": position.amount,
            "unit": position.currency,
            "saved_on": day,
            "anchor": anchor_of(position.symbol),
        }

    # An amount is turned into shares only at a current price.
    waiting = by_amount.intersection(behind)
    positions = [replace(p, quantity=None) if p.symbol in waiting else p for p in held.positions]
    rows = [row_of(place, position) for place, position in enumerate(positions)]
    head = {"name": name, "currency": currency, "cash": held.cash, "saved_at": ctx.now()}
    job = None
    async with ctx.db.write() as tx:
        await tx.execute(delete(holdings).filter_by(portfolio=name))
        await tx.execute(delete(portfolios).filter_by(name=name))
        if (
            await tx.scalar(select(func.count()).select_from(portfolios)) or 0
        ) >= limits.PORTFOLIOS:
            raise TooLarge(f"There are {limits.PORTFOLIOS} portfolios already. Remove one first.")
        await tx.execute(insert(portfolios), head | {"uncovered": list(map(vars, held.uncovered))})
        if rows:
            await tx.execute(insert(holdings), rows)
        if wanted:
            job = await enqueue(tx, "add", {"symbols": wanted, "skipped": []})
    ctx.jobs_changed.send()
    report = await one_portfolio(ctx, name)
    return report.model_copy(update={"job": job, "notes": [*held.notes, *report.notes]})


async def remove_portfolio(ctx: Context, name: str, request: PortfolioRemoval) -> None:
    """Its tickers stay tracked. With `purge`, it also takes one that is only a record."""
    async with ctx.db.write() as tx:
        for table in (holdings, alerts, arrivals):
            await tx.execute(delete(table).filter_by(portfolio=name))
        removed = (await tx.execute(delete(portfolios).filter_by(name=name))).rowcount
        if request.purge:
            removed += (
                await tx.execute(delete(portfolio_forecasts).filter_by(portfolio=name))
            ).rowcount
        if not removed:
            raise unknown_portfolio(name)
