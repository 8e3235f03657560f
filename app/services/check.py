"""Tries each source of data once, on something that it is known to have, and stores nothing."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sized
from datetime import timedelta
from functools import partial
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from app.providers.economy import AGENCIES
from app.providers.economy.agency import Agency
from app.providers.interface import Outage, PriceProvider, RateLimited
from app.providers.report_times import Exchange
from app.providers.sec import Sec
from app.providers.web import open_client
from app.schemas.sources import SourceCheck, SourceChecks
from app.services.context import Context
from app.settings import PREFIX
from tickcone.errors import ProviderError
from tickcone.prices.exchanges import NEW_YORK

_SYMBOL, _NAME = "AAPL", "apple"
_EXCHANGE = Exchange(ZoneInfo("America/New_York"), NEW_YORK)
_Found = TypeVar("_Found", bound=Sized)


class _Trial(NamedTuple):
    source: str
    gives: str
    run: Callable[[], Awaitable[str]]  # says what came
    mirror: str  # the setting's name
    lacks: str | None = None  # a variable without which the source is never asked


async def check_sources(ctx: Context) -> SourceChecks:
    """Sources are tried side by side, and each one's trials in turn."""

    async def in_turn(trials: list[_Trial]) -> list[SourceCheck]:
        return [await _outcome(ctx, trial) for trial in trials]

    outcomes = await asyncio.gather(*map(in_turn, _trials_by_source(ctx)))
    return SourceChecks(checks=[check for checks in outcomes for check in checks])


def _trials_by_source(ctx: Context) -> Iterator[list[_Trial]]:
    for name, provider in ctx.providers.items():
        trials = {
            "prices": _prices,
            "past report dates": provider.gives_reports and _past_reports,
            "the next report date": provider.gives_reports and _next_report,
            "search": provider.gives_matches and _search,
        }
        mirror, lacks = f"{name}_url", provider.missing_setting()
        yield [
            _Trial(provider.title, gives, partial(run, provider), mirror, lacks)
            for gives, run in trials.items()
            if callable(run)
        ]
    for agency in AGENCIES:
        yield [_Trial(agency.title, agency.factor, partial(_economy, ctx, agency), agency.setting)]
    lacks = None if ctx.settings.sec_contact else f"{PREFIX}SEC_CONTACT"
    yield [
        _Trial("SEC", gives, partial(_from_sec, ctx, ask), "sec_url", lacks)
        for gives, ask in {"companies' figures": _accounts, "past report dates": _filings}.items()
    ]


async def _outcome(ctx: Context, trial: _Trial) -> SourceCheck:
    began = time.monotonic()
    if trial.lacks:
        state, detail = "not_set_up", f"It is optional. To use it, set {trial.lacks}."
    elif ctx.settings.offline:
        state, detail = "failed", f"{PREFIX}OFFLINE is set, so it was not asked. Unset it."
    else:
        try:
            state, detail = "works", await trial.run()
        except ProviderError as error:
            state, detail = "failed", f"{error} {_if_it_lasts(ctx, trial, error)}".strip()
    seconds = round(time.monotonic() - began, 2)
    return SourceCheck(
        source=trial.source, gives=trial.gives, state=state, detail=detail, seconds=seconds
    )


def _if_it_lasts(ctx: Context, trial: _Trial, error: ProviderError) -> str:
    if PREFIX in str(error):  # It names the setting that is at fault.
        return ""
    if trial.mirror in ctx.settings.model_fields_set:
        return f"If it lasts, check the mirror at {PREFIX}{trial.mirror.upper()}."
    if isinstance(error, RateLimited):
        return "If it lasts, see what else asks it from this address."
    if isinstance(error, Outage):
        return (
            "If it lasts, check this machine's connection and HTTPS_PROXY, then upgrade tickcone."
        )
    return "If it lasts, upgrade tickcone: the source may have changed."


def _some(found: _Found, what: str) -> _Found:
    if not len(found):
        raise ProviderError(f"It answered, but with no {what}.")
    return found


async def _prices(provider: PriceProvider) -> str:
    download = await provider.download(_SYMBOL, provider.settings.history_start, retry=False)
    bars = _some(download.bars, f"prices of {_SYMBOL}")
    return f"{_SYMBOL}: {len(bars):,} days, up to {bars.date[-1]}."


async def _past_reports(provider: PriceProvider) -> str:
    reports = _some(await provider.past_reports(_SYMBOL, _EXCHANGE), f"dates of {_SYMBOL}")
    return f"{_SYMBOL} last reported on {max(report.date for report in reports)}."


async def _next_report(provider: PriceProvider) -> str:
    if (reports := await provider.coming_reports(_SYMBOL, _EXCHANGE)) is None:
        raise ProviderError(f"It answered, but with no calendar of {_SYMBOL}.")
    return f"{_SYMBOL}'s is {f'on {reports[0].date}' if reports else 'not yet scheduled'}."


async def _search(provider: PriceProvider) -> str:
    matches = [match for match in await provider.search(_NAME) if match.ticker == _SYMBOL]
    _some(matches, f'{_SYMBOL} for "{_NAME}"')
    return f'"{_NAME}" finds {_SYMBOL}.'


async def _economy(ctx: Context, kind: type[Agency]) -> str:
    today = ctx.now().date()
    async with open_client() as client:
        agency = kind(client, ctx.settings, today - timedelta(10))  # A new year starts empty.
        replies = [figures async for figures in agency.figures([agency.newest_year()])]
    day, value = max(_some(replies, "figures")[0].items())
    return f"{value:.2f}%, for the period from {day - agency.counts_after}."


async def _from_sec(ctx: Context, ask: Callable[[Sec], Awaitable[str]]) -> str:
    async with open_client() as client:
        return await ask(Sec(client, ctx.settings.sec_url, ctx.settings.sec_contact or ""))


async def _number(sec: Sec) -> int:
    if not (number := (await sec.company_numbers()).get(_SYMBOL)):
        raise ProviderError(f"It answered, but its list of companies lacks {_SYMBOL}.")
    return number


async def _accounts(sec: Sec) -> str:
    company = await sec.company(await _number(sec))
    filed = _some(company.earnings if company else {}, f"earnings of {_SYMBOL}")
    return f"{_SYMBOL} last filed its earnings on {max(filed)}."


async def _filings(sec: Sec) -> str:
    reports = _some(await sec.report_dates(await _number(sec), whole=False), f"dates of {_SYMBOL}")
    return f"{_SYMBOL} last reported on {max(report.date for report in reports)}."
