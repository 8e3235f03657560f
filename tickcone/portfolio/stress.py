"""Today's holdings, bought at the start of a bad stretch of the past and held to its end."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.filling import filled

# From a high of American shares to the low that followed.
EPISODES = {
    "Dot-com bust": ("2000-03-24", "2002-10-09"),
    "Autumn 2008": ("2008-09-19", "2008-11-20"),
    "Summer 2011": ("2011-07-22", "2011-10-03"),
    "Late 2018": ("2018-09-20", "2018-12-24"),
    "March 2020": ("2020-02-19", "2020-03-23"),
    "Rate rises of 2022": ("2022-01-03", "2022-10-12"),
    "Tariffs of 2025": ("2025-02-19", "2025-04-08"),
}
WORST_STRETCHES = 3
LEAST_COVERED = 0.5  # of the gross value; with less, a replay would be mostly a guess


@dataclass(frozen=True)
class Replay:
    name: str
    start: date
    end: date
    gain: float  # in money
    gains: dict[str, float]  # by position
    covered: float  # the share of the gross value that had prices throughout
    estimated: list[str]  # the others, which move as they have lately moved with the rest


def replays(exposures: Exposures, days: int) -> list[Replay]:
    """The worst stretches of so many days that don't overlap, then the episodes in the history."""
    if not exposures.gross:
        return []
    paths = filled(exposures, len(exposures.days) - 1, with_noise=False).cumsum(axis=1)
    unpriced = (~exposures.priced()).cumsum(axis=1, dtype=np.int32)
    names = [position.name for position in exposures.positions]

    def replay(name: str, start: int, end: int) -> Replay:
        gains = list(map(float, exposures.gains(paths[:, end] - paths[:, start])))
        priced = unpriced[:, end] == unpriced[:, start]
        return Replay(
            name,
            exposures.days[start].item(),
            exposures.days[end].item(),
            sum(gains),
            dict(zip(names, gains, strict=True)),
            float(exposures.share_of_gross(priced)),
            [name for name, real in zip(names, priced, strict=True) if not real],
        )

    found: list[Replay] = []
    covered = exposures.share_of_gross(unpriced[:, days:] == unpriced[:, :-days])
    gains = exposures.total_gain(paths[:, days:] - paths[:, :-days])
    gains[covered < LEAST_COVERED] = 0
    while len(found) < WORST_STRETCHES and gains.min(initial=0) < 0:
        start = int(gains.argmin())
        rank = ("Worst", "Second worst", "Third worst")[len(found)]
        found.append(replay(f"{rank} {f'{days} days' if days > 1 else 'day'}", start, start + days))
        gains[max(start - days + 1, 0) : start + days] = 0
    for name, period in EPISODES.items():
        first, last = bounds = np.array(period, "datetime64[D]")
        if exposures.days[0] <= first and last <= exposures.days[-1]:
            found.append(replay(name, *np.searchsorted(exposures.days, bounds, "right") - 1))
    return [one for one in found if one.covered >= LEAST_COVERED]
