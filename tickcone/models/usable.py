"""Which of a ticker's bars a forecast can rest on, and what its reader should know of them."""

import numpy as np

from tickcone.advice import Advice
from tickcone.arrays import Mask
from tickcone.errors import BadInput
from tickcone.prices.bars import Bars
from tickcone.prices.calendars import PLAIN_WEEKS
from tickcone.prices.gaps import sessions_missed
from tickcone.prices.scaling import log_moves
from tickcone.prices.series import PriceSeries

MIN_BARS = 60
NEAR_ZERO = 0.5  # percentage points. Below it, a yield doubles and halves on no news.
_YIELDS = ("^IRX", "^FVX", "^TNX", "^TYX")
_HIGHEST_YIELD = 25
_STRAY_VOLUMES = 0.05  # Feeds give a yield a volume on some days.
_NOTABLE_PAUSE = 3  # sessions


def forecastable(series: PriceSeries) -> Bars:
    """The bars since the last long gap, close at or below zero, or yield near zero."""
    bars, since = series.bars.since_last_hole(), ""
    if len(bars) < len(series.bars):
        since = f" since the gap in its prices that ends on {bars.date[0]}"
    if _is_yield(series.symbol, bars) and len(low := np.flatnonzero(bars.close < NEAR_ZERO)):
        if len(bars) - low[-1] <= MIN_BARS:
            cause = (
                f"{series.symbol} moves like a yield, and stood at {bars.close[low[-1]]:g} on "
                f"{bars.date[low[-1]]}. So near zero, a range in percent of it would mean nothing. "
                f"It gets a forecast after {MIN_BARS} days above {NEAR_ZERO}. If it is a share, "
                "give its volumes too."
            )
            raise BadInput(Advice("yield_near_zero", cause))
        bars = bars[low[-1] + 1 :]
    if len(unusable := np.flatnonzero(bars.close <= 0)):
        since = f" since its close at or below zero on {bars.date[unusable[-1]]}"
        bars = bars[unusable[-1] + 1 :]
    if (count := len(bars) - int(untraded(bars).sum())) < MIN_BARS <= len(bars):
        cause = (
            f"{series.symbol} was traded or changed its price on only {count} of {len(bars):,} days"
            f"{since}, which is too few to tell how far it moves. A forecast needs {MIN_BARS}."
        )
        raise BadInput(Advice("rarely_traded", cause))
    if len(bars) < MIN_BARS:
        cause = (
            f"{series.symbol} has {len(bars)} days of prices{since}, and a forecast needs "
            f"{MIN_BARS}. Add more history."
        )
        raise BadInput(Advice("too_little_history", cause))
    recent = bars.date[-MIN_BARS:]
    if (sessions := len(series.calendar.days_between(recent[0], recent[-1]))) > 2.5 * MIN_BARS:
        cause = (
            f"{series.symbol} has prices on only {MIN_BARS} of its last {sessions} trading days, "
            "and a forecast needs daily ones. Add the days between."
        )
        raise BadInput(Advice("not_daily", cause))
    return bars


def untraded(bars: Bars) -> Mask:
    """Bars that only repeat the close before, with no range and no volume of their own."""
    values = bars.values()
    same = np.zeros(values.shape, bool)
    same[:, 1:] = values[:, 1:] == values[:, :-1]
    _, same_high, same_low, same_close, same_volume = same
    # Some feeds fill a day with a copy of the last. A price that never moved has nothing to copy.
    copied = same_volume & ((~same_close).cumsum() > 1)
    no_range = ~(bars.high > bars.low) | (same_high & same_low & copied)
    idle: Mask = same_close & no_range & (~(bars.volume > 0) | copied)
    return idle


def pause_note(series: PriceSeries) -> str | None:
    """Tells of the latest long run of trading days with no trade, among the last bars."""
    bars = series.bars
    traded, recent = bars.date[~untraded(bars)], bars.date[-MIN_BARS:][0]
    traded = traded[max(np.searchsorted(traded, recent, "right") - 1, 0) :]
    ends = np.append(traded, series.calendar.days_after(bars.date[-1], 1))
    missed = sessions_missed(series.calendar, ends[:-1], ends[1:])
    if not len(pauses := np.flatnonzero(missed >= _NOTABLE_PAUSE)):
        return None
    last = pauses[-1]
    often = f", the last of {len(pauses)} such pauses" if len(pauses) > 1 else ""
    return (
        f"{series.symbol} has no trade on the {missed[last]} trading days after {ends[last]}"
        f"{often}. Those days are not counted as calm ones."
    )


def pause_just_ended(series: PriceSeries) -> tuple[int, np.datetime64] | None:
    """If the last bar's move took several days: how many had no trade, and the day before them."""
    bars = series.bars
    traded = bars.date[~untraded(bars)][-2:]
    if len(traded) < 2 or traded[1] != bars.date[-1]:
        return None
    missed = int(sessions_missed(series.calendar, traded[:1], traded[1:])[0])
    # A day or two may be an unchanged close, or a holiday that a plain week doesn't know.
    is_sure = traded[0] == bars.date[-2] and series.calendar_name not in PLAIN_WEEKS
    return (missed, traded[0]) if missed >= (1 if is_sure else _NOTABLE_PAUSE) else None


def _is_yield(symbol: str, bars: Bars) -> bool:
    """By name; or if it is small and not traded, and reaches zero or nears it in great steps."""
    if symbol.upper() in _YIELDS:
        return True
    if (bars.volume > 0).mean() > _STRAY_VOLUMES or bars.close.max() > _HIGHEST_YIELD:
        return False
    before, step = bars.close[:-1], np.abs(np.diff(bars.close))
    low = (before < 0.1) & (step > 0)
    coarse = low.sum() >= 20 and np.median(step[low] - 0.08 * before[low]) > 0
    near_zero = np.abs(log_moves(bars.close)[1:][before < NEAR_ZERO / 2])
    wild = len(near_zero) >= 20 and near_zero.mean() > 0.08
    return bool(coarse or wild or bars.close.min() <= 0)
