"""The jobs that add or refresh a list of tickers."""

from collections.abc import Sequence

from app.schemas.jobs import Job
from app.schemas.tickers import RefreshOutcome, RefreshQuery, RefreshReport, SkippedLine
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.prices.awaiting import tracked_tickers
from app.services.prices.refresh import check_source, follow_up, refresh_one
from app.services.prices.rounds import refresh_many
from app.services.series import ticker_rows
from tickcone.advice import joined
from tickcone.errors import ProviderError


async def downloaded_symbols(ctx: Context) -> list[str]:
    """The tickers that came from a provider, and so are refreshed without being named."""
    return [row.ticker for row in await ticker_rows(ctx) if row.source in ctx.providers]


async def request_refreshes(ctx: Context, symbols: Sequence[str], request: RefreshQuery) -> Job:
    check_source(ctx, request)
    return await submit(ctx, "refresh", request.model_dump() | {"symbols": symbols})


async def request_refresh_of_all(ctx: Context, request: RefreshQuery) -> Job:
    return await request_refreshes(ctx, [], request)


async def run_refresh(ctx: Context, attempt: Attempt) -> RefreshOutcome | RefreshReport:
    request = RefreshQuery(**attempt.request)
    if attempt.ticker:
        return await refresh_one(ctx, attempt, attempt.ticker, request)
    report, before = RefreshReport(tickers=[]), await tracked_tickers(ctx)
    # Listed only now, so that a ticker which was removed meanwhile is not among them.
    symbols = attempt.request["symbols"] or await downloaded_symbols(ctx)
    await refresh_many(ctx, attempt, symbols, report, request)
    after = await tracked_tickers(ctx)
    new_here = [
        one for one in after if one not in before or before[one].source != after[one].source
    ]
    if new_here or any(one.inserted or one.updated for one in report.tickers):
        async with ctx.db.write() as tx:
            await follow_up(ctx, tx, new_here)
    return report


async def run_add(ctx: Context, attempt: Attempt) -> RefreshReport:
    skipped = [SkippedLine(**line) for line in attempt.request["skipped"]]
    report = RefreshReport(tickers=[], skipped=skipped)
    await refresh_many(ctx, attempt, attempt.request["symbols"], report)
    if failure := report.why_nothing_came():
        unread = (line.reason for line in skipped[:10])
        raise ProviderError(joined("No symbol could be added.", failure, *unread))
    async with ctx.db.write() as tx:
        await follow_up(ctx, tx, report.with_new_bars())
    return report
