"""Keeps the economy's figures up to date, and asks the agencies as seldom as that allows."""

from datetime import timedelta

import httpx
from sqlalchemy import delete, insert, select

from app.db.tables import economy_lookups
from app.providers.economy import AGENCIES
from app.providers.economy.agency import Agency
from app.schemas.factors import FactorRefresh
from app.services.context import Context
from app.services.factor_data.stored import ECONOMY, store_figures, stored_figures
from app.services.jobs.attempt import Attempt
from app.services.series import ticker_rows
from tickcone.errors import ProviderError
from tickcone.prices.symbols import is_simulated

_REST_AFTER_FAILURE = timedelta(hours=12)
_REST_WHEN_REQUESTED = timedelta(hours=2)  # BLS allows 25 queries a day.


async def refresh_economy(
    ctx: Context, attempt: Attempt, client: httpx.AsyncClient, result: FactorRefresh
) -> None:
    today = ctx.now().date()
    starts = [row.first_date for row in await ticker_rows(ctx) if not is_simulated(row.ticker)]
    first_year = min([today, *starts]).year - 1  # whose last figures count on the first bars
    for kind in AGENCIES:
        agency = kind(client, ctx.settings, today)
        try:
            if agency.why_not_asked:
                raise ProviderError(agency.why_not_asked)
            if years := await _years_to_ask(ctx, attempt, agency, first_year):
                await _fetch(ctx, attempt, agency, years, first_year)
                result.fetched.append(agency.factor)
            else:
                result.skipped[agency.factor] = f"{agency.title} is not due to be asked again."
        except ProviderError as error:
            result.failed[agency.factor] = str(error)


async def _years_to_ask(
    ctx: Context, attempt: Attempt, agency: Agency, first_year: int
) -> set[int]:
    """A user's request also gets the newest year's revisions, and tries a failure again at once."""
    years = agency.missing_years(await stored_figures(ctx, ECONOMY, agency.factor), first_year)
    if requested := attempt.request.get("requested"):
        years.add(agency.newest_year())
    last = await ctx.db.row(select(economy_lookups).filter_by(series=agency.factor))
    if not years or not last:
        return years
    since = ctx.now() - last.asked_at
    if last.error:
        if not requested and since < _REST_AFTER_FAILURE:
            raise ProviderError(last.error)
        return years
    rest = _REST_WHEN_REQUESTED if requested else agency.rest
    return years if since >= rest or min(years) < last.first_year else set()


async def _fetch(
    ctx: Context, attempt: Attempt, agency: Agency, years: set[int], first_year: int
) -> None:
    """Each reply is stored as it comes, so what a failure leaves is not fetched twice."""
    failure = None
    try:
        async for figures in agency.figures(years):
            await store_figures(ctx, attempt, ECONOMY, agency.factor, figures)
    except ProviderError as error:
        failure = error
    key = {"series": agency.factor}
    lookup = {"asked_at": ctx.now(), "first_year": first_year, "error": failure and str(failure)}
    async with ctx.db.write() as tx:
        await tx.execute(delete(economy_lookups).filter_by(**key))
        await tx.execute(insert(economy_lookups), key | lookup)
    if failure:
        raise failure
