"""Fills in a ticker's newest days from the stand-by, while its own provider is out."""

import asyncio
from dataclasses import replace

import numpy as np

from app.providers.interface import Download, PriceProvider
from app.schemas.tickers import RefreshOutcome, RefreshQuery
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.prices.downloads import apply_download
from app.services.prices.refresh import overlap_start, store_download
from app.services.series import Series, load_series
from tickcone.errors import Conflict
from tickcone.prices.calendars import EVERY_DAY
from tickcone.prices.reconcile import Overlap, new_splits

_LEAST_SHARED = 3
_ODD_DAYS = 0.2
# A coin has no official close. Sources may differ by this share of its usual daily move.
_COINS_LEEWAY = 0.1


async def stand_in(
    ctx: Context, attempt: Attempt, provider: PriceProvider, symbol: str, retry: bool
) -> RefreshOutcome:
    """Stored bars never change, and the ticker stays with its provider, which overwrites these."""
    stored = await load_series(ctx, symbol, keep=False)
    download = await provider.download(symbol, overlap_start(stored), retry=retry)
    if not _is_on_the_same_scale(stored, download):
        raise Conflict(f"{provider.title}'s prices don't match the stored ones.")
    if not len(newer := download.bars[download.bars.date > stored.bars.date[-1]]):
        raise Conflict(f"{provider.title} has no newer bar.")
    newest = replace(
        download,
        bars=stored.bars[-1:].merged_with(newer),  # so that payouts are known from that bar on
        actions=[action for action in download.actions if action.date > stored.last_date],
        name=None,
        calendar=stored.calendar_name,
    )
    own = ctx.providers[stored.source]
    series, outcome = await asyncio.to_thread(
        apply_download, own, symbol, stored, newest, RefreshQuery(), whole=False
    )
    async with ctx.db.write() as tx:
        if not await store_download(tx, attempt, stored, series, outcome):
            raise Conflict(f"{symbol} changed during the download.")
        await attempt.confirm(tx)
    outcome.notes.append(f"{provider.title} stood in for {own.title}.")
    return outcome


def _is_on_the_same_scale(stored: Series, download: Download) -> bool:
    overlap = Overlap.of(stored.bars, download.bars)
    if (
        len(overlap) < _LEAST_SHARED
        or overlap.stored.date[-1] != stored.bars.date[-1]
        or download.currency != stored.currency
        or new_splits(stored.actions, download.actions)
    ):
        return False
    old, new = overlap.stored.close, overlap.incoming.close
    leeway = _COINS_LEEWAY * np.abs(np.diff(old)).mean() * (stored.calendar_name == EVERY_DAY)
    differs = overlap.disagrees & (np.abs(new - old) > leeway)
    # Vendors differ on the odd day, but the newer bars join on at the last.
    return not (differs[-1] or differs.mean() > _ODD_DAYS)
