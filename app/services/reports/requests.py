"""Queues the job that fetches report dates."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from app.schemas.jobs import Job
from app.schemas.report_changes import ReportRefreshQuery
from app.services.context import Context
from app.services.jobs.queue import enqueue, submit
from app.services.series import ticker_rows


async def queue_reports(ctx: Context, tx: AsyncConnection, added: Sequence[str]) -> None:
    """A job of its own, so that new tickers' prices never wait for their dates."""
    if added and not ctx.settings.offline:
        await enqueue(tx, "reports", {"symbols": added, "in_full": False})


async def request_reports(
    ctx: Context, request: ReportRefreshQuery, *, only_due: bool = False
) -> Job:
    await ticker_rows(ctx, request.tickers)  # refuses an unknown one
    in_full = bool(request.tickers) and not only_due
    return await submit(ctx, "reports", {"symbols": request.tickers, "in_full": in_full})
