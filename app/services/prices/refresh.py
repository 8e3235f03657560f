"""Refreshing tickers from their providers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from app.providers.interface import PriceProvider
from app.providers.table import DEFAULT_PROVIDER
from app.schemas.jobs import Job
from app.schemas.tickers import FROM_FILE, RefreshOutcome, RefreshQuery, RefreshReport, SkippedLine
from app.services.context import Context
from app.services.factor_data import queue_factors
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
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
from app.services.series import Series, load_series, read_for_update, ticker_rows
from tickcone.errors import BadInput, Conflict, NotFound, ProviderError, TickconeError, Unavailable
from tickcone.prices.symbols import is_simulated

_OVERLAP_BARS = 10


async def request_refresh(ctx: Context, symbol: str, request: RefreshQuery) -> Job:
    _refuse_simulated(symbol)
    return await submit(ctx, "refresh", request.model_dump(), ticker=symbol)


async def run_refresh(ctx: Context, attempt: Attempt) -> RefreshOutcome:
    assert attempt.ticker
    return await _refresh(ctx, attempt, attempt.ticker, RefreshQuery(**attempt.request))


async def run_add(ctx: Context, attempt: Attempt) -> RefreshReport:
    symbols = attempt.request["symbols"]
    skipped = [SkippedLine(**line) for line in attempt.request["skipped"]]
    report = await refresh_many(ctx, attempt, symbols, RefreshReport(tickers=[], skipped=skipped))
    if all(outcome.state == "failed" for outcome in report.tickers):
        raise ProviderError(f"No symbol could be added. {report.tickers[0].error}")
    async with ctx.db.write() as tx:
        await queue_training(tx, delay=0)
        await queue_factors(ctx, tx, report.with_new_bars())
        await queue_reports(ctx, tx, report.with_new_bars())
    return report


async def refresh_many(
    ctx: Context, attempt: Attempt, symbols: Sequence[str], report: RefreshReport, share: float = 1
) -> RefreshReport:
    """Fills `report`. `share` is how much of the job's progress this accounts for."""
    attempt.result_so_far = report

    async def refresh_one(symbol: str) -> RefreshOutcome:
        _refuse_simulated(symbol)
        return await _refresh(ctx, attempt, symbol, RefreshQuery())

    async for outcome in each_outcome(symbols, refresh_one):
        report.tickers.append(outcome)
        attempt.progress = share * len(report.tickers) / len(symbols)
    return report


async def each_outcome(
    symbols: Sequence[str], refresh_one: Callable[[str], Awaitable[RefreshOutcome]]
) -> AsyncIterator[RefreshOutcome]:
    """A symbol's failure is its outcome, and the rest go on."""
    for symbol in symbols:
        try:
            yield await refresh_one(symbol)
        except Unavailable:
            raise
        except TickconeError as error:
            yield RefreshOutcome(ticker=symbol, state="failed", error=str(error))


async def downloaded_symbols(ctx: Context) -> list[str]:
    """The tickers that came from a provider, and so are refreshed without being named."""
    return [row.ticker for row in await ticker_rows(ctx) if row.source in ctx.providers]


def _refuse_simulated(symbol: str) -> None:
    if is_simulated(symbol):
        raise BadInput(f"{symbol} is simulated, so it can't be refreshed. Use POST /simulations.")


async def _refresh(
    ctx: Context, attempt: Attempt, symbol: str, request: RefreshQuery
) -> RefreshOutcome:
    try:
        # A download runs outside any transaction, so another writer may get in first.
        for _ in range(5):
            stored = await _stored(ctx, symbol)
            provider = _provider_of(ctx, stored)
            if stored and stored.source == FROM_FILE and attempt.kind != "refresh":
                note = f"It came from a file. Refresh it by itself to move it to {provider.title}."
                return RefreshOutcome(ticker=symbol, state="skipped", notes=[note])
            if outcome := await _download_and_store(
                ctx, attempt, provider, symbol, stored, request
            ):
                return outcome
        raise Conflict(f"{symbol} kept changing during the download. Refresh it again.")
    except ProviderError as error:
        async with ctx.db.write() as tx:
            await show_error(tx, symbol, str(error))
        raise


async def _download_and_store(
    ctx: Context,
    attempt: Attempt,
    provider: PriceProvider,
    symbol: str,
    stored: Series | None,
    request: RefreshQuery,
) -> RefreshOutcome | None:
    whole = True
    if stored and stored.source == provider.name and not request.replace:
        download = await provider.download(symbol, stored.bars.date[-_OVERLAP_BARS:][0].item())
        whole = needs_reload(stored, download)
    if whole:
        start = ctx.settings.history_start
        start = min(start, stored.bars.date[0].item()) if stored else start
        download = await provider.download(symbol, start)
    series, outcome = await asyncio.to_thread(
        apply_download, provider, symbol, stored, download, request, whole=whole
    )

    async with ctx.db.write() as tx:
        current = await read_for_update(tx, symbol)
        if (current and current.version) != (stored and stored.version):
            return None
        if not stored:
            await refuse_to_bring_back(tx, symbol, attempt.job_id)
        outcome.inserted, outcome.updated = await store(tx, stored, series)
        await show_error(tx, symbol, _held_at_the_end(series, outcome))
        await describe_listing(tx, symbol, download)
        if not stored:
            await check_room(tx)
        alone = attempt.kind == "refresh"
        if outcome.inserted or outcome.updated:
            await queue_training(tx, BURST_SECONDS if alone else LIST_TRAINING_DELAY)
        if alone and not stored:
            await queue_factors(ctx, tx, [symbol])
        if alone and (not stored or stored.source != series.source):
            await queue_reports(ctx, tx, [symbol] if download.is_company else [])
        await (attempt.succeed(tx, outcome) if alone else attempt.confirm(tx))
    return outcome


def _provider_of(ctx: Context, stored: Series | None) -> PriceProvider:
    if stored and stored.source in ctx.providers:
        return ctx.providers[stored.source]
    return ctx.providers[DEFAULT_PROVIDER]


async def _stored(ctx: Context, symbol: str) -> Series | None:
    try:
        return await load_series(ctx, symbol, keep=False)
    except NotFound:
        return None


def _held_at_the_end(series: Series, outcome: RefreshOutcome) -> str | None:
    newest = [held for held in outcome.held if held.date > series.bars.date[-1].item()]
    return f"The bar of {newest[0].date} was held back: {newest[0].reason}" if newest else None
