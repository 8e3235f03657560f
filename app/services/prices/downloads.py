"""Decides what a provider's download does to a stored series."""

from dataclasses import replace
from math import log

import numpy as np

from app.providers.interface import Download, PriceProvider
from app.schemas.tickers import HeldBar, RefreshOutcome, RefreshQuery
from app.services.series import Series
from tickcone.errors import Conflict, ProviderError
from tickcone.prices.bars import Action, Bars
from tickcone.prices.reconcile import (
    Overlap,
    adjusted_for_new_splits,
    dates_of,
    mended_dividends,
    merged_actions,
    merged_bars,
    new_splits,
    rescaled_actions,
)
from tickcone.prices.scaling import rescaled
from tickcone.prices.screening import Screened, screen

_FALSE_JUMP = log(1.3)


def needs_reload(stored: Series, recent: Download) -> bool:
    """A provider rescales the whole past at a split, so appending alone would record a crash."""
    if not len(recent.bars):
        return False
    overlap = Overlap.of(stored.bars, recent.bars)
    return (
        not len(overlap)
        or _is_rescaled(overlap)
        or recent.currency != stored.currency
        or bool(new_splits(stored.actions, recent.actions))
        or _awaits_known_split(recent)
    )


def apply_download(
    provider: PriceProvider,
    symbol: str,
    stored: Series | None,
    download: Download,
    request: RefreshQuery,
    *,
    whole: bool,
) -> tuple[Series, RefreshOutcome]:
    """`whole` says that the download is the entire history, and not just its last days."""
    title = provider.title
    old, old_actions = (stored.bars, stored.actions) if stored else (Bars.empty(), [])
    trusted = stored is not None and not request.replace
    if trusted:
        for split in (action for action in old_actions if action.kind == "split"):
            _check_split_applied(title, symbol, split, Overlap.of(old, download.bars))

    old, old_actions = adjusted_for_new_splits(old, old_actions, download.bars, download.actions)
    same_unit = bool(
        stored
        and trusted
        and stored.currency == download.currency
        and not new_splits(old_actions, download.actions)
    )
    screened = Screened(download.bars, [], [])
    if request.screen:
        context = old if same_unit else Bars.empty()
        screened = screen(download.bars, download.actions, context)
    overlap = Overlap.of(old, screened.bars)
    if stored and trusted and stored.source != provider.name:
        _check_sources_agree(title, symbol, old, screened.bars, overlap)
    if trusted and whole:
        _check_no_new_jump(title, symbol, overlap)
    if same_unit:
        _check_unit_kept(title, symbol, overlap)
    if request.replace and len(download.bars):
        first, last = download.bars.date[[0, -1]].tolist()
        old_actions = [action for action in old_actions if not first <= action.date <= last]
    if whole and len(overlap):
        # Bars that this download lacks are kept, so they must move to its scale.
        old_actions = rescaled_actions(old_actions, overlap.scale_at(dates_of(old_actions)))
        old = rescaled(old, overlap.scale_at(old.date), volume_too=overlap.follows_split())

    bars = merged_bars(old, screened.bars)
    if not len(bars):
        raise ProviderError(f"{title} has no finished bar for {symbol} yet. Try after the close.")
    mended = mended_dividends(download.actions, download.bars, screened.bars)
    actions = merged_actions(old_actions, mended, download.bars)
    name = download.name or (stored.name if stored else None)
    outcome = RefreshOutcome(
        ticker=symbol,
        reloaded=whole and stored is not None,
        held=[HeldBar(date=day, reason=reason) for day, reason in screened.held],
        notes=[*download.notes, *screened.notes],
    )
    series = Series(
        symbol, download.calendar, bars, actions, provider.name, name, download.currency
    )
    if stored and not len(screened.bars):
        series = replace(stored, name=name)
    return series, outcome


def _is_rescaled(overlap: Overlap) -> bool:
    return bool(overlap.disagrees[0] or overlap.disagrees.mean() > 0.5)


def _awaits_known_split(recent: Download) -> bool:
    """Whether mending these days alone would set them apart from the older stored ones."""
    if not any(action.kind == "split" for action in recent.actions):
        return False
    mended = screen(recent.bars, recent.actions, Bars.empty()).bars
    return bool(Overlap.of(recent.bars, mended).disagrees.any())


def _check_split_applied(title: str, symbol: str, split: Action, overlap: Overlap) -> None:
    at = np.searchsorted(overlap.stored.date, np.datetime64(split.date))
    before, after = overlap.ratio[max(at - 5, 0) : at], overlap.ratio[at : at + 5]
    if not len(before):
        return
    step = log(np.median(before) / (np.median(after) if len(after) else 1))
    if abs(step - log(split.value)) < abs(log(split.value)) / 4:
        raise ProviderError(
            f"{title}'s prices for {symbol} lack the adjustment for its {split.value:g}:1 split "
            f"of {split.date}, so the stored bars were kept. If that lasts, refresh with "
            "replace=true, which applies the split."
        )


def _check_no_new_jump(title: str, symbol: str, overlap: Overlap) -> None:
    positive = (overlap.stored.close > 0) & (overlap.incoming.close > 0)
    old, new = overlap.stored[positive], overlap.incoming[positive]
    added = np.abs(np.diff(np.log(new.close))) - np.abs(np.diff(np.log(old.close)))
    if (added > _FALSE_JUMP).any():
        raise ProviderError(
            f"{title}'s history of {symbol} now jumps on {new.date[added.argmax() + 1]}, where "
            "the stored one doesn't, so the stored bars were kept. Use replace=true to accept it."
        )


def _check_unit_kept(title: str, symbol: str, overlap: Overlap) -> None:
    if len(overlap) and np.isclose(abs(np.log10(np.median(overlap.ratio))), 2, atol=0.01):
        raise ProviderError(
            f"{title}'s prices for {symbol} moved a hundredfold with no split or change of unit, "
            "so the stored bars were kept. Use replace=true to accept them."
        )


def _check_sources_agree(
    title: str, symbol: str, stored: Bars, incoming: Bars, overlap: Overlap
) -> None:
    if overlap.disagrees.any():
        raise Conflict(overlap.first_contradiction(symbol, title))
    if len(incoming) and not len(overlap):
        raise Conflict(
            f"{title}'s bars of {symbol} share no date with the stored ones ({stored.date[0]} to "
            f"{stored.date[-1]}), so they can't be compared. Use replace=true to join them."
        )
