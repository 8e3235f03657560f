"""A day's move, and whether it was rare."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from tickcone.arrays import Matrix, Vector
from tickcone.models.usable import pause_just_ended, untraded
from tickcone.news.wording import News, counted, percent, quoted, rose_or_fell
from tickcone.prices.bars import Bars
from tickcone.prices.gaps import sessions_missed
from tickcone.prices.reports import Report
from tickcone.prices.scaling import log_moves, payout_falls
from tickcone.prices.screening import screen
from tickcone.prices.screening.moves import HUGE
from tickcone.prices.series import PriceSeries

# By the number of moves looked back on: how many times their usual size makes a move rare. Readers
# differ on the window, and four standard deviations by any common one pass one of these.
_RARE = {20: 3.8, 60: 3.0, 250: 3.2, 500: 3.6}
_WINDOWS, _MULTIPLES = (np.array(list(part))[:, None] for part in (_RARE, _RARE.values()))
LOOKBACK = max(_RARE) + 1
_FEWEST_MOVES = min(_RARE)
_QUIETEST = 0.0005  # A cash fund's tick is no news, however flat the days before it were.
_SCREENED_BARS = 30


@dataclass(frozen=True)
class Moves:
    """The log move into each of a series' bars; NaN where there is none."""

    series: PriceSeries
    price: Vector
    paid: Vector  # the part of a fall that a dividend accounts for

    @classmethod
    def of(cls, series: PriceSeries) -> "Moves":
        bars, first = series.bars, series.first_date
        dividends = [one for one in series.actions if one.kind == "dividend" and one.date > first]
        return cls(series, log_moves(bars.close), payout_falls(bars, dividends))

    @property
    def total(self) -> Vector:
        """What a holder gained."""
        return self.price + self.paid

    def day(self, row: int) -> date:
        day: date = self.series.bars.date[row].item()
        return day

    def pause_before(self, row: int) -> tuple[int, np.datetime64] | None:
        return pause_just_ended(replace(self.series, bars=self.series.bars[: row + 1]))

    def dividend(self, row: int, unit: str | None) -> str:
        return quoted(np.expm1(self.paid[row]) * self.series.bars.close[row], unit, 4)

    def circumstances(self, row: int, unit: str | None) -> str:
        """Sentences on what may explain the move."""
        text = " It had just reported its results." * self._follows_a_report(row)
        if self.paid[row]:
            text += (
                f" It went ex-dividend by {self.dividend(row, unit)} that day; counting that, it "
                f"{rose_or_fell(round(np.expm1(self.total[row]), 4))}."
            )
        return text

    def _follows_a_report(self, row: int) -> bool:
        before, day = self.day(row - 1), self.day(row)

        def moved_it(report: Report) -> bool:
            early = before < report.date <= day and report.timing != "after_close"
            return early or (before <= report.date < day and report.timing != "before_open")

        return any(report.confirmed and moved_it(report) for report in self.series.reports)


def recent_part(series: PriceSeries, after: date, lookback: int) -> tuple[PriceSeries, int]:
    """The bars after that day with `lookback` before them, and the row of the first such move."""
    first = int(np.searchsorted(series.bars.date, np.datetime64(after), side="right"))
    start = max(first - lookback, 0)
    return replace(series, bars=series.bars[start:]), max(first - start, 1)


def rare_moves(series: PriceSeries, after: date, unit: str | None = None) -> Iterator[News]:
    """Of the bars after that day. A move across missing days is a gap, whatever its size."""
    series, first = recent_part(series, after, LOOKBACK)
    if first >= len(series.bars):
        return
    moves, close = Moves.of(series), series.bars.close
    gaps = dict(_gaps(moves, first, unit))
    yield from gaps.values()
    usual = _usual_sizes(moves.total, first)
    rare = (usual * _MULTIPLES).min(axis=0)
    is_rare = np.abs(moves.total[first:]) > rare
    fell_by_a_dividend = (moves.price[first:] < -rare) & ~is_rare
    lost_its_sign = (close[first - 1 : -1] > 0) & (close[first:] <= 0)
    for at in np.flatnonzero(is_rare | fell_by_a_dividend | lost_its_sign).tolist():
        if (row := first + at) in gaps:
            continue
        day, change = moves.day(row), close[row] / close[row - 1] - 1
        text = f"{series.symbol} {rose_or_fell(change)} on {day}"
        if lost_its_sign[at]:
            yield News("outside_band", day, f"{text}, to {quoted(close[row], unit)}.", np.inf)
        elif is_rare[at]:
            times = np.abs(moves.total[row]) / usual[:, at]
            # The past quarter is the yardstick, unless the move is rare only by another.
            window = 1 if times[1] > _MULTIPLES[1, 0] else int((times / _MULTIPLES[:, 0]).argmax())
            looked_at = min(int(_WINDOWS[window, 0]), row - 1)
            text += f", {times[window]:.1f} times its usual move of the {looked_at} days before."
            yield News("outside_band", day, text + moves.circumstances(row, unit), times[window])
        else:
            rest = rose_or_fell(round(np.expm1(moves.total[row]), 4))
            text += (
                f", as it went ex-dividend by {moves.dividend(row, unit)}, or "
                f"{percent(np.expm1(moves.paid[row]) * (1 + change))}. Counting that, it {rest}."
            )
            yield News("dividend", day, text, -change)


def awaited_confirmation(series: PriceSeries, day: date) -> bool:
    """Whether screening would have held back that day's bar until a later one came."""
    end = int(np.searchsorted(series.bars.date, np.datetime64(day), side="right"))
    then = series.bars[max(end - _SCREENED_BARS, 0) : end]
    if end == len(series.bars) or len(then) < 2 or not abs(log_moves(then.close)[-1]) >= HUGE:
        return False
    actions = [one for one in series.actions if then.date[0].item() < one.date <= day]
    return any(held == day for held, _ in screen(then, actions, Bars.empty()).held)


def _usual_sizes(moves: Vector, first: int) -> Matrix:
    """The standard deviation of the moves before each from `first` on, shaped (window, move)."""
    known, ends = np.isfinite(moves), np.arange(first, len(moves))
    moves = np.where(known, moves, 0)
    totals = np.pad(np.cumsum([known, moves, moves**2], axis=1), ((0, 0), (1, 0)))
    count, sums, squares = totals[:, None, ends] - totals[:, np.maximum(ends - _WINDOWS, 0)]
    spread = (squares - sums**2 / np.maximum(count, 1)) / np.maximum(count - 1, 1)
    # A price that climbs by the same step each day has no spread, and no rare step either.
    variance = np.maximum(spread, squares / np.maximum(count, 1) / 4)
    return np.where(count[-1] >= _FEWEST_MOVES, np.sqrt(variance.clip(_QUIETEST**2)), np.inf)


def _gaps(moves: Moves, first: int, unit: str | None) -> Iterator[tuple[int, News]]:
    series, bars = moves.series, moves.series.bars
    traded = np.flatnonzero(~untraded(bars))
    traded = traded[max(np.searchsorted(traded, first) - 1, 0) :]
    if len(traded) < 2:
        return
    skips = sessions_missed(series.calendar, bars.date[traded[:-1]], bars.date[traded[1:]]) > 0
    for row in traded[1:][skips].tolist():
        if pause := moves.pause_before(row):
            (missed, since), (before, now) = pause, bars.close[row - 1 : row + 1]
            moved = f", {now / before - 1:+.1%} since {since}" if before > 0 else ""
            text = (
                f"{series.symbol} has a price again after a gap of "
                f"{counted(missed, 'trading day')}: {quoted(now, unit)} on {moves.day(row)}{moved}."
            )
            yield row, News("gap", moves.day(row), text, missed)
