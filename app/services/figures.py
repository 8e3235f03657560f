"""The figures of tickers and portfolios that monitoring shows, within a bound."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from math import exp

from sqlalchemy import select

from app.db.tables import holdings, published, tickers
from app.schemas.common import WatchlistQuery
from app.schemas.portfolios import Portfolio
from app.schemas.tickers import Ticker
from app.schemas.track_record import HorizonRecord, RecordQuery
from app.services.context import Context
from app.services.forecasting.track_record import track_record
from app.services.portfolios.loading import portfolio_names
from app.services.portfolios.risk import value_at_risk
from app.services.portfolios.values import one_portfolio
from app.services.watchlist import watchlist
from tickcone.errors import BadInput, NotFound, TooLarge
from tickcone.models.distribution import BANDS
from tickcone.models.outlook import DEFAULT_DAYS

MOST_TICKERS, MOST_PORTFOLIOS = 200, 20
_BANDS = ("lo80", "median", "hi80")


@dataclass(frozen=True)
class Figures:
    today: date
    tickers: list[Ticker]  # all, with those that get gauges first
    forecasts: dict[str, dict[str, float]]  # prices by ticker and band
    record: list[HorizonRecord]
    portfolio_count: int
    portfolios: list[Portfolio]
    losses: dict[str, dict[str, float]]  # by portfolio and measure


async def figures(ctx: Context) -> Figures:
    held = {row.ticker for row in await ctx.db.rows(select(holdings.c.ticker).distinct())}
    listed = sorted(
        (await watchlist(ctx, WatchlistQuery())).tickers,
        key=lambda one: (one.ticker not in held, not (one.stale or one.last_error)),
    )
    names, portfolios, losses = await portfolio_names(ctx), [], {}
    for name in names[:MOST_PORTFOLIOS]:
        # It was removed meanwhile, or has too few prices for a risk.
        with suppress(NotFound, BadInput, TooLarge):
            portfolios.append(await one_portfolio(ctx, name))
            losses[name] = vars(await value_at_risk(ctx, name))
    forecasts = await _forecasts(ctx, [one.ticker for one in listed[:MOST_TICKERS]])
    record = (await track_record(ctx, RecordQuery())).horizons
    return Figures(ctx.now().date(), listed, forecasts, record, len(names), portfolios, losses)


async def _forecasts(ctx: Context, symbols: list[str]) -> dict[str, dict[str, float]]:
    """Those published from the last bar, so that a scrape runs no model for a ticker."""
    is_newest = (published.c.ticker == tickers.c.ticker) & (
        published.c.origin == tickers.c.last_date
    )
    rows = await ctx.db.rows(
        select(tickers.c.ticker, tickers.c.last_close, published.c.quantiles)
        .join(published, is_newest)
        .where(tickers.c.ticker.in_(symbols), published.c.horizon == DEFAULT_DAYS)
    )
    return {
        symbol: {band: close * exp(quantiles[BANDS.index(band)]) for band in _BANDS}
        for symbol, close, quantiles in rows
    }
