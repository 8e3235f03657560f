"""Decides what a provider's download does to a stored series."""

from dataclasses import replace
from math import log

import numpy as np

from app.providers.interface import Download, PriceProvider
from app.schemas.tickers import FROM_FILE, HeldBar, RefreshOutcome, RefreshQuery
from app.services.prices.reuse import check_same_security
from app.services.series import Series
from tickcone.advice import Advice
from tickcone.errors import Conflict, ProviderError
from tickcone.prices.bars import Action, Bars
from tickcone.prices.exchanges import calendar_of_week, pays_nothing
from tickcone.prices.gaps import gap_notes
from tickcone.prices.payout_joining import Incoming, with_payouts
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import (
    Overlap,
    adjusted_for_new_splits,
    dates_of,
    divided,
    mended_dividends,
    merged_bars,
    new_splits,
    rescaled_actions,
)
from tickcone.prices.remedies import replacing
from tickcone.prices.removed import come_back, on_scale_of, without
from tickcone.prices.scaling import rescaled
from tickcone.prices.screening import Screened, screen
from tickcone.prices.vendors import on_one_scale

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
        or _may_lack_payouts(stored, recent)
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
    if stored:
        check_same_security(title, stored, old, download, overruled=request.replace)
    same_unit = bool(
        stored
        and trusted
        and stored.currency == download.currency
        and not new_splits(old_actions, download.actions)
    )
    screened = Screened(download.bars, [], [])
    if request.screen:
        context = old if same_unit else Bars.empty()
        screened = screen(download.bars, download.actions, context, download.currency)
    if screened.new_split != 1:
        old, old_actions = divided(old, old_actions, screened.new_split)
    overlap = Overlap.of(old, screened.bars)
    moves_over = trusted and stored is not None and stored.source != provider.name
    if stored and moves_over:
        _check_sources_agree(title, stored, screened.bars, overlap)
    if trusted and whole:
        _check_no_new_jump(title, symbol, overlap)
    if same_unit:
        _check_unit_kept(title, symbol, overlap)
    if request.replace and len(download.bars):
        first, last = download.bars.date[[0, -1]].tolist()
        old_actions = [action for action in old_actions if not first <= action.date <= last]
    if whole and len(overlap) and not moves_over:
        # Bars that this download lacks are kept, so they must move to its scale.
        old_actions = rescaled_actions(old_actions, overlap.scale_at(dates_of(old_actions)))
        old = rescaled(old, overlap.scale_at(old.date), volume_too=overlap.follows_split())

    bars = merged_bars(old, screened.bars)
    if not len(bars):
        raise ProviderError(f"{title} has no finished bar for {symbol} yet. Try after the close.")
    before = stored.bars if stored else Bars.empty()
    removed = on_scale_of(stored.removed, before, bars) if stored else Bars.empty()
    unwanted = Bars.empty() if request.replace else come_back(removed, bars)
    bars = without(bars, unwanted)
    # The name waits for a new bar, or it could not tell that the bar is another company's.
    renames = not (stored and stored.name) or request.replace or bars.date[-1] > before.date[-1]
    name = (download.name if renames else None) or (stored.name if stored else None)
    series = Series(
        symbol,
        calendar_of_week(download.calendar, bars.date),
        bars,
        old_actions,
        provider.name,
        name,
        download.currency,
        payouts_known=stored.payouts_known if stored else Periods(),
        removed=without(removed, bars),
    )
    mended = mended_dividends(download.actions, download.bars, screened.bars)
    paid = Incoming(mended, Periods.spanning(download.bars.date), download.bars)
    series, payout_notes = with_payouts(series, paid, download.currency, screen=request.screen)
    if stored and not len(screened.bars):
        series = replace(stored, name=name)
    return series, RefreshOutcome(
        ticker=symbol,
        reloaded=whole and stored is not None,
        held=[HeldBar(date=day, reason=reason) for day, reason in screened.held],
        notes=[
            *_rewriting_notes(Overlap.of(before, bars)),
            *download.notes,
            *screened.notes,
            *payout_notes,
            *gap_notes(bars, before, series.calendar_name),
            *_unwanted_notes(title, unwanted),
        ],
    )


def _rewriting_notes(overlap: Overlap) -> list[str]:
    days, ratios = overlap.stored.date[overlap.disagrees], overlap.ratio[overlap.disagrees]
    if len(days) < 2:
        old, new = (bars.close[overlap.disagrees] for bars in (overlap.stored, overlap.incoming))
        return [f"The close of {day} was rewritten, from {old[0]:g} to {new[0]:g}." for day in days]
    low, high = f"{ratios.min():.4g}", f"{ratios.max():.4g}"
    factor = low if low == high else f"{low} to {high}"
    return [
        f"History was rewritten: {len(days):,} closes from {days[0]} to {days[-1]} are now "
        f"{factor} times what they were."
    ]


def _unwanted_notes(title: str, unwanted: Bars) -> list[str]:
    return [
        Advice(
            "removed_days",
            f"{title} still has {len(unwanted):,} of the days that you removed, the last on {day}, "
            "and they stay out.",
            replacing("restore them"),
        )
        for day in unwanted.date[-1:]
    ]


def _may_lack_payouts(stored: Series, recent: Download) -> bool:
    """0.1.0 stored no capital gains, and no sign that it had left dividends out."""
    if not stored.payouts_presumed or pays_nothing(stored.symbol):
        return False
    return not recent.is_company or all(one.kind == "split" for one in stored.actions)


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
        cause = (
            f"{title}'s prices for {symbol} lack the adjustment for its {split.value:g}:1 split "
            f"of {split.date}, so the stored bars were kept. That often mends within days."
        )
        raise ProviderError(Advice("split_not_applied", cause, replacing("apply the split now")))


def _check_no_new_jump(title: str, symbol: str, overlap: Overlap) -> None:
    positive = (overlap.stored.close > 0) & (overlap.incoming.close > 0)
    old, new = overlap.stored[positive], overlap.incoming[positive]
    added = np.abs(np.diff(np.log(new.close))) - np.abs(np.diff(np.log(old.close)))
    if (added > _FALSE_JUMP).any():
        cause = (
            f"{title}'s history of {symbol} now jumps on {new.date[added.argmax() + 1]}, where "
            "the stored one doesn't, so the stored bars were kept."
        )
        raise ProviderError(Advice("new_jump", cause, replacing("accept the jump")))


def _check_unit_kept(title: str, symbol: str, overlap: Overlap) -> None:
    if len(overlap) and np.isclose(abs(np.log10(np.median(overlap.ratio))), 2, atol=0.01):
        cause = (
            f"{title}'s prices for {symbol} moved a hundredfold with no split or change of unit, "
            "so the stored bars were kept."
        )
        raise ProviderError(Advice("new_jump", cause, replacing("accept the new prices")))


def _check_sources_agree(title: str, stored: Series, incoming: Bars, overlap: Overlap) -> None:
    """A provider's closes can be had again, but the user's own are not overwritten unasked."""
    if overlap.disagrees.any() and (stored.source == FROM_FILE or not on_one_scale(overlap)):
        raise Conflict(overlap.first_contradiction(stored.symbol, title))
    if len(incoming) and not len(overlap):
        cause = (
            f"{title}'s bars of {stored.symbol} share no date with the stored ones "
            f"({stored.first_date} to {stored.last_date}), so they can't be compared."
        )
        raise Conflict(Advice("no_shared_dates", cause, replacing("join them")))
