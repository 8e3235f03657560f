"""Tickers made by the price equation."""

import asyncio

import numpy as np
from sqlalchemy import insert, select

from app.db.tables import simulations, tickers
from app.schemas.portfolios import HoldingsOptions
from app.schemas.simulation_requests import SimulationRequest
from app.schemas.tickers import FROM_EQUATION, Ticker
from app.services.alerts.demo import simulate_alert
from app.services.context import Context
from app.services.portfolios.loading import portfolio_names
from app.services.portfolios.saving import import_holdings
from app.services.prices.store import check_room, queue_training, store
from app.services.reports.store import revise_reports
from app.services.series import Series
from app.services.watchlist import one_ticker
from tickcone.errors import Conflict
from tickcone.packing import pack
from tickcone.prices.calendars import WEEKDAYS
from tickcone.prices.reports import Report
from tickcone.stats.price_equation import simulate

_DEMO = {"SIM-ALDER": 1, "SIM-BIRCH": 2, "SIM-CEDAR": 3, "SIM-MAPLE": 4, "SIM-ROWAN": 5}
_DEMO_ALERT, _DEMO_REPORT, _DEMO_PORTFOLIO = "SIM-ALDER", "SIM-BIRCH", "Simulated"
_DEMO_HOLDINGS = b"35% SIM-ALDER, 25% SIM-BIRCH, 20% SIM-CEDAR, 10% SIM-MAPLE"


async def create_simulation(ctx: Context, request: SimulationRequest) -> Ticker:
    symbol = request.symbol
    dates = np.busday_offset([ctx.now().date()], np.arange(-request.days, 0), roll="forward")
    rng = np.random.default_rng(request.seed)
    path = await asyncio.to_thread(simulate, request.parameters, dates, rng)
    series = Series(symbol, WEEKDAYS, path.bars, [], FROM_EQUATION, "Simulated", "USD")
    truth = {
        "parameters": request.parameters.model_dump(),
        "arrays": pack({"factors": path.factors}),
    }
    async with ctx.db.write() as tx:
        if await tx.scalar(select(tickers.c.ticker).filter_by(ticker=symbol)):
            raise Conflict(f"{symbol} exists already. Remove it first, or choose another symbol.")
        await store(tx, None, series)
        await tx.execute(insert(simulations), {"ticker": symbol, "seed": request.seed, **truth})
        await check_room(tx)
        await queue_training(tx)
    return await one_ticker(ctx, symbol)


async def add_demo_tickers(ctx: Context) -> None:
    """And a portfolio, a report and an alert, unless an earlier start has made them."""
    is_first = False
    for symbol, seed in _DEMO.items():
        try:
            await create_simulation(ctx, SimulationRequest(symbol=symbol, seed=seed))
        except Conflict:
            continue  # An earlier start made it.
        is_first = True
        if symbol == _DEMO_ALERT:
            await simulate_alert(ctx, symbol)
        if symbol == _DEMO_REPORT:
            await _simulate_report(ctx, symbol)
    if is_first and _DEMO_PORTFOLIO not in await portfolio_names(ctx):
        await import_holdings(ctx, _DEMO_PORTFOLIO, _DEMO_HOLDINGS, HoldingsOptions(value=50_000))


async def _simulate_report(ctx: Context, symbol: str) -> None:
    """Soon enough to show in the ten-day range and in the briefing."""
    (day,) = np.busday_offset([ctx.now().date()], 3, roll="forward").tolist()
    async with ctx.db.write() as tx:
        await revise_reports(
            tx, symbol, lambda _: [Report(day, "after_close", True, FROM_EQUATION)]
        )
