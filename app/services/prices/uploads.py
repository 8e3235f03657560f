"""Decides what a price file does to a stored series."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from math import isclose

import numpy as np

from app.providers.table import PROVIDERS
from app.schemas.prices import Imported, ImportOptions
from app.schemas.tickers import FROM_EQUATION, FROM_FILE, SkippedLine
from app.services.series import Series
from tickcone.advice import Advice, Remedy
from tickcone.errors import Conflict
from tickcone.files.reader import FileSeries
from tickcone.portfolio.rates import subunit_of, whole_currency
from tickcone.prices.bars import HOLE, Action, Bars
from tickcone.prices.calendars import as_moment, calendar_named
from tickcone.prices.exchanges import calendar_from_dates, unit_from_symbol
from tickcone.prices.gaps import gap_notes
from tickcone.prices.identity import describe_seam, resumes_elsewhere
from tickcone.prices.payout_joining import Incoming, readjusted_days, with_payouts
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import (
    Overlap,
    adjusted_for_new_splits,
    divided,
    mended_dividends,
    merged_bars,
    split_in_seam,
)
from tickcone.prices.remedies import replacing
from tickcone.prices.removed import on_scale_of, without
from tickcone.prices.replacing import on_the_files_scale
from tickcone.prices.scaling import split_name
from tickcone.prices.screening import Screened, screen


def apply_file(
    symbol: str, stored: Series | None, file: FileSeries, options: ImportOptions, now: datetime
) -> tuple[Series | None, Imported]:
    """The series to store, or None if no bar is left; and the report, less its counts."""
    if stored and stored.source == FROM_EQUATION:  # Its true factors are stored bar by bar.
        raise Conflict(f"{symbol} is simulated. Remove it first, or import under another symbol.")
    old, old_actions = (stored.bars, stored.actions) if stored else (Bars.empty(), [])
    if stored and stored.source in PROVIDERS:
        calendar = stored.calendar_name
    else:
        calendar = calendar_from_dates(symbol, old.merged_with(file.bars).date)
    finished = calendar_named(calendar).closing_moments(file.bars.date) <= as_moment(now)
    notes = list(file.notes)

    given = _adjusted_for_stored_splits(file, old, old_actions)
    adjusted, old_actions = adjusted_for_new_splits(old, old_actions, given.bars, given.actions)
    if given is not file or adjusted is not old:
        notes.append("Prices from before a split were adjusted for it.")
    file, old = given, adjusted

    guessed = unit_from_symbol(symbol, calendar)
    unit = options.currency or file.currency or (stored.currency if stored else None) or guessed
    screened = _screened(file.bars[finished], file.actions, old, unit, options)
    if not options.replace:
        _check_seams(symbol, old, file.bars, screened)
    if screened.new_split != 1:
        old, old_actions = divided(old, old_actions, screened.new_split)
    overlap = Overlap.of(old, screened.bars)
    known = stored.payouts_known - readjusted_days(overlap, old) if stored else Periods()
    if overlap.disagrees.any():
        if not options.replace:
            raise Conflict(overlap.first_contradiction(symbol, "the file"))
        old, old_actions = on_the_files_scale(symbol, old, old_actions, screened.bars, notes)

    currency = options.currency or _currency(stored, file, overlap, options) or guessed
    held = [
        (day, "That day's trading has not ended.") for day in file.bars.date[~finished].tolist()
    ]
    skipped = [
        SkippedLine(
            line=file.lines[np.searchsorted(file.bars.date, np.datetime64(day))], reason=why
        )
        for day, why in held + screened.held
    ]
    notes += screened.notes
    report = Imported(ticker=symbol, inserted=0, updated=0, skipped=skipped, notes=notes)
    if not len(bars := merged_bars(old, screened.bars)):
        return None, report
    before, removed = (stored.bars, stored.removed) if stored else (Bars.empty(), Bars.empty())
    series = Series(
        symbol=symbol,
        source=stored.source if stored else FROM_FILE,
        name=stored.name if stored else None,
        currency=currency,
        calendar_name=calendar,
        bars=bars,
        actions=old_actions,
        payouts_known=known,
        removed=on_scale_of(without(removed, bars), before, bars),
    )
    mended = mended_dividends(file.actions, file.bars, screened.bars)
    paid = Incoming(mended, file.payouts_known, file.bars)
    series, payout_notes = with_payouts(series, paid, currency, screen=options.screen)
    report.notes += payout_notes + gap_notes(bars, before, calendar)
    return series, report


def _check_seams(symbol: str, old: Bars, given: Bars, screened: Screened) -> None:
    """A file that shares no date with the stored bars may as well be another security's."""
    new = screened.bars
    if not len(old) or not len(new):
        return
    earlier, later = (old, new) if old.date[0] < new.date[0] else (new, old)
    only_at_the_seam = screened.new_split != 1 and not Overlap.of(given, new).disagrees.any()
    if only_at_the_seam or resumes_elsewhere(earlier, later):
        joining = f"with a {split_name(screened.new_split)} split" if only_at_the_seam else "as is"
        cause = (
            f"With this file, {symbol}'s prices would {describe_seam(earlier, later)}. If it is "
            f"another security's, remove {symbol} first or import it under another ticker."
        )
        raise Conflict(Advice("another_security", cause, replacing(f"join it {joining}")))


def _screened(
    bars: Bars, actions: Sequence[Action], old: Bars, unit: str | None, options: ImportOptions
) -> Screened:
    if not options.screen:
        return Screened(bars, [], [])
    # Stored bars that the file contradicts are no guide to which of its own bars are bad.
    contradicted = Overlap.of(old, bars).disagrees
    guide = not contradicted.any() or (contradicted.mean() < 0.5 and not options.replace)
    return screen(bars, actions, old if guide else Bars.empty(), unit)


def _adjusted_for_stored_splits(
    file: FileSeries, old: Bars, actions: Sequence[Action]
) -> FileSeries:
    """An old export that leads up to the stored bars may have been saved before their splits."""
    if not len(old) or not np.timedelta64(0) < old.date[0] - file.bars.date[-1] <= HOLE:
        return file
    if (ratio := split_in_seam(file.bars, old, actions)) == 1:
        return file
    bars, actions = divided(file.bars, file.actions, ratio)
    return replace(file, bars=bars, actions=actions)


def _unit_by_scale(
    stored: Series, named: str | None, overlap: Overlap, options: ImportOptions
) -> str | None:
    """Pence or pounds, for a file that replaces either: it says GBP for both, if anything."""
    part = subunit_of(stored.currency)
    if not (part and options.replace and overlap.disagrees.any()):
        return None
    whole, size = whole_currency(part)
    if named not in (None, whole):
        return None
    other, step = (part, 1 / size) if stored.currency == whole else (whole, size)
    if not isclose(overlap.scale_at(overlap.stored.date)[-1], step, rel_tol=0.15):
        return stored.currency
    return None if overlap.follows_split() else other


def _currency(
    stored: Series | None, file: FileSeries, overlap: Overlap, options: ImportOptions
) -> str | None:
    if stored and (unit := _unit_by_scale(stored, file.currency, overlap, options)):
        return unit
    if not (stored and stored.currency and file.currency) or stored.currency == file.currency:
        return file.currency or (stored.currency if stored else None)
    if len(overlap) and not overlap.disagrees.any():
        # The same prices. Vendors write GBP for pence, and a file's stored unit may be a guess.
        is_sure = stored.source in PROVIDERS or stored.currency.upper() == file.currency.upper()
        return stored.currency if is_sure else file.currency
    if not options.replace:
        cause = (
            f"{stored.symbol} is stored in {stored.currency}, but the file is in {file.currency}. "
            "Unless they are the same unit, import it under another symbol."
        )
        same = Remedy(f"read it as {stored.currency}", {"currency": stored.currency})
        raise Conflict(Advice("currency_differs", cause, same))
    return file.currency
