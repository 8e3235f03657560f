"""What a table's columns tell of its payouts, and whether its closes already hold them."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.ex_days import ExDays
from tickcone.prices.payouts import CONVINCING, UNDECIDED, odds_of_being_held, with_gains_included
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import dates_of
from tickcone.prices.scaling import payout_falls

EVENT_ROLES = ("split", "dividend", "capital_gain")
ALREADY_HELD = "The closes are already adjusted for the dividends, so those were not counted again."
# The log odds that the closes are adjusted for payouts, before the prices are looked at.
HELD, RAW = np.inf, -np.inf
_YFINANCE, _ITS_HEADING, _OTHERS = 6.0, 0.0, -5.0
_LONGEST_CLOSURE = np.timedelta64(12, "D")
_FLOAT32_NOISE = 1e-5
_COARSEST = 0.005  # Rounding that is coarser than this can hide a dividend.
_DRIFT, _DRIFT_BARS = 0.001, 250


class Events(NamedTuple):
    """The columns of splits and payouts, on every dated row of a ticker, in order of date."""

    date: Days
    split: Vector
    dividend: Vector
    capital_gain: Vector | None = None
    odds_held: float = RAW

    @classmethod
    def of(cls, days: Days, columns: Mapping[str, Vector], odds_held: float) -> "Events":
        """An action may have a row of its own beside that day's prices."""
        dates, group = np.unique(days, return_inverse=True)
        split, dividend, gain = values = np.full((len(EVENT_ROLES), len(dates)), np.nan)
        for merged, role in zip(values, EVENT_ROLES, strict=True):
            if role in columns:
                np.fmax.at(merged, group, columns[role])
        return cls(dates, split, dividend, gain, odds_held)


class TablePayouts(NamedTuple):
    dividends: list[Action]
    known: Periods
    notes: list[str]


def odds_held_by(headings: Mapping[str, str]) -> float:
    """Going by the heading of each role. yfinance gives `Dividends` beside closes that are adjusted
    for them, unless it also gives `Adj Close`. But people choose that heading too."""
    plain = {role: re.sub(r"[\W_]", "", text.lower()) for role, text in headings.items()}
    if "adjusted" in plain or "dividends" not in plain.get("dividend", ""):
        return _OTHERS
    return _YFINANCE if "stocksplits" in plain.get("split", "") else _ITS_HEADING


def read_payouts(
    bars: Bars, paid: Sequence[Action], events: Events, steps: Vector, rounding: Vector
) -> TablePayouts:
    """`paid` is what the columns declare, and `steps` how much further each close fell than the
    adjusted one, give or take `rounding`. Splits are out of all of them."""
    dividends, doubted, notes = with_gains_included(bars, paid)
    odds = RAW if (steps > rounding).any() else events.odds_held
    if dividends and np.isfinite(odds):
        odds += odds_of_being_held(bars, dividends)
    enough = CONVINCING if events.odds_held == _ITS_HEADING else UNDECIDED
    if odds > enough:
        return TablePayouts([], _all_moves(bars), [ALREADY_HELD] if dividends else [])
    if dividends and odds > -enough:
        doubted = ExDays(bars, dates_of(dividends)).periods(np.ones(len(dividends), bool))
        notes = [
            "The prices don't show whether they are adjusted for the dividends, so total return "
            "across those is unknown. Head the closes 'Adj Close' if they are, or the dividends "
            "'Dividend' if not."
        ]
    known = _declared_days(bars, events)
    if np.isfinite(steps).any():
        derived, shown, contradicted = _shown_by_steps(bars, paid, steps, rounding)
        known = (known | Periods.leading_to(bars.date, shown)) - contradicted
        dividends = sorted(dividends + derived)
    return TablePayouts(dividends, known - doubted, notes)


def rounding_of(*columns: Vector) -> Vector:
    """How far rounding alone can move the log ratio of these prices from one bar to the next."""
    error = np.zeros(len(columns[0]))
    for prices in columns:
        sample = prices[np.isfinite(prices)][:: max(len(prices) // 500, 1)]
        places = next((k for k in range(2, 7) if np.array_equal(sample.round(k), sample)), 7)
        error += np.divide(0.5 * 10.0**-places, prices, np.zeros(len(prices)), where=prices > 0)
    both: Vector = error + np.append(0, error[:-1])
    return both + _FLOAT32_NOISE


def _all_moves(bars: Bars) -> Periods:
    return Periods.leading_to(bars.date, np.arange(len(bars)) > 0)


def _declared_days(bars: Bars, events: Events) -> Periods:
    """A blank means that nothing was paid, unless other rows say so with a 0."""
    dividend = events.dividend[np.searchsorted(events.date, bars.date)]
    told = np.isfinite(dividend) if (dividend == 0).any() else np.isfinite(events.dividend).any()
    follows_on = np.diff(bars.date, prepend=bars.date[0]) <= _LONGEST_CLOSURE
    return Periods.leading_to(bars.date, told & follows_on)


def _shown_by_steps(
    bars: Bars, paid: Sequence[Action], steps: Vector, rounding: Vector
) -> tuple[list[Action], Mask, Periods]:
    """The payouts that only Adj Close shows; the bars on which it would show any; and the days on
    which it shows much more than is declared."""
    declared = payout_falls(bars, paid)
    # Reinvested at that day's close, these give exactly the adjusted close's return.
    amounts = bars.close * np.expm1(steps.clip(max=50))
    # The ratio only ever steps one way. A step back is a bad print, as is the step beside it.
    faulty = _within(steps < -rounding, 1)
    stepped = (steps > rounding) & ~faulty
    found = np.flatnonzero(stepped & ~_within(declared > 0, 2))
    derived = [Action(bars.date[row].item(), "dividend", amounts[row].item()) for row in found]

    crept = np.where(np.abs(steps) <= rounding, steps, 0).cumsum()
    crept -= crept[np.maximum(np.arange(len(bars)) - _DRIFT_BARS, 0)]
    too_fine = (crept > _DRIFT + 3 * rounding).any()  # as a fund's daily accruals can be
    too_coarse = (rounding > _COARSEST) & (steps[np.isfinite(steps)] != 0).any()
    shown = np.isfinite(steps) & ~faulty & ~too_coarse & ~too_fine
    understated = stepped & (declared > 0) & (steps > 1.2 * declared + _COARSEST)
    return derived, shown, Periods.leading_to(bars.date, understated)


def _within(chosen: Mask, reach: int) -> Mask:
    near: Mask = np.convolve(chosen, np.ones(2 * reach + 1))[reach:-reach] > 0
    return near
