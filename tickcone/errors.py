"""The one error family. Each message names the cause and the remedy, in words for a user."""

from tickcone.advice import Advice


class TickconeError(Exception):
    """A failure that the product foresaw. Each front end translates it in one place.

    Raise it with `Advice` for a code of its own or remedies. `str(error)` is always `Advice`.
    """

    code = "failed"

    def __str__(self) -> Advice:
        given = self.args[0] if self.args else ""
        return given if isinstance(given, Advice) else Advice(self.code, super().__str__())


class BadInput(TickconeError):
    """The request can't be carried out as given, or there is too little data for it."""

    code = "bad_input"


class NotFound(TickconeError):
    """No such ticker, job, model or backtest."""

    code = "not_found"


class Conflict(TickconeError):
    """The request contradicts stored data."""

    code = "conflict"


class TooLarge(TickconeError):
    """The input is past a stated limit."""

    code = "too_large"


class Forbidden(TickconeError):
    """The caller may not do this."""

    code = "forbidden"


class Unavailable(TickconeError):
    """Something that we depend on is away or full; the same request may work later."""

    code = "unavailable"


class ProviderError(TickconeError):
    """A data provider gave no usable answer."""

    code = "provider_error"


class TickconeWarning(UserWarning):
    """The library left out or mended part of its input, and went on with the rest."""
