"""Tells a provider that is out from a symbol that fails, and stops asking it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from app.providers.interface import Outage, PriceProvider, Refused, Trouble
from app.providers.web import MAX_CONSECUTIVE_FAILURES
from app.schemas.outages import ProviderOutage
from app.schemas.tickers import RefreshOutcome
from tickcone.errors import BadInput, TickconeError, Unavailable


@dataclass
class Standing:
    """How one provider has fared with a list of symbols."""

    provider: PriceProvider
    out_since: datetime | None = None  # if it was out before this list
    on_probation: bool = False  # Then one failure is enough, until it answers.
    has_answered: bool = False
    # Since its last answer. The fault is these symbols' own only if it turns out not to be out.
    suspects: list[tuple[RefreshOutcome, Trouble]] = field(default_factory=list)
    unasked: list[RefreshOutcome] = field(default_factory=list)
    blamed: list[RefreshOutcome] = field(default_factory=list)

    async def ask(
        self, symbol: str, fetch: Callable[[bool], Awaitable[RefreshOutcome]]
    ) -> RefreshOutcome:
        """`fetch` is told whether to retry. A symbol's failure is its outcome."""
        outcome = RefreshOutcome(ticker=symbol, state="skipped")
        if self._has_given_up():
            self.unasked.append(outcome)
            return outcome
        try:
            outcome = await fetch(not (self.suspects or self.on_probation))
        except Trouble as trouble:
            self.suspects.append((outcome, trouble))
            return outcome
        except Unavailable:
            raise
        except TickconeError as error:
            outcome = RefreshOutcome(ticker=symbol, state="failed", error=str(error))
            was_asked = not isinstance(error, BadInput)
        else:
            was_asked = outcome.state != "skipped"
        if was_asked:
            self.has_answered, self.on_probation = True, False
            self._blame_suspects()
        return outcome

    def verdict(self, now: datetime, *, asked_for_all: bool) -> ProviderOutage | None:
        """Once the list has ended. `asked_for_all` says that it had all the provider's tickers."""
        if not self.suspects:
            return None
        trouble = self.suspects[-1][1]
        is_silent = not self.has_answered and (asked_for_all or self.out_since)
        if not (self.unasked or is_silent) and isinstance(trouble, Outage):
            self._blame_suspects()
            return None
        return ProviderOutage(
            provider=self.provider.name,
            title=self.provider.title,
            since=self.out_since or now.astimezone(UTC),
            error=str(trouble),
            waiting=len(self.postponed()),
            next_try=None,
        )

    def postponed(self) -> list[RefreshOutcome]:
        return [outcome for outcome, _ in self.suspects] + self.unasked

    def _has_given_up(self) -> bool:
        enough = 1 if self.on_probation else MAX_CONSECUTIVE_FAILURES
        is_refused = any(isinstance(trouble, Refused) for _, trouble in self.suspects)
        return is_refused or len(self.suspects) >= enough

    def _blame_suspects(self) -> None:
        for outcome, trouble in self.suspects:
            outcome.state, outcome.error = "failed", str(trouble)
            self.blamed.append(outcome)
        self.suspects.clear()
