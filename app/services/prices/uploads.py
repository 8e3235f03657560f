"""Decides what a price file does to a stored series."""

from collections.abc import Sequence
from datetime import datetime
from math import log

import numpy as np

from app.arrays import Days, Vector
from app.bars import Action, Bars
from app.errors import Conflict
from app.schemas.prices import Imported, ImportOptions
from app.schemas.tickers import SkippedLine
from app.services.prices.reconcile import (
    Overlap,
    dates_of,
    mended_dividends,
    merged_actions,
    merged_bars,
    new_splits,
    rescaled,
    rescaled_actions,
)
from app.services.series import Series
from app.sources.calendars import as_moment, calendar_named
from app.sources.exchanges import calendar_from_dates, unit_from_symbol
from app.sources.files.reader import FileSeries
from app.sources.screening import Screened, screen
from app.symbols import is_simulated

_RUN = 5


def apply_file(
    symbol: str, stored: Series | None, file: FileSeries, options: ImportOptions, now: datetime
) -> tuple[Series | None, Imported]:
    """The series to store, or None if no bar is left; and the report, less its counts."""
    if stored and stored.source == "simulated":
        raise Conflict(f"{symbol} is simulated. Remove it first, or import under another symbol.")
    old, old_actions = (stored.bars, stored.actions) if stored else (Bars.empty(), [])
    if stored and stored.source == "yahoo":
        calendar = stored.calendar_name
    else:
        calendar = calendar_from_dates(symbol, np.union1d(old.date, file.bars.date))
    finished = calendar_named(calendar).closing_moments(file.bars.date) <= as_moment(now)
    notes = list(file.notes)

    for split in new_splits(old_actions, file.actions):
        if _predates_split(old, file.bars, split):
            scale = np.full(len(old), 1 / split.value)
            old = rescaled(old, scale, volume_too=True)
            old_actions = rescaled_actions(old_actions, np.full(len(old_actions), scale[0]))
            notes.append(f"Stored prices were adjusted for the split of {split.date}.")

    screened = _screened(file.bars[finished], file.actions, old, options)
    overlap = Overlap.of(old, screened.bars)
    if overlap.disagrees.any():
        if not options.replace:
            raise Conflict(overlap.first_contradiction(symbol, "the file"))
        old, old_actions = _on_the_files_scale(symbol, old, old_actions, overlap, notes)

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
    mended = mended_dividends(file.actions, file.bars, screened.bars)
    return Series(
        symbol=symbol,
        source=stored.source if stored else "simulated" if is_simulated(symbol) else "file",
        name=stored.name if stored else None,
        currency=options.currency
        or (stored.currency if stored else None)
        or file.currency
        or unit_from_symbol(symbol, calendar),
        calendar_name=calendar,
        bars=bars,
        actions=merged_actions(old_actions, mended, file.bars),
    ), report


def _screened(bars: Bars, actions: Sequence[Action], old: Bars, options: ImportOptions) -> Screened:
    if not options.screen:
        return Screened(bars, [], [])
    # Stored bars that the file contradicts are no guide to which of its own bars are bad.
    contradicted = Overlap.of(old, bars).disagrees
    guide = not contradicted.any() or (contradicted.mean() < 0.5 and not options.replace)
    return screen(bars, actions, old if guide else Bars.empty())


def _predates_split(old: Bars, incoming: Bars, split: Action) -> bool:
    """Whether the file continues stored bars that were adjusted before this split happened."""
    if not len(old) or not old.date[-1] < min(incoming.date[0], np.datetime64(split.date)):
        return False
    if min(old.close[-1], incoming.close[0]) <= 0:
        return False
    seam = log(old.close[-1] / incoming.close[0])
    return abs(seam - log(split.value)) < abs(seam)


def _on_the_files_scale(
    symbol: str, old: Bars, actions: Sequence[Action], overlap: Overlap, notes: list[str]
) -> tuple[Bars, Sequence[Action]]:
    """Stored bars beside the file's stay, and must not meet them with a false jump."""
    if old.date[-1] > overlap.stored.date[-1] and _is_other_scale(overlap.ratio[-_RUN:], old):
        raise Conflict(
            f"The file's prices of {symbol} are {overlap.ratio[-1]:.4g} times the stored ones, but "
            f"it ends before they do ({old.date[-1]}), which would leave a false jump. Upload the "
            "whole history, or remove the ticker first."
        )

    def scale(days: Days) -> Vector:
        ratio = overlap.scale_at(days)
        is_other = len(overlap) >= 2 and _is_other_scale(overlap.ratio[:_RUN], old, least=2)
        return ratio if is_other else np.ones(len(days))

    factors = scale(old.date)
    if moved := int(((factors != 1) & ~np.isin(old.date, overlap.stored.date)).sum()):
        notes.append(f"{moved:,} stored bars that the file lacks were moved to its scale.")
    return (
        rescaled(old, factors, volume_too=overlap.follows_split()),
        rescaled_actions(actions, scale(dates_of(actions))),
    )


def _is_other_scale(ratios: Vector, bars: Bars, least: int = _RUN) -> bool:
    """Whether these ratios are one factor, and too far from 1 to pass for a day's move."""
    closes = bars.close[bars.close > 0]
    usual_move = np.median(np.abs(np.diff(np.log(closes)))) if len(closes) > 1 else 0
    steps = np.log(ratios)
    size = abs(np.median(steps))
    return bool(
        len(steps) >= least and np.ptp(steps) < size / 10 and size > max(5 * usual_move, 0.02)
    )
