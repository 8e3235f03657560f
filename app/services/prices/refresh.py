"""Refreshing one ticker from a provider."""

import asyncio
from collections.abc import Sequence
from datetime import date

from sqlalchemy.ext.asyncio import AsyncConnection

from app.providers.interface import PriceProvider, Trouble
from app.providers.table import DEFAULT_PROVIDER
from app.schemas.jobs import Job
from app.schemas.tickers import FROM_FILE, RefreshOutcome, RefreshQuery
from app.services.context import Context
from app.services.factor_data import queue_factors
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.outages import record_outages
from app.services.prices.downloads import apply_download, needs_reload
from app.services.prices.store import (
    BURST_SECONDS,
    LIST_TRAINING_DELAY,
    check_room,
    describe_listing,
    queue_training,
    show_error,
    store,
)
from app.services.removal import refuse_to_bring_back
from app.services.reports.requests import queue_reports
from app.services.series import Series, load_series, stored_version
from tickcone.advice import Advice, Remedy, joined
from tickcone.errors import BadInput, Conflict, NotFound, ProviderError
from tickcone.prices.symbols import is_simulated

_OVERLAP_BARS = 10


async def request_refresh(ctx: Context, symbol: str, request: RefreshQuery) -> Job:
    _refuse_simulated(symbol)
    check_source(ctx, request)
    return await submit(ctx, "refresh", request.model_dump(), ticker=symbol)


def check_source(ctx: Context, request: RefreshQuery) -> None:
    if request.source is None:
        return
    if not (provider := ctx.providers.get(request.source)):
        choices = (
            Remedy(f"ask {one.title}", {"source": one.name}) for one in ctx.providers.values()
        )
        cause = f"There is no provider {request.source[:40]!r}."
        raise BadInput(Advice("bad_input", cause, *choices))
    if lack := provider.why_not_configured():
        raise BadInput(lack)


def provider_for(ctx: Context, source: str | None, request: RefreshQuery) -> PriceProvider:
    """`source` is the stored ticker's."""
    own = source if source and source in ctx.providers else DEFAULT_PROVIDER
    return ctx.providers[request.source or own]


async def refresh_one(
    ctx: Context, attempt: Attempt, symbol: str, request: RefreshQuery, retry: bool = True
) -> RefreshOutcome:
    """A job that names this ticker alone ends with the write."""
    _refuse_simulated(symbol)
    # A download runs outside any transaction, so another writer may get in first.
    for _ in range(5):
        stored = await _stored(ctx, symbol)
        if stored and stored.source == FROM_FILE and attempt.kind != "refresh":
            title = provider_for(ctx, None, request).title
            note = f"It came from a file. Refresh it by itself to move it to {title}."
            return RefreshOutcome(ticker=symbol, state="skipped", notes=[note])
        try:
            if outcome := await _download_and_store(ctx, attempt, symbol, stored, request, retry):
                return outcome
        except ProviderError as error:
            is_a_move = stored and request.source not in (None, stored.source)
            may_be_an_outage = isinstance(error, Trouble) and not attempt.ticker
            if not (is_a_move or may_be_an_outage):
                async with ctx.db.write() as tx:
                    await show_error(tx, symbol, str(error))
            raise
    raise Conflict(f"{symbol} kept changing during the download. Refresh it again.")


def overlap_start(stored: Series) -> date:
    start: date = stored.bars.date[-_OVERLAP_BARS:][0].item()
    return start


async def store_download(
    tx: AsyncConnection,
    attempt: Attempt,
    stored: Series | None,
    series: Series,
    outcome: RefreshOutcome,
) -> bool:
    """False if `stored` is out of date."""
    if await stored_version(tx, series.symbol) != (stored and stored.version):
        return False
    if not stored:
        await refuse_to_bring_back(tx, series.symbol, attempt.job_id)
    outcome.inserted, outcome.updated = await store(tx, stored, series)
    await show_error(tx, series.symbol, _held_at_the_end(series, outcome))
    if not stored:
        await check_room(tx)
    # A late day waits for the next night's training.
    if (outcome.inserted or outcome.updated) and attempt.kind != "catch_up":
        await queue_training(tx, BURST_SECONDS if attempt.ticker else LIST_TRAINING_DELAY)
    return True


async def follow_up(ctx: Context, tx: AsyncConnection, added: Sequence[str]) -> None:
    """Once prices are in. Training waits for new tickers' report dates, whose job starts it."""
    await queue_training(tx, LIST_TRAINING_DELAY if added else 0)
    await queue_factors(ctx, tx, added)
    await queue_reports(ctx, tx, added)


async def _download_and_store(
    ctx: Context,
    attempt: Attempt,
    symbol: str,
    stored: Series | None,
    request: RefreshQuery,
    retry: bool,
) -> RefreshOutcome | None:
    provider, whole = provider_for(ctx, stored.source if stored else None, request), True
    if stored and stored.source == provider.name and not request.replace:
        download = await provider.download(symbol, overlap_start(stored), retry=retry)
        whole = needs_reload(stored, download)
    if whole:
        start = ctx.settings.history_start
        start = min(start, stored.first_date) if stored else start
        download = await provider.download(symbol, start, retry=retry)
    series, outcome = await asyncio.to_thread(
        apply_download, provider, symbol, stored, download, request, whole=whole
    )

    async with ctx.db.write() as tx:
        if not await store_download(tx, attempt, stored, series, outcome):
            return None
        await describe_listing(tx, symbol, download)
        if not attempt.ticker:
            await attempt.confirm(tx)
            return outcome
        if download.is_company and (not stored or stored.source != series.source):
            await follow_up(ctx, tx, [symbol])
        elif not stored:
            await queue_factors(ctx, tx, [symbol])
        await record_outages(tx, [], working=[provider.name])
        await attempt.succeed(tx, outcome)
    return outcome


def _refuse_simulated(symbol: str) -> None:
    if is_simulated(symbol):
        cause = f"{symbol} is simulated, so it can't be refreshed."
        raise BadInput(Advice("simulated", cause, Remedy("make one", call="POST /simulations")))


async def _stored(ctx: Context, symbol: str) -> Series | None:
    try:
        return await load_series(ctx, symbol, keep=False)
    except NotFound:
        return None


def _held_at_the_end(series: Series, outcome: RefreshOutcome) -> str | None:
    newest = [held for held in outcome.held if held.date > series.bars.date[-1].item()]
    if not newest:
        return None
    return joined(f"The bar of {newest[0].date} was held back:", newest[0].reason)
