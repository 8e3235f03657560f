"""A saved portfolio's risk, as it is or after trades, and its replays of bad times."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from app.schemas.common import NO_WAITING, Waiting
from app.schemas.forecasts import Point
from app.schemas.jobs import Job
from app.schemas.model_names import AUTO
from app.schemas.portfolio_risk import (
    HoldingRisk,
    Losses,
    PortfolioRisk,
    PortfolioStress,
    Replay,
    RiskEvidence,
    RiskQuery,
    StressQuery,
)
from app.services.context import Context
from app.services.forecasting.choice import choose, without_model
from app.services.forecasting.serving import Served, models_for
from app.services.jobs.queue import submit, wait_for
from app.services.portfolios.loading import Saved, load_portfolio, stored_holdings, tracked_rows
from app.services.portfolios.tracking import asked_lately, lacking
from app.services.portfolios.values import valued_fields
from app.services.series import Series
from app.services.watchlist import this_hour
from tickcone.errors import BadInput
from tickcone.files.holdings import Position
from tickcone.models.history import history_of
from tickcone.models.interface import Forecaster
from tickcone.models.outlook import DEFAULT_DAYS
from tickcone.models.table import FALLBACK, RULES
from tickcone.portfolio import risk as library
from tickcone.portfolio.backtest import refuse_unfit_model
from tickcone.portfolio.evidence import evidence_of
from tickcone.portfolio.stress import replays
from tickcone.portfolio.trades import after_trades, read_trades
from tickcone.portfolio.valuation import Valuation
from tickcone.prices.symbols import is_simulated


@dataclass(frozen=True)
class Chosen:
    forecaster: Forecaster
    validator: Forecaster
    unseen_from: np.datetime64 | None = None
    note: str | None = None


async def value_at_risk(ctx: Context, name: str, days: int = DEFAULT_DAYS) -> library.Losses:
    """The losses of `portfolio_risk` alone, by whichever model is ready."""
    return await losses_of(ctx, (await load_portfolio(ctx, name)).valuation, days)


async def losses_of(ctx: Context, valuation: Valuation, days: int) -> library.Losses:
    served = await served_for(ctx, valuation, AUTO, NO_WAITING)
    return await asyncio.to_thread(_losses, valuation, served, AUTO, days)


async def portfolio_risk(
    ctx: Context, name: str, request: RiskQuery, waiting: Waiting
) -> tuple[PortfolioRisk | Job, Job | None]:
    """The risk, or the job that it still waits for; and any job that will change it."""
    if request.model != AUTO:
        refuse_unfit_model(request.model)
    trades, deadline = _trades(request), time.monotonic() + waiting.seconds
    download = await _await_prices(ctx, name, waiting, deadline)
    saved = await load_portfolio(ctx, name, trades)
    valuation = after_trades(saved.valuation, trades) if trades else saved.valuation
    if download and not valuation.moving:
        return download, download
    left = waiting._replace(seconds=max(deadline - time.monotonic(), 0))
    served = await served_for(ctx, valuation, request.model, left)
    if served.pending and not served.model and request.model != AUTO:
        return served.pending, served.pending
    report = await asyncio.to_thread(_report, saved, valuation, served, request, this_hour(ctx))
    return report, download or served.pending


async def portfolio_stress(ctx: Context, name: str, request: StressQuery) -> PortfolioStress:
    trades = _trades(request)
    saved, now = await load_portfolio(ctx, name, trades), this_hour(ctx)

    def compute() -> PortfolioStress:
        valuation = after_trades(saved.valuation, trades) if trades else saved.valuation
        exposures = library.exposures_of(valuation)
        found = [
            Replay(
                **vars(one), change=one.gain / valuation.value if valuation.has_net_value else None
            )
            for one in (replays(exposures, request.days) if exposures else ())
        ]
        return PortfolioStress(**valued_fields(saved, valuation, now), replays=found)

    return await asyncio.to_thread(compute)


async def served_for(ctx: Context, valuation: Valuation, model: str, waiting: Waiting) -> Served:
    """The model of the real tickers, unless all are simulated."""
    symbols = [series.symbol for series, _ in valuation.leading]
    rows = await tracked_rows(ctx, sorted(symbols, key=is_simulated)[:1])
    return (await models_for(ctx, rows, model, waiting))[rows[0].ticker] if rows else Served()


def chosen_for(valuation: Valuation, served: Served, wanted: str, days: int) -> Chosen:
    """As for a ticker. A lone holding gets the very forecaster that its own forecast has."""
    model = served.model
    if not model:
        if wanted != AUTO and wanted not in RULES and valuation.moving:
            raise without_model(served)
        rule = RULES.get(wanted, FALLBACK)
        return Chosen(rule, rule, note=served.reason)
    held = {leg.symbol for position in valuation.moving if position.value for leg in position.legs}
    if len(held) == 1 and isinstance(series := valuation.quotes.series[held.pop()], Series):
        with suppress(BadInput):  # It is too new for a forecast of its own.
            choice = choose(series, history_of(series), served, wanted, days)
            if choice.forecaster is FALLBACK:
                return Chosen(FALLBACK, FALLBACK, note=choice.note)
    return Chosen(model.forecaster, model.validator, model.cut)


def _trades(request: StressQuery) -> list[Position]:
    return read_trades(request.trades) if request.trades and request.trades.strip() else []


async def _await_prices(ctx: Context, name: str, waiting: Waiting, deadline: float) -> Job | None:
    """The download of missing prices, if it is still under way.

    Which rates are needed is certain only once the holdings' prices are in, hence two rounds.
    """
    held, _ = await stored_holdings(ctx, name)
    for _round in range(2):
        if not (wanted := await lacking(ctx, held)):
            return None
        asked = await asked_lately(ctx)
        job_ids = {job_id for symbol in wanted if (job_id := asked.get(symbol))}
        if waiting.may_train and (new := [symbol for symbol in wanted if symbol not in asked]):
            job_ids.add((await submit(ctx, "add", {"symbols": new, "skipped": []})).id)
        for job_id in sorted(job_ids):
            if not (job := await wait_for(ctx, job_id, deadline - time.monotonic())).ended:
                return job
    return None


def _losses(valuation: Valuation, served: Served, wanted: str, days: int) -> library.Losses:
    forecaster = chosen_for(valuation, served, wanted, days).forecaster
    exposures = library.exposures_of(valuation)
    return library.risk_of(valuation, exposures, forecaster, served.market, days).losses


def _report(
    saved: Saved, valuation: Valuation, served: Served, request: RiskQuery, now: datetime
) -> PortfolioRisk:
    days, exposures = request.days, library.exposures_of(valuation)
    chosen = chosen_for(valuation, served, request.model, days)
    risk = library.risk_of(valuation, exposures, chosen.forecaster, served.market, days)
    evidence = evidence_of(exposures, chosen.validator, served.market, chosen.unseen_from, days)
    before = None
    if valuation is not saved.valuation:
        as_saved = replace(saved.valuation, excluded={})  # so that plain cash is no refusal
        before = Losses(**vars(_losses(as_saved, served, request.model, days)))
    steps = zip(*(column.tolist() for column in risk.points.values()), strict=True)
    holdings = []
    for one in valuation.moving:
        share, alone = risk.of(one.name)
        sizes = {"quantity": one.quantity, "value": one.value, "weight": valuation.weight(one)}
        holdings.append(HoldingRisk(ticker=one.name, **sizes, risk_share=share, var95_alone=alone))
    report = PortfolioRisk(
        **valued_fields(saved, valuation, now),
        **vars(risk.losses),
        days=days,
        model=chosen.forecaster.name,
        diversification=risk.diversification,
        before_trades=before,
        points=[Point(**dict(zip(risk.points, step, strict=True))) for step in steps],
        holdings=holdings,
        evidence=RiskEvidence(**vars(evidence)),
    )
    report.notes += [chosen.note] if chosen.note else []
    return report.showing(request.table)
