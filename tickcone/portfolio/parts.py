"""The model's forecasts of a portfolio's largest factors, on the portfolio's own days."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Floats, Indices, Matrix, Vector
from tickcone.errors import BadInput
from tickcone.models.distribution import Distribution
from tickcone.models.history import History, history_of
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.ordinary import without_reports
from tickcone.models.returns import MAX_RETURN
from tickcone.models.usable import MIN_BARS
from tickcone.portfolio.exposures import Exposures, returns_on
from tickcone.portfolio.valuation import STALE_DAYS
from tickcone.prices.calendars import calendar_named

MOST_MODELLED = 12  # keeps the time the same for any portfolio; more would change little
# A factor's share of the summed risk, plus that of the exposure. The whole speaks for smaller ones.
LEAST_MODELLED = 0.02


@dataclass(frozen=True)
class Question:
    """Whose forecast is wanted, from which rows of the portfolio's days, and how far ahead."""

    forecaster: Forecaster
    market: Market
    origins: Indices
    horizons: tuple[int, ...]
    live: bool = False  # whether the origin is the newest day, and knows every report date


@dataclass(frozen=True)
class Part:
    """One factor's log return, shaped (origin, horizon, …)."""

    ordinary: Distribution
    jump_variance: Floats
    quiet_returns: Vector | None  # its past with the reports' jumps taken out, if it has reports


def modelled_parts(exposures: Exposures, returns: Matrix, question: Question) -> dict[int, Part]:
    """By the factor's row. One with too few bars, or stale ones, has none."""
    slope, _ = exposures.derivatives()
    risk = np.abs(slope) * returns[:, : question.origins[0] + 1][:, -250:].std(axis=1)
    size = risk / (risk.sum() or 1) + np.abs(slope) / np.abs(slope).sum()
    largest = np.argsort(-size, kind="stable")[:MOST_MODELLED]
    targets = target_days(exposures, question.origins, question.horizons)
    parts: dict[int, Part] = {}
    for row in largest[size[largest] >= LEAST_MODELLED].tolist():
        with suppress(BadInput):
            history = history_of(exposures.factors[row])
            if part := _part(history, exposures, targets, question):
                parts[row] = part
    return parts


def target_days(exposures: Exposures, origins: Indices, horizons: tuple[int, ...]) -> Days:
    """The day that each horizon ends on, shaped (origin, horizon)."""
    later = calendar_named(exposures.calendar_name).days_after(exposures.days[-1], max(horizons))
    days: Days = np.append(exposures.days, later)[origins[:, None] + np.array(horizons)]
    return days


def _part(history: History, exposures: Exposures, targets: Days, question: Question) -> Part | None:
    cutoffs = exposures.cutoffs[question.origins]
    history = history.before(cutoffs[-1] + 1)
    origins = np.searchsorted(history.bars.date, cutoffs, side="right") - 1
    if origins[0] < MIN_BARS - 1 or history.bars.date[origins[0]] < cutoffs[0] - STALE_DAYS:
        return None
    if question.live:
        history = history.live
    # Its own sessions up to each target: more for a coin, and fewer over its own holidays.
    start = np.maximum(history.bars.date[origins], cutoffs - STALE_DAYS)
    first, last = (np.searchsorted(history.trading_days, d, "right") for d in (start, targets))
    sessions = (last - first[:, None]).clip(min=1)
    horizons, columns = np.unique(sessions, return_inverse=True)
    ordinary, jumps = question.forecaster.ordinary_and_jumps(
        history, question.market, origins, horizons.tolist()
    )
    chosen = np.arange(len(origins))[:, None], columns.reshape(sessions.shape)
    on_targets = Distribution(
        ordinary.quantiles[chosen].astype(float), np.array(question.horizons, float)
    )
    if not jumps:
        return Part(on_targets, np.zeros(sessions.shape), None)
    quiet = returns_on(without_reports(history)[0].bars, exposures.cutoffs)
    return Part(on_targets, jumps[0][chosen], quiet.clip(-MAX_RETURN, MAX_RETURN))
