"""Raw prices, recognised by a split column or by their ratio to Adj Close, and their adjustment."""

from typing import NamedTuple

import numpy as np

from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.payout_columns import Events, read_payouts, rounding_of
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import dates_of, rescaled_actions
from tickcone.prices.scaling import log_moves, payout_falls, products_after, rescaled, split_name

__all__ = ["Adjusted", "Events", "adjust"]

_UNMISTAKABLE = np.log(1.4)  # a smaller split can hide in a day's move
_SMALL_SPLITS = np.array([5 / 4, 4 / 3, 3 / 2, 5 / 3])
_UNDONE_WITHIN = 5


class Adjusted(NamedTuple):
    bars: Bars
    actions: list[Action]
    notes: list[str]
    payouts_known: Periods = Periods()


def adjust(bars: Bars, adjusted_close: Vector, events: Events) -> Adjusted:
    """Split-adjusted bars and their actions, from bars that may be raw or adjusted already."""
    falls = -log_moves(bars.close)
    steps = log_moves(adjusted_close) + falls  # how much further the close fell than the adjusted
    dates, ratios, raw = _declared(bars.date, events, falls, steps)
    paid = _payouts(events)
    implied = _implied(falls, steps)
    implied[_steps_by_payouts(bars, paid, steps)] = 1
    # A declared split explains a step, even one that comes a day or two away from it.
    for shift in range(-2, 3):
        implied[np.clip(np.searchsorted(bars.date, dates) + shift, 0, len(bars) - 1)] = 1
    found = implied != 1
    dates, ratios = np.append(dates, bars.date[found]), np.append(ratios, implied[found])
    raw = np.append(raw, np.ones(found.sum(), bool))

    paid = rescaled_actions(paid, 1 / _later_splits(dates_of(paid), dates[raw], ratios[raw]))
    actions = [Action(d, "split", v) for d, v in zip(dates.tolist(), ratios.tolist(), strict=True)]
    notes = [
        f"Prices, volumes and dividends before {day} were adjusted for a {split_name(ratio)} split."
        for day, ratio in sorted(zip(dates[raw].tolist(), ratios[raw].tolist(), strict=True))
    ]
    rounding = rounding_of(bars.close, adjusted_close)
    if notes:
        factors = _later_splits(bars.date, dates[raw], ratios[raw])
        bars = rescaled(bars, divisor=factors, volume_too=True)
        # The adjusted close may lack the split as well.
        rest = log_moves(adjusted_close) - log_moves(bars.close)
        steps = np.where(np.abs(rest) < np.abs(steps), rest, steps)
    payouts = read_payouts(bars, paid, events, steps, rounding)
    return Adjusted(bars, sorted(actions + payouts.dividends), notes + payouts.notes, payouts.known)


def _payouts(events: Events) -> list[Action]:
    return [
        Action(day, kind, amount)
        for kind in ("dividend", "capital_gain")
        if (column := getattr(events, kind)) is not None
        for day, amount in zip(
            events.date[column > 0].tolist(), column[column > 0].tolist(), strict=True
        )
    ]


def _steps_by_payouts(bars: Bars, paid: list[Action], steps: Vector) -> Mask:
    """Where a declared payout explains the step, however round its ratio."""
    explained: Mask = np.abs(steps - payout_falls(bars, paid)) < 0.35 * steps
    return explained


def _declared(
    days: Days, events: Events, falls: Vector, steps: Vector
) -> tuple[Days, Vector, Mask]:
    """The dates and ratios in the split column, and whether the prices are raw across each."""
    is_split = (events.split > 1e-6) & (events.split < 1e6) & (events.split != 1)
    dates, ratios = events.date[is_split], events.split[is_split]
    # Some files repeat a running factor on every row; that is no list of splits.
    if len(dates) > max(3, len(days) / 5):
        dates, ratios = dates[:0], ratios[:0]
    rows = np.searchsorted(days, dates)
    fall, step = np.append(falls, np.nan)[rows], np.append(steps, np.nan)[rows]
    size = np.log(ratios)
    # Some vendors give the factor for prices, 0.25, where others give that for shares, 4.
    inverted = np.abs(step + size) < 0.1 * np.abs(size)
    ratios, size = np.where(inverted, 1 / ratios, ratios), np.where(inverted, -size, size)
    large = np.abs(size) >= _UNMISTAKABLE
    raw = (np.abs(step - size) < 0.5 * np.abs(size)) | (
        large & (np.abs(fall - size) < 0.4 * np.abs(size))
    )
    # Vendors of raw prices write 1 for no split; yfinance, whose prices are adjusted, writes 0.
    judged = large & np.isfinite(fall)
    file_is_raw = raw[judged].all() if judged.any() else (events.split == 1).any()
    return dates, ratios, raw | (~large & np.isnan(step) & (rows > 0) & file_is_raw)


def _implied(falls: Vector, steps: Vector) -> Vector:
    """The split at each bar that the step in the ratio shows, or 1.

    Dividends and spin-offs make steps too, but not of a round ratio.
    """
    ratios = np.ones(len(steps))
    size = np.abs(steps)
    rows = np.flatnonzero((size > 0.2) & (size < 12) & (np.abs(falls - steps) < np.abs(falls)))
    factor = np.exp(size[rows])
    small = _SMALL_SPLITS[np.abs(factor[:, None] - _SMALL_SPLITS).argmin(axis=1)]
    nearest = np.where(
        factor < 1.8, small, np.where(factor < 4, np.round(factor * 2) / 2, np.round(factor))
    )
    is_round = np.abs(factor / nearest - 1) < np.where(factor < 1.8, 0.005, 0.02)
    rows, nearest = rows[is_round], nearest[is_round]
    ratios[rows] = np.where(steps[rows] > 0, nearest, 1 / nearest)
    # A step that is soon undone is a bad print, which screening deals with.
    undone = (np.diff(rows) <= _UNDONE_WITHIN) & np.isclose(ratios[rows[1:]] * ratios[rows[:-1]], 1)
    ratios[rows[1:][undone]] = ratios[rows[:-1][undone]] = 1
    return ratios


def _later_splits(days: Days, dates: Days, ratios: Vector) -> Vector:
    """For each day, the product of the splits after it."""
    order = np.argsort(dates)
    return products_after(ratios[order])[np.searchsorted(dates[order], days, side="right")]
