"""Refreshes many tickers. It gives up on a provider that is out, and notes whom to try again."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial

from app.db.database import AnyRow
from app.schemas.tickers import RefreshQuery, RefreshReport
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.outages import current_outages, record_outages
from app.services.prices.awaiting import (
    Awaited,
    awaited_tickers,
    missing_days,
    replace_awaited,
    tracked_tickers,
)
from app.services.prices.giving_up import Standing
from app.services.prices.next_try import hours_after, last_chances, next_try
from app.services.prices.refresh import provider_for, refresh_one
from app.services.prices.stand_by import stand_in
from app.services.prices.store import show_error
from tickcone.advice import joined

# If so many of one exchange are all still late, the rest are too.
_ENOUGH_STILL_LATE = 10


async def refresh_many(
    ctx: Context,
    attempt: Attempt,
    symbols: Sequence[str],
    report: RefreshReport,
    request: RefreshQuery | None = None,
    *,
    share: float = 1,
) -> None:
    """Fills `report`. `share` is how much of the job's progress this accounts for."""
    attempt.result_so_far = report
    since = {outage.provider: outage.since for outage in await current_outages(ctx)}
    standings = {
        name: Standing(one, since.get(name), name in since and attempt.kind == "catch_up")
        for name, one in ctx.providers.items()
    }
    tracked, before = await tracked_tickers(ctx), await awaited_tickers(ctx)
    work = _Round(ctx, attempt, request or RefreshQuery(), report, standings, tracked, before)
    for done, symbol in enumerate(symbols, start=1):
        await work.refresh(symbol)
        attempt.progress = share * done / len(symbols)
    await work.conclude(symbols)


@dataclass
class _Round:
    ctx: Context
    attempt: Attempt
    request: RefreshQuery
    report: RefreshReport
    standings: dict[str, Standing]  # by provider
    tracked: dict[str, AnyRow]
    before: dict[str, Awaited]
    still_late: Counter[tuple[str, str]] = field(default_factory=Counter)  # by source and calendar
    stand_by_asked: set[str] = field(default_factory=set)

    async def refresh(self, symbol: str) -> None:
        row = self.tracked.get(symbol)
        provider = provider_for(self.ctx, row.source if row else None, self.request)
        market = row and await self._market_that_may_be_late(row)
        if market and self.still_late[market] >= _ENOUGH_STILL_LATE:
            return
        fetch = partial(refresh_one, self.ctx, self.attempt, symbol, self.request)
        outcome = await self.standings[provider.name].ask(symbol, fetch)
        self.report.tickers.append(outcome)
        if market and outcome.state == "succeeded":
            self.still_late[market] = 0 if outcome.inserted else self.still_late[market] + 1

    async def conclude(self, symbols: Sequence[str]) -> None:
        ctx, now = self.ctx, self.ctx.now()
        postponed: dict[str, str] = {}  # the provider of each symbol
        for name, standing in self.standings.items():
            if outage := standing.verdict(now, asked_for_all=self.attempt.kind == "nightly"):
                self.report.outages.append(outage)
                # What options would do is for the user to ask for again.
                if self.request == RefreshQuery():
                    postponed |= {outcome.ticker: name for outcome in standing.postponed()}
                    outage.next_try = hours_after(now)
        await self._ask_stand_by(
            [one for one, name in postponed.items() if self._is_from(one, name)]
        )

        new = [symbol for symbol in symbols if symbol not in self.tracked]
        self.tracked = await tracked_tickers(ctx)
        # Only the schedule's own jobs come back for a day that is late.
        planned = symbols if self.attempt.kind in ("nightly", "catch_up") else list(postponed)
        missing = await missing_days(ctx, self.tracked, planned)
        rows = await asyncio.to_thread(self._plan, missing, postponed, now)
        out = {outage.provider for outage in self.report.outages}
        working = [name for name, one in self.standings.items() if one.has_answered]
        blamed = [outcome for one in self.standings.values() for outcome in one.blamed]
        await ctx.db.write_each(blamed, lambda tx, one: show_error(tx, one.ticker, one.error))
        async with ctx.db.write() as tx:
            await self.attempt.confirm(tx)
            await replace_awaited(tx, self.attempt.job_id, {*planned, *new}, rows)
            await record_outages(tx, self.report.outages, set(working) - out)

    async def _market_that_may_be_late(self, row: AnyRow) -> tuple[str, str] | None:
        """None for a ticker that must be asked for, as all are at their last chance."""
        waits = self.before.get(row.ticker)
        if self.attempt.kind != "catch_up" or not (waits and waits.day):
            return None
        if self.standings[waits.provider].out_since:
            return None
        chances = await asyncio.to_thread(last_chances, row, waits.day)
        return (row.source, row.calendar) if self.ctx.now() < chances[-1] else None

    async def _ask_stand_by(self, symbols: Sequence[str]) -> None:
        name = self.ctx.settings.stand_by
        if not name or any(outage.provider == name for outage in self.report.outages):
            return
        standing = Standing(self.ctx.providers[name])
        missing = await missing_days(self.ctx, self.tracked, symbols)
        for at, own in enumerate(self.report.tickers):
            symbol = own.ticker
            if symbol not in missing or self._so_far(symbol, missing[symbol][-1]).stand_by_asked:
                continue
            fetch = partial(stand_in, self.ctx, self.attempt, standing.provider, symbol)
            outcome = await standing.ask(symbol, fetch)
            if outcome.state == "succeeded":
                self.report.tickers[at] = outcome
            elif outcome.state == "failed":
                own.notes.append(joined("The stand-by could not help.", outcome.error))
                self.stand_by_asked.add(symbol)
        if outage := standing.verdict(self.ctx.now(), asked_for_all=True):
            self.report.outages.append(outage)

    def _plan(
        self, missing: dict[str, list[date]], postponed: dict[str, str], now: datetime
    ) -> list[Awaited]:
        standings = self.standings.values()
        unasked = {outcome.ticker for one in standings for outcome in one.unasked}
        # An unknown symbol or a refused history won't mend in an hour, as an error page may.
        hopeless = {one.ticker for one in self.report.tickers if one.state == "failed"}
        hopeless -= {outcome.ticker for one in standings for outcome in one.blamed}
        rows = []
        for symbol in sorted({*missing, *postponed}):
            days, row = missing.get(symbol, []), self.tracked.get(symbol)
            waits = self._so_far(symbol, days[-1] if days else None)
            waits.tries += symbol not in unasked
            waits.stand_by_asked |= symbol in self.stand_by_asked
            if symbol in postponed:
                if not row or self._is_from(symbol, postponed[symbol]):
                    rows.append(replace(waits, provider=postponed[symbol], due_at=hours_after(now)))
            elif row and row.source in self.ctx.providers:
                due_at = next_try(row, days, waits.tries, now, hopeful=symbol not in hopeless)
                if due_at:
                    rows.append(replace(waits, provider=row.source, due_at=due_at))
        return rows

    def _so_far(self, symbol: str, day: date | None) -> Awaited:
        """The count starts afresh with each day that is awaited."""
        before = self.before.get(symbol)
        if before and before.day == day:
            return replace(before)
        return Awaited(symbol, "", self.ctx.now(), day)

    def _is_from(self, symbol: str, provider: str) -> bool:
        return symbol in self.tracked and self.tracked[symbol].source == provider
