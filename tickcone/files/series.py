"""One ticker's rows, made into bars on distinct dates."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from tickcone.arrays import Days, Indices, Mask, Matrix, Vector
from tickcone.errors import BadInput
from tickcone.files.dates import Stamps
from tickcone.files.headings import PRICES, role_of
from tickcone.files.results import FileSeries, Skipped
from tickcone.files.trading_days import trading_days
from tickcone.prices.adjustment import Adjusted, adjust
from tickcone.prices.bars import MAX_VOLUME, Bars
from tickcone.prices.payout_columns import EVENT_ROLES, HELD, Events, odds_held_by
from tickcone.prices.periods import Periods

_MAIN_VOLUME = 2  # times that of any other row of its date
_MINOR_GAP = 0.25
_REPEATS = (
    "The row repeats an earlier one.",
    "Another row of that date has far more volume, and was taken as the day's.",
    "Another row has the same date and different values. Keep the right one.",
)


@dataclass(frozen=True)
class Rows:
    """One ticker's dated rows, in the file's order. Only those with a close become bars."""

    symbol: str | None
    lines: Indices
    stamps: Stamps
    numbers: dict[str, Vector]
    currency: str | None
    notes: list[str]
    headings: dict[str, str]  # by role

    def column(self, role: str) -> Vector:
        return self.numbers[role] if role in self.numbers else np.full(len(self.lines), np.nan)


def build_series(rows: Rows, zone: ZoneInfo | None) -> tuple[FileSeries, list[Skipped]]:
    days = trading_days(rows.stamps, zone)
    volume = np.round(rows.column("volume"))
    volume[(volume < 0) | (volume > MAX_VOLUME)] = np.nan
    values = np.stack([*map(rows.column, PRICES), volume])
    priced = np.flatnonzero(np.isfinite(rows.column("close")))
    order = priced[np.argsort(days[priced], kind="stable")]
    kept, skipped = _distinct(rows, order, days, values)
    result = Adjusted(Bars(days[kept], *values.take(kept, axis=1)), [], [])
    if len(kept):
        result = _adjusted(rows, days, kept, result.bars)
    bars, actions, notes, known = result
    return FileSeries(
        rows.symbol, bars, actions, rows.lines[kept], rows.currency, rows.notes + notes, known
    ), skipped


def _adjusted(rows: Rows, days: Days, kept: Indices, bars: Bars) -> Adjusted:
    is_adjusted = role_of(rows.headings["close"]) == "adjusted"
    if not is_adjusted and rows.numbers.keys().isdisjoint(["adjusted", *EVENT_ROLES]):
        return Adjusted(bars, [], [])
    events = Events.of(days, rows.numbers, HELD if is_adjusted else odds_held_by(rows.headings))
    result = adjust(bars, rows.column("adjusted")[kept], events)
    # Japanese vendors adjust for splits alone.
    splits_only = "調整" in rows.headings.get("adjusted", rows.headings["close"])
    return result._replace(payouts_known=Periods()) if splits_only else result


def _distinct(
    rows: Rows, order: Indices, days: Days, values: Matrix
) -> tuple[Indices, list[Skipped]]:
    """Of the rows in `order`, the main one of each date, unless a rival disagrees with it."""
    repeat = np.append(False, days[order[1:]] == days[order[:-1]])[: len(order)]
    if not repeat.any():
        return order, []
    close, volume = values[-2:]
    group = np.cumsum(~repeat) - 1
    order = order[np.lexsort((-np.nan_to_num(volume[order]), group))]
    first = order[~repeat][group]
    differs = np.zeros(len(order), bool)
    for column in values:
        differs |= ~np.isclose(column[order], column[first], rtol=1e-9, atol=0, equal_nan=True)
    timed = (rows.stamps.clock[order] != rows.stamps.clock[first]) & differs
    # An exchange may list its odd lots or block deals in a row of their own.
    minor = differs & ~timed & (_MAIN_VOLUME * volume[order] < volume[first])
    minor &= np.abs(close[order] - close[first]) <= _MINOR_GAP * np.abs(close[first])
    differs &= ~minor
    disputed = np.bincount(group, differs) > 0
    if disputed.mean() >= 0.5 and (differs.sum() > 1 or timed.any()):
        row, other = order[differs][0], first[differs][0]
        _refuse_repeats(rows, max(row, other), min(row, other), days)
    dropped: Mask = repeat | disputed[group]
    lines, causes = rows.lines[order[dropped]], np.where(disputed[group], 2, minor)[dropped]
    skipped = [
        Skipped(line, _REPEATS[cause], rows.symbol)
        for line, cause in zip(lines.tolist(), causes.tolist(), strict=True)
    ]
    return order[~dropped], skipped


def _refuse_repeats(rows: Rows, row: int, first: int, days: Days) -> None:
    example = f"lines {rows.lines[first]} and {rows.lines[row]} are both {days[row]}"
    if rows.stamps.clock[row] != rows.stamps.clock[first]:
        raise BadInput(
            f"The file holds intraday prices: {example}. Export it again with a daily interval."
        )
    raise BadInput(
        f"Most dates have several different rows: {example}. If these are intraday prices, export "
        "daily ones; if they are several tickers, add a column headed 'Ticker'."
    )
