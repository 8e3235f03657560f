"""What Yahoo gives, and how it fails."""

from dataclasses import dataclass

from tickcone.errors import ProviderError
from tickcone.prices.bars import Action, Bars


@dataclass(frozen=True)
class Download:
    """Finished bars only."""

    bars: Bars
    actions: list[Action]
    name: str | None
    currency: str
    calendar: str
    notes: list[str]


class RateLimited(ProviderError):
    """Yahoo asked us to slow down."""


class Outage(ProviderError):
    """Yahoo gave no answer, or not a proper one."""
