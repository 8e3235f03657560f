"""Fetches report dates: from each ticker's provider, and from SEC where that has no past ones."""

import random
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import select

from app.db.database import AnyRow
from app.db.tables import jobs, reports
from app.providers import sec_reports
from app.providers.interface import PriceProvider, RateLimited
from app.providers.report_times import Exchange
from app.providers.sec import Sec
from app.providers.web import MAX_CONSECUTIVE_FAILURES, open_client
from app.schemas.report_changes import FetchedReports, ReportRefresh
from app.schemas.tickers import FROM_FILE
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.outages import current_outages
from app.services.prices.store import LIST_TRAINING_DELAY, queue_training
from app.services.reports import merging
from app.services.reports.lookups import (
    SELDOM,
    WEEKLY,
    Lookup,
    expire_lookups,
    lookups_of,
    note_lookup,
)
from app.services.reports.store import Revision, revise_reports, stored_reports
from app.services.series import ticker_rows
from tickcone.errors import NotFound, ProviderError
from tickcone.prices.symbols import is_simulated


async def run_reports(ctx: Context, attempt: Attempt) -> ReportRefresh:
    if ctx.settings.offline:
        raise ProviderError("TICKCONE_OFFLINE is set, so no dates are fetched. Unset it.")
    attempt.result_so_far = result = ReportRefresh()
    await fetch_reports(ctx, attempt, result, **attempt.request)
    # New tickers' training has waited for this job.
    if result.changed or await ctx.db.row(
        select(jobs.c.id).filter_by(kind="train", state="queued")
    ):
        async with ctx.db.write() as tx:
            await queue_training(tx, delay=0)
    return result


async def fetch_reports(
    ctx: Context,
    attempt: Attempt,
    result: ReportRefresh,
    symbols: Sequence[str] = (),
    *,
    in_full: bool = False,
    share: float = 1,
) -> None:
    """Fills `result`, where failures go too. `in_full` reads histories that are not due.

    The caller then starts the training. `share` is how much of the job's progress this is.
    """
    named = set(symbols)
    rows = [
        row
        for row in await ticker_rows(ctx)
        if (row.ticker in named or not named)
        and row.is_company is not False
        and not is_simulated(row.ticker)
    ]
    # Another order each day, so that a stop never leaves out the same tickers for good.
    random.Random(ctx.now().toordinal()).shuffle(rows)
    fetch = _Fetch(ctx, attempt, result, in_full, step=share / 2 / max(len(rows), 1))
    await fetch.drop_passed_estimates(rows)
    if not ctx.settings.offline:
        out = {outage.provider for outage in await current_outages(ctx)}
        for provider in (one for one in ctx.providers.values() if one.gives_reports):
            if provider.name in out and attempt.kind != "reports":
                result.stopped.append(f"{provider.title} is out, so it was asked for no dates.")
                continue
            await fetch.from_provider(
                provider, [row for row in rows if row.source == provider.name]
            )
        if ctx.settings.sec_contact:
            await fetch.from_sec(rows, ctx.settings.sec_contact)
    result.changed.sort()
    result.tickers.sort(key=lambda one: one.ticker)


@dataclass
class _Fetch:
    ctx: Context
    attempt: Attempt
    result: ReportRefresh
    in_full: bool
    step: float  # of the job's progress, for one ticker at one source
    _training_put_off_at: float = field(default_factory=time.monotonic)

    async def drop_passed_estimates(self, rows: Sequence[AnyRow]) -> None:
        """Before any request, as they must go even if nobody answers."""
        query = select(reports.c.ticker, reports.c.date).filter_by(confirmed=False)
        found = await self.ctx.db.rows(query.where(reports.c.source != FROM_FILE))
        estimates = {row.ticker: row.date for row in found}  # A ticker has one at most.
        for row in rows:
            if estimates.get(row.ticker, date.max) < (today := self._today(row)):
                with suppress(NotFound):
                    revision = partial(merging.without_passed_estimates, today=today)
                    await self._save(row.ticker, revision)

    async def from_provider(self, provider: PriceProvider, rows: Sequence[AnyRow]) -> None:
        await self._each(provider.name, provider.title, rows, partial(self._ask_provider, provider))

    async def _ask_provider(self, provider: PriceProvider, row: AnyRow) -> bool:
        if not row.zone:
            self.result.notes.append(f"{row.ticker}: Refresh it first, which tells its exchange.")
            return False
        symbol, today = row.ticker, self._today(row)
        exchange = Exchange(ZoneInfo(row.zone), row.calendar)
        stored = await stored_reports(self.ctx, symbol)
        if (coming := await provider.coming_reports(symbol, exchange)) is not None:
            await self._save(symbol, partial(merging.with_coming, coming=coming, today=today))

        lookup = (await lookups_of(self.ctx, symbol))[provider.name]
        if self.in_full or lookup.is_due(today) or lookup.has_missed(stored, coming or [], today):
            past = await provider.past_reports(symbol, exchange)
            await self._save(symbol, partial(merging.with_past, past=past, today=today))
            await self._note(symbol, provider.name, Lookup(today, lookup.had_dates or bool(past)))
        return True

    async def from_sec(self, rows: Sequence[AnyRow], contact: str) -> None:
        due = {}
        for row in rows:
            lookups = await lookups_of(self.ctx, row.ticker)
            own = lookups.pop(sec_reports.SOURCE, Lookup())
            # SEC announces no dates, so only a regular look finds a new report.
            is_due = own.is_due(self._today(row), WEEKLY if own.had_dates else SELDOM)
            if (self.in_full or is_due) and not any(one.had_dates for one in lookups.values()):
                due[row.ticker] = own
        if not due:
            return

        async def ask(row: AnyRow) -> bool:
            symbol, today, before = row.ticker, self._today(row), due[row.ticker]
            if symbol not in numbers:
                return False
            past = await sec.report_dates(
                numbers[symbol], whole=self.in_full or not before.had_dates
            )
            await self._save(symbol, partial(merging.with_filed, filed=past, today=today))
            await self._note(
                symbol, sec_reports.SOURCE, Lookup(today, before.had_dates or bool(past))
            )
            return True

        try:
            async with open_client() as client:
                sec = Sec(client, self.ctx.settings.sec_url, contact)
                numbers = await sec.company_numbers()
                wanted = [row for row in rows if row.ticker in due]
                await self._each(sec_reports.SOURCE, "SEC", wanted, ask)
        except ProviderError as error:
            self.result.stopped.append(f"SEC was asked about no company: {error}")

    async def _each(
        self,
        source: str,
        title: str,
        rows: Sequence[AnyRow],
        ask: Callable[[AnyRow], Awaitable[bool]],
    ) -> None:
        """`ask` says whether it made a request. A source that is in trouble is left in peace."""
        failures = 0
        for done, row in enumerate(rows, start=1):
            await self._keep_training_waiting()
            self.attempt.progress += self.step
            try:
                if await ask(row):
                    self.result.tickers.append(FetchedReports(ticker=row.ticker, source=source))
                    failures = 0
            except NotFound:
                continue  # It was removed meanwhile.
            except ProviderError as error:
                failed = FetchedReports(ticker=row.ticker, source=source, error=str(error))
                self.result.tickers.append(failed)
                failures += 1
                in_trouble = isinstance(error, RateLimited) or failures == MAX_CONSECUTIVE_FAILURES
                if in_trouble and (left := len(rows) - done):
                    self.result.stopped.append(
                        f"{title} was not asked about {left:,} more after this: {error}"
                    )
                    return

    async def _save(self, symbol: str, revision: Revision) -> None:
        stored = await stored_reports(self.ctx, symbol)
        if revision(stored) == stored:
            return
        async with self.ctx.db.write() as tx:
            await self.attempt.confirm(tx)
            added, removed = await revise_reports(tx, symbol, revision)
            # A date that went, with none near it, may have come true on another day.
            if merging.apart_from(sorted(added), removed):
                await expire_lookups(tx, symbol)
            await queue_training(tx, LIST_TRAINING_DELAY)
        if symbol not in self.result.changed:
            self.result.changed.append(symbol)

    async def _note(self, symbol: str, source: str, lookup: Lookup) -> None:
        async with self.ctx.db.write() as tx:
            await note_lookup(tx, symbol, source, lookup)

    async def _keep_training_waiting(self) -> None:
        """Otherwise it would start in a long stretch without changes, and again at the end."""
        is_queued = self.result.changed or self.attempt.kind != "reports"
        if is_queued and time.monotonic() > self._training_put_off_at + LIST_TRAINING_DELAY / 5:
            async with self.ctx.db.write() as tx:
                await queue_training(tx, LIST_TRAINING_DELAY)
            self._training_put_off_at = time.monotonic()

    def _today(self, row: AnyRow) -> date:
        zone = ZoneInfo(row.zone) if row.zone else self.ctx.settings.timezone
        return self.ctx.now().astimezone(zone).date()
