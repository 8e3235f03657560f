"""A saved portfolio with the prices that it needs, and its quantities after any splits."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import product

from sqlalchemy import select

from app.db.database import AnyRow
from app.db.tables import holdings, portfolios, tickers
from app.services.context import Context
from app.services.missing import not_stored
from app.services.series import each_series
from tickcone.errors import NotFound
from tickcone.files.holdings import Holdings, Position, Uncovered
from tickcone.portfolio.rates import HUBS, pair_symbols
from tickcone.portfolio.sizing import Sized, currencies_of, doubts, with_quantity
from tickcone.portfolio.splits import Anchor, shares_now
from tickcone.portfolio.valuation import Quotes, Valuation
from tickcone.prices.scaling import split_name

# One statement, so that a save can't come between the two.
_WITH_HOLDINGS = (
    select(portfolios, *holdings.c["ticker", "quantity", "amount", "unit", "saved_on", "anchor"])
    .outerjoin_from(portfolios, holdings, holdings.c.portfolio == portfolios.c.name)
    .order_by(holdings.c.place)
)


@dataclass(frozen=True)
class Saved:
    name: str
    saved_at: datetime
    holdings: Sized
    valuation: Valuation


def unknown_portfolio(name: str) -> NotFound:
    return not_stored(f"There is no portfolio {name!r}.", "GET /portfolios")


async def portfolio_names(ctx: Context) -> list[str]:
    rows = await ctx.db.rows(select(portfolios.c.name).order_by(portfolios.c.name))
    return [row.name for row in rows]


async def load_portfolio(ctx: Context, name: str, trades: Sequence[Position] = ()) -> Saved:
    """Its quotes also have what it takes to price the `trades`."""
    stored, rows = await stored_holdings(ctx, name)
    quotes = await quotes_for(
        ctx, replace(stored, positions=[*stored.positions, *trades]), stored.currency
    )

    def as_of_today() -> Saved:
        notes: list[str] = []
        positions = [
            _today(position, row, stored.currency, quotes, notes)
            for position, row in zip(stored.positions, rows, strict=False)
        ]
        current = replace(stored, positions=positions, notes=notes)
        notes += doubts(current, quotes, rows[0].saved_on)
        return Saved(name, rows[0].saved_at, current, current.valued(quotes))

    return await asyncio.to_thread(as_of_today)


async def stored_holdings(ctx: Context, name: str) -> tuple[Sized, Sequence[AnyRow]]:
    """As they were saved, and their rows. A portfolio without holdings has one row too."""
    if not (rows := await ctx.db.rows(_WITH_HOLDINGS.where(portfolios.c.name == name))):
        raise unknown_portfolio(name)
    positions = [
        Position(row.ticker, row.quantity, row.amount, currency=row.unit)
        for row in rows
        if row.ticker
    ]
    uncovered = [Uncovered(**one) for one in rows[0].uncovered]
    return Sized(rows[0].currency, positions, rows[0].cash, uncovered, []), rows


def _today(
    position: Position, row: AnyRow, base: str, quotes: Quotes, notes: list[str]
) -> Position:
    if not (series := quotes.series.get(position.symbol)):
        return position
    if position.quantity is None:  # Prices are split-adjusted, so these are today's shares.
        return with_quantity(position, base, quotes, row.saved_on)
    saved_on: date = row.saved_on
    anchor = Anchor(*row.anchor) if row.anchor else None
    shares = shares_now(series.bars, series.actions, saved_on, anchor)
    if anchor and anchor.counted != 1:
        notes.append(
            f"{position.symbol} had a {split_name(anchor.counted)} split by {saved_on}, when "
            f"{position.quantity:,.10g} were saved. If they were counted before it, save the "
            "holdings again."
        )
    if shares != 1:
        notes.append(
            f"The {position.quantity:,.10g} {position.symbol} saved on {saved_on} have followed a "
            f"{split_name(shares)} split. If they were counted after it, save the holdings again."
        )
    return replace(position, quantity=position.quantity * shares)


async def quotes_for(ctx: Context, held: Sized | Holdings, base: str) -> Quotes:
    """Of whichever of the holdings, and of the rates that could serve them, are tracked."""
    rows = await tracked_rows(ctx, [position.symbol for position in held.positions])
    currencies = currencies_of(held, (row.currency for row in rows))
    rates = possible_rates(currencies, base) - {row.ticker for row in rows}
    return await quotes_of(ctx, [*rows, *await tracked_rows(ctx, rates)])


def possible_rates(currencies: Iterable[str], base: str) -> set[str]:
    if not (foreign := set(currencies) - {base}):
        return set()
    pairs = product({*foreign, base}, (base, *HUBS))
    return {leg.symbol for pair in pairs for leg in pair_symbols(*pair)}


async def tracked_rows(ctx: Context, symbols: Collection[str]) -> Sequence[AnyRow]:
    if not symbols:
        return []
    query = select(tickers).where(tickers.c.ticker.in_(sorted(symbols)))
    return await ctx.db.rows(query.order_by(tickers.c.ticker))


async def quotes_of(ctx: Context, rows: Sequence[AnyRow]) -> Quotes:
    found = {series.symbol: series async for series in each_series(ctx, rows)}
    return Quotes(found, {symbol: series.currency for symbol, series in found.items()})
