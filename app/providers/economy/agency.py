"""What the agencies have in common: when a figure counts, and which years are worth asking for."""

import csv
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import ClassVar

import httpx

from app.providers.web import PacedClient
from app.settings import PREFIX, Settings
from tickcone import __version__
from tickcone.errors import ProviderError

Figures = dict[date, float]
FIRST_YEAR = 1990  # The Treasury's files begin there.
_LARGEST_PERCENT = 50


class Agency(ABC):
    """Gives percentages, each from one reply, so stored ones join new ones whatever their base."""

    title: ClassVar[str]
    factor: ClassVar[str]
    setting: ClassVar[str]  # that of its mirror
    home: ClassVar[str]
    # From a period's first day until the next period's, at most; until its figure is usually out;
    # and until it is safely out, from when it counts. Stored figures are keyed by the last.
    step: ClassVar[timedelta]
    out_after: ClassVar[timedelta]
    counts_after: ClassVar[timedelta]
    rest: ClassVar[timedelta] = timedelta(hours=12)  # before a late figure is asked for again
    seconds: ClassVar[float | None] = None  # for one request, if it needs more than others

    def __init__(self, client: httpx.AsyncClient, settings: Settings, today: date) -> None:
        self.client = PacedClient(self.title, client, 0.25, f"tickcone/{__version__}", self.seconds)
        self.today = today
        self.url = (getattr(settings, self.setting) or self.home).rstrip("/")
        self.why_not_asked = self.why_barred(settings)

    @classmethod
    def why_barred(cls, settings: Settings) -> str | None:
        """Whoever had FRED mirrored may have meant to keep the service off the internet."""
        if not settings.fred_url or getattr(settings, cls.setting):
            return None
        return (
            f"{PREFIX}FRED_URL is set, so {cls.title} is not asked. FRED is no longer used: unset "
            f"it to allow {cls.home}, or set {PREFIX}{cls.setting.upper()} to a mirror."
        )

    @abstractmethod
    def by_period(self, years: Sequence[int]) -> AsyncIterator[Figures]:
        """Each reply's figures by their periods' first days. `years` are newest first."""

    async def figures(self, years: Iterable[int]) -> AsyncIterator[Figures]:
        """Those of at least these years, a reply at a time, by the day from which each counts."""
        if self.why_not_asked:
            raise ProviderError(self.why_not_asked)
        try:
            async for figures in self.by_period(sorted(years, reverse=True)):
                if not figures or not all(abs(one) < _LARGEST_PERCENT for one in figures.values()):
                    raise ValueError("not percentages")
                yield {day + self.counts_after: value for day, value in figures.items()}
        except (ValueError, LookupError, TypeError, OverflowError, csv.Error) as error:
            raise self.client.failure("sent no readable figures") from error

    def newest_year(self) -> int:
        return (self.today - self.out_after).year

    def missing_years(self, stored: Iterable[date], first_year: int) -> set[int]:
        """Those that lack a figure which should be out. `stored` are days from which one counts."""
        periods = sorted(day - self.counts_after for day in stored)
        last = {day.year: day for day in periods}
        due = self.today - self.out_after
        missing = {
            year
            for year in range(max(first_year, FIRST_YEAR), due.year + 1)
            if year not in last or last[year] + self.step <= min(due, date(year, 12, 31))
        }
        # The last days of a year come with the next one's first.
        if periods and periods[-1].year + 1 in missing:
            missing.add(periods[-1].year)
        return missing


def year_on_year(levels: Mapping[date, float]) -> Figures:
    """By date and not by row, because a month can be missing."""
    return {
        day: 100 * (level / earlier - 1)
        for day, level in levels.items()
        if (earlier := levels.get(day.replace(year=day.year - 1)))
    }
