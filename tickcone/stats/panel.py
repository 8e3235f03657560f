"""Lines many price histories up on common dates, without letting one shorten the others."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Matrix, Vector

# Holidays differ between exchanges and cost about a tenth of the days; more than this is a hole.
LEAST_COMMON_SHARE = 0.8


@dataclass(frozen=True)
class Panel:
    names: list[str]
    dates: Days  # on which each return ends
    returns: Matrix  # (date, name), logarithmic
    left_out: dict[str, str]  # with the reason


def return_panel(histories: Mapping[str, tuple[Days, Vector]], *, weekly: bool) -> Panel:
    """`histories` holds dates and closes, already cut to the window."""
    left_out = {
        name: f"It closed at or below zero on {dates[close <= 0][0]}, which has no return."
        for name, (dates, close) in histories.items()
        if (close <= 0).any()
    }
    usable = {name: history for name, history in histories.items() if name not in left_out}
    if weekly:
        usable = {name: _fridays(*history) for name, history in usable.items()}
    common, gappy = _common_dates({name: dates for name, (dates, _) in usable.items()})
    left_out |= dict.fromkeys(gappy, "It lacks too many of the dates that the others share.")
    columns = {}
    for name, (dates, close) in usable.items():
        if name not in left_out:
            returns = np.diff(np.log(close[np.searchsorted(dates, common)]))
            if len(returns) > 1 and np.ptp(returns) < 1e-12:
                left_out[name] = "Its return is constant over these dates."
            else:
                columns[name] = returns
    return Panel(list(columns), common[1:], np.array(list(columns.values())).T, left_out)


def _fridays(dates: Days, close: Vector) -> tuple[Days, Vector]:
    """The last close up to each Friday. A week that the data doesn't finish is dropped."""
    friday = np.busday_offset(dates, 0, roll="forward", weekmask="Fri")
    ends_week = np.append(friday[1:] != friday[:-1], friday[-1:] == dates[-1:])
    return friday[ends_week], close[ends_week]


def _common_dates(calendars: Mapping[str, Days]) -> tuple[Days, list[str]]:
    """The dates that all share, once those that would cost too many are set aside."""
    every = np.concatenate([np.empty(0, "datetime64[D]"), *calendars.values()])
    dates, holders = np.unique(every, return_counts=True)
    # Weekends count only if everything trades on them, or coins would crowd shares out.
    usual = np.where(np.is_busday(dates), 2 * holders >= len(calendars), holders == len(calendars))
    dates = dates[usual]
    held = {
        name: np.isin(dates.view(np.int64), own.view(np.int64)) for name, own in calendars.items()
    }
    common, gappy = np.ones(len(dates), bool), []
    for name in sorted(held, key=lambda name: -held[name].sum()):
        if (common & held[name]).sum() >= LEAST_COMMON_SHARE * len(dates):
            common &= held[name]
        else:
            gappy.append(name)
    return dates[common], gappy
