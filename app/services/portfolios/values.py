"""What portfolios are worth, and how that has changed."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from app.schemas.portfolios import Excluded, Holding, Portfolio, Portfolios
from app.services.context import Context
from app.services.portfolios.loading import Saved, load_portfolio, portfolio_names
from app.services.watchlist import is_stale, this_hour
from tickcone.errors import NotFound
from tickcone.portfolio.risk import history_notes
from tickcone.portfolio.sizing import left_out
from tickcone.portfolio.valuation import Valuation


async def list_portfolios(ctx: Context) -> Portfolios:
    report = Portfolios(portfolios=[])
    for name in await portfolio_names(ctx):
        with suppress(NotFound):  # It was removed meanwhile.
            report.portfolios.append(await one_portfolio(ctx, name))
    return report


async def one_portfolio(ctx: Context, name: str) -> Portfolio:
    return await asyncio.to_thread(_report, await load_portfolio(ctx, name), this_hour(ctx))


def valued_fields(saved: Saved, valuation: Valuation, now: datetime) -> dict[str, Any]:
    """The fields of `Valued`."""
    leading = [series for series, _ in valuation.leading if series.last_date == valuation.as_of]
    return {
        "name": saved.name,
        "currency": valuation.currency,
        "as_of": valuation.as_of,
        "value": valuation.value,
        "stale": bool(leading)
        and all(is_stale(one.symbol, one.calendar_name, one.last_date, now) for one in leading),
        "excluded": [Excluded(**vars(one)) for one in left_out(saved.holdings, valuation)],
        "notes": [*saved.holdings.notes, *history_notes(valuation)],
    }


def _report(saved: Saved, now: datetime) -> Portfolio:
    valuation, rows = saved.valuation, []
    valued = {position.name: position for position in valuation.positions}
    for held in saved.holdings.positions:
        row = Holding(ticker=held.symbol, quantity=held.quantity, value=None, weight=None)
        if series := valuation.quotes.series.get(held.symbol):
            row.last_close, row.last_date = series.bars.close[-1].item(), series.last_date
            row.currency = valuation.quotes.units[held.symbol]
        if position := valued.get(held.symbol):
            row.value, row.weight = position.value, valuation.weight(position)
        rows.append(row)
    as_of = valuation.as_of  # Exchange rates may go on for months after it.
    last_day = valuation.gains_since(as_of - timedelta(1), as_of) if as_of else {}
    return Portfolio(
        **valued_fields(saved, valuation, now),
        holdings=rows,
        cash=saved.holdings.cash,
        cash_values={one.unit: one.value for one in valuation.positions if one.is_cash},
        change=sum(last_day.values()) if as_of else None,
        saved_at=saved.saved_at,
    )
