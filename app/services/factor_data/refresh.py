"""The `factors` job: fetches the economy's figures from its agencies, and companies' from SEC."""

import asyncio
from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from app.providers.filings import revenue_growth, trailing_earnings
from app.providers.sec import Company, Sec
from app.providers.web import MAX_CONSECUTIVE_FAILURES, open_client
from app.schemas.factors import FactorRefresh, FactorRefreshQuery
from app.schemas.jobs import Job
from app.services.context import Context
from app.services.factor_data.economy import refresh_economy
from app.services.factor_data.stored import store_figures
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import enqueue, submit
from app.services.series import load_series, ticker_rows
from tickcone.errors import NotFound, ProviderError


async def queue_factors(ctx: Context, tx: AsyncConnection, symbols: Sequence[str] | None) -> None:
    """Queues the job for newly added symbols, or for all (None, each night)."""
    if not ctx.settings.offline and (symbols is None or symbols):
        await enqueue(tx, "factors", {"symbols": symbols})


async def request_factors(ctx: Context, request: FactorRefreshQuery) -> Job:
    await ticker_rows(ctx, request.tickers)  # refuses an unknown one
    job = {"symbols": request.tickers or None, "requested": True}
    return await submit(ctx, "factors", job)


async def refresh_factors(ctx: Context, attempt: Attempt) -> FactorRefresh:
    """A provider's failure goes in the result, and leaves what is stored as it was."""
    settings = ctx.settings
    if settings.offline:
        raise ProviderError("TICKCONE_OFFLINE is set, so no agency is asked. Unset it.")
    attempt.result_so_far = result = FactorRefresh()
    async with open_client() as client:
        await refresh_economy(ctx, attempt, client, result)
        if settings.sec_contact:
            try:
                sec = Sec(client, settings.sec_url, settings.sec_contact)
                await _refresh_companies(ctx, attempt, sec, result)
            except ProviderError as error:
                result.failed["companies"] = str(error)
    return result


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
            company = await sec.company(numbers[symbol])
            if company and await _store_company(ctx, attempt, symbol, company):
                result.fetched.append(symbol)
            else:
                result.skipped[symbol] = "SEC has no twelve months of its earnings or revenue."
            failures = 0
        except NotFound:
            continue  # It was removed meanwhile.
        except ProviderError as error:
            result.failed[symbol] = str(error)
            if (failures := failures + 1) == MAX_CONSECUTIVE_FAILURES:
                raise


async def _store_company(ctx: Context, attempt: Attempt, symbol: str, company: Company) -> bool:
    """Whether its filings gave any figure."""
    series = await load_series(ctx, symbol, keep=False)
    splits = {action.date: action.value for action in series.actions if action.kind == "split"}
    earnings = await asyncio.to_thread(trailing_earnings, company.earnings, splits)
    await store_figures(ctx, attempt, symbol, "earnings", earnings)
    growth = await asyncio.to_thread(revenue_growth, company.revenue)
    await store_figures(ctx, attempt, symbol, "scale", growth)
    return bool(earnings or growth)
