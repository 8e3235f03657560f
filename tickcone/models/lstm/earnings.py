"""When the next report is due, guessed from the heavy, wild days of earlier quarters."""

import numpy as np

from tickcone.arrays import Days, Floats, Indices
from tickcone.models.returns import ewma

QUARTER = 91  # days: whole weeks, as companies keep to a weekday
# By quarters ago. The same quarter of an earlier year is the best guide.
WEIGHTS = np.outer([1, 0.7, 0.5], [1, 1, 1, 2]).ravel() / 3.5
# Calendar days after the origin; the last window tells whether a report was due just before it.
WINDOWS = ((0, 1), (0, 7), (0, 14), (0, 28), (-14, 0))


def earnings_inputs(dates: Days, volume_surprise: Floats, own_news: Floats) -> dict[str, Floats]:
    """Recent events, their echoes in each of WINDOWS, and how well echoes have foretold them."""
    # Capping the gaps keeps the calendar in proportion to the number of bars.
    day = np.diff(dates, prepend=dates[:1]).astype(np.intp).clip(max=14).cumsum() + QUARTER
    event = np.tanh(np.maximum(volume_surprise - 0.2, 0) * own_news / 3)
    event -= ewma(event, 120)
    events, volumes = _echoes(day, event), _echoes(day, volume_surprise)

    def within(echoes: Floats, start: int, end: int) -> Floats:
        total: Floats = (echoes[end:][day] - echoes[day + start]).astype(np.float32)
        return total / float(np.sqrt(end - start))

    regularity = ewma(event * within(events, -4, 3), 500) / (ewma(event**2, 500) + 1e-6)
    return {
        "event": 3 * event,
        "recent_events": 10 * ewma(event, 10),
        "event_regularity": 4 * regularity,
        **{f"event_echo_{window}": 4 * within(events, *window) for window in WINDOWS},
        **{f"volume_echo_{window}": 1.5 * within(volumes, *window) for window in WINDOWS},
    }


def _echoes(day: Indices, values: Floats) -> Floats:
    """By calendar day, the running total of the values repeated whole quarters later.

    The first repeat is further off than any window reaches, so a window holds only the past.
    """
    calendar = np.zeros(day[-1] + QUARTER, np.float32)
    calendar[day] = values
    echoes = np.zeros_like(calendar)
    for quarters, weight in enumerate(WEIGHTS.tolist(), 1):
        echoes[quarters * QUARTER :] += weight * calendar[: -quarters * QUARTER]
    return echoes.cumsum(dtype=float)
