"""The `factors` job: fetches the economy's figures from FRED and companies' from SEC."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import observations, tickers
from app.providers.filings import revenue_growth, trailing_earnings
from app.providers.fred import SERIES, Fred
from app.providers.sec import Company, Sec
from app.providers.web import MAX_CONSECUTIVE_FAILURES, open_client
from app.schemas.factors import FactorRefresh, FactorRefreshQuery
from app.schemas.jobs import Job
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import enqueue, submit
from app.services.series import load_series, ticker_rows
from tickcone.errors import NotFound, ProviderError

ECONOMY = ""  # in place of a ticker in `observations`


async def queue_factors(ctx: Context, tx: AsyncConnection, symbols: Sequence[str] | None) -> None:
    """Queues the job for newly added symbols, or for all (None, each night)."""
    if not ctx.settings.offline and (symbols is None or symbols):
        await enqueue(tx, "factors", {"symbols": symbols, "economy": symbols is None})


async def request_factors(ctx: Context, request: FactorRefreshQuery) -> Job:
    await ticker_rows(ctx, request.tickers)  # refuses an unknown one
    job = {"symbols": request.tickers or None, "economy": True}
    return await submit(ctx, "factors", job)


async def refresh_factors(ctx: Context, attempt: Attempt) -> FactorRefresh:
    """A provider's failure goes in the result, and leaves what is stored as it was."""
    settings = ctx.settings
    if settings.offline:
        raise ProviderError("TICKCONE_OFFLINE is set, so FRED and SEC are not asked. Unset it.")
    attempt.result_so_far = result = FactorRefresh()
    async with open_client() as client:
        await _refresh_economy(ctx, attempt, Fred(client, settings.fred_url), result)
        if settings.sec_contact:
            try:
                sec = Sec(client, settings.sec_url, settings.sec_contact)
                await _refresh_companies(ctx, attempt, sec, result)
            except ProviderError as error:
                result.failed["companies"] = str(error)
    return result


async def _refresh_economy(
    ctx: Context, attempt: Attempt, fred: Fred, result: FactorRefresh
) -> None:
    stored = await ctx.db.rows(select(observations.c.series).filter_by(ticker=ECONOMY).distinct())
    for name in SERIES:
        if attempt.request["economy"] or (name,) not in stored:
            try:
                await _replace(ctx, attempt, ECONOMY, name, await fred.factor(name))
                result.fetched.append(name)
            except ProviderError as error:
                result.failed[name] = str(error)


async def _refresh_companies(
    ctx: Context, attempt: Attempt, sec: Sec, result: FactorRefresh
) -> None:
    wanted = attempt.request["symbols"] or [row.ticker for row in await ticker_rows(ctx)]
    numbers = await sec.company_numbers()
    symbols = [symbol for symbol in wanted if symbol in numbers]
    failures = 0
    for done, symbol in enumerate(symbols):
        attempt.progress = done / len(symbols)
        try:
            if company := await sec.company(numbers[symbol]):
                await _store_company(ctx, attempt, symbol, company)
                result.fetched.append(symbol)
            failures = 0
        except NotFound:
            continue  # It was removed meanwhile.
        except ProviderError as error:
            result.failed[symbol] = str(error)
            if (failures := failures + 1) == MAX_CONSECUTIVE_FAILURES:
                raise


async def _store_company(ctx: Context, attempt: Attempt, symbol: str, company: Company) -> None:
    series = await load_series(ctx, symbol, keep=False)
    splits = {action.date: action.value for action in series.actions if action.kind == "split"}
    earnings = await asyncio.to_thread(trailing_earnings, company.earnings, splits)
    await _replace(ctx, attempt, symbol, "earnings", earnings)
    growth = await asyncio.to_thread(revenue_growth, company.revenue)
    await _replace(ctx, attempt, symbol, "scale", growth)


async def _replace(
    ctx: Context, attempt: Attempt, owner: str, name: str, values: Mapping[date, float]
) -> None:
    """The whole series at once, since a revision or a split changes its past."""
    key = {"ticker": owner, "series": name}
    stored = select(observations.c.known_on, observations.c.value).filter_by(**key)
    if not values or values == {row.known_on: row.value for row in await ctx.db.rows(stored)}:
        return
    async with ctx.db.write() as tx:
        await attempt.confirm(tx)
        if owner == ECONOMY or await tx.scalar(select(tickers.c.ticker).filter_by(ticker=owner)):
            await tx.execute(delete(observations).filter_by(**key))
            rows = [key | {"known_on": day, "value": value} for day, value in values.items()]
            await tx.execute(insert(observations), rows)
