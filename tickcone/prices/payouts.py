"""Payouts, checked against the prices that should have fallen by them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.currencies import SUBUNIT_FACTORS, subunits_of
from tickcone.prices.ex_days import ExDays
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import dates_of
from tickcone.prices.remedies import mended

# Log odds. Between minus and plus the first, neither reading is taken.
UNDECIDED, CONVINCING = 1, 2
# Shares of the price.
_NEGLIGIBLE, _TINY, _LARGE, _ABSURD = 0.0025, 0.001, 0.04, 0.3
_LEAST_NOISE = 0.006  # A fund with a steady price may still pay out without falling.
_FITS, _MISFITS = 4, 6  # standard deviations


class Checked(NamedTuple):
    actions: list[Action]
    doubted: Periods
    notes: list[str]


def with_gains_included(bars: Bars, actions: Sequence[Action]) -> Checked:
    """One dividend a day that has all that was paid. Vendors' may or may not include the gain."""
    gains = {one.date: one.value for one in actions if one.kind == "capital_gain"}
    if not gains:
        return Checked(list(actions), Periods(), [])
    dividends = {one.date: one.value for one in actions if one.kind == "dividend"}
    dates, gain = np.array(list(gains), "datetime64[D]"), np.array(list(gains.values()))
    dividend = np.array([dividends.get(day, 0.0) for day in gains])
    days = ExDays(bars, dates)
    included = days.odds(dividend, over=dividend + gain)
    included += CONVINCING * np.isclose(dividend, gain, rtol=0.01)
    included[dividend < 0.99 * gain] = -np.inf
    paid = np.where(included > 0, dividend, dividend + gain)
    unclear = (np.abs(included) < UNDECIDED) & (gain > _NEGLIGIBLE * days.after)
    whole = [one for one in actions if one.kind == "split" or one.date not in gains]
    whole += [Action(day, "dividend", one) for day, one in zip(gains, paid.tolist(), strict=True)]
    notes = _told(
        dates[unclear],
        "The prices don't show whether the dividend of {} includes that day's capital gain, so "
        "total return across it is unknown.",
    )
    return Checked(sorted(whole), days.periods(unclear), notes)


def checked_payouts(
    bars: Bars, actions: Sequence[Action], unit: str | None, *, screen: bool = True
) -> Checked:
    """Mends dividends in the wrong unit, and leaves out those that the prices contradict."""
    whole = with_gains_included(bars, actions)
    if not (dividends := [one for one in whole.actions if one.kind == "dividend"]):
        return whole
    dates, given = dates_of(dividends), np.array([one.value for one in dividends])
    days = ExDays(bars, dates)
    amounts = _believable(days, given, subunits_of(unit)) if screen else given
    unknown = np.isnan(amounts)
    kept = [one for one in whole.actions if one.kind == "split"]
    kept += [
        one._replace(value=amount)
        for one, amount, lost in zip(dividends, amounts.tolist(), unknown, strict=True)
        if not lost
    ]
    notes = _told(
        dates[~unknown & (amounts != given)],
        "The dividend of {} was in another unit than the price, as when pounds and pence are "
        "mixed, and was converted.",
    )
    notes += _told(
        dates[unknown & ~np.isnan(given)],
        "The dividend of {} doesn't fit the price's move and was left out, so total return across "
        "it is unknown.",
    )
    return Checked(sorted(kept), whole.doubted | days.periods(unknown), whole.notes + notes)


def _believable(days: ExDays, given: Vector, subunits: int) -> Vector:
    """Each amount as given, or in the price's unit, or NaN."""
    noise, share = np.maximum(days.noise, _LEAST_NOISE), given / days.before
    move = days.total_move(given)
    unseen = (move > _MISFITS * noise) & (move > -days.total_move(0))
    too_large = (share >= 1) | ((share > _LARGE) & unseen)
    amounts = np.where(too_large, np.nan, given)
    for factor in SUBUNIT_FACTORS if subunits == 1 else [subunits]:
        smaller = given / factor
        likely = (days.odds(smaller, over=0) > CONVINCING) | (subunits > 1)
        fits = np.abs(days.total_move(smaller)) < _FITS * noise
        amounts = np.where(np.isnan(amounts) & (share > _ABSURD) & likely & fits, smaller, amounts)
    if subunits > 1:
        odds = days.odds(given * subunits, over=given)
        suspect = (share < _TINY) & (share * subunits > _NEGLIGIBLE) & (odds > -UNDECIDED)
        amounts[suspect] = np.where(odds > UNDECIDED, given * subunits, np.nan)[suspect]
    return amounts


def odds_of_being_held(bars: Bars, dividends: Sequence[Action]) -> float:
    """The log odds, by the prices alone, that the closes are already adjusted for these."""
    if not np.ptp(bars.close) and (len(dividends) > 2 or bars.close[0] == 1):  # a money-market fund
        return -np.inf
    amounts = np.array([one.value for one in dividends])
    days = ExDays(bars, dates_of(dividends))
    odds = np.minimum(days.odds(0, amounts), days.odds(0, amounts, _LEAST_NOISE).clip(min=0))
    # An amount in the wrong unit shows in no price, adjusted or not.
    return float(odds[amounts < _ABSURD * days.before].sum())


def presumed_known(
    bars: Bars, actions: Sequence[Action], unit: str | None, *, from_feed: bool
) -> Periods:
    """For a series that was stored with no record of the days whose payouts are known."""
    if not (dividends := [one for one in actions if one.kind == "dividend"]):
        return Periods.spanning(bars.date) if from_feed else Periods()
    days, given = ExDays(bars, dates_of(dividends)), np.array([one.value for one in dividends])
    doubted: Mask = _believable(days, given, subunits_of(unit)) != given
    doubted |= not from_feed and odds_of_being_held(bars, dividends) > -CONVINCING
    return Periods.spanning(bars.date) - days.periods(doubted)


def _told(dates: Days, text: str) -> list[str]:
    others = f" (and of {len(dates) - 1:,} earlier days)" if len(dates) > 1 else ""
    return [mended(text.format(f"{dates.max()}{others}"))] if len(dates) else []
