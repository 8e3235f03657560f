"""The one error family. Each message names the cause and the remedy, in words for a user."""


class TickconeError(Exception):
    """A failure that the product foresaw. Each front end translates it in one place."""


class BadInput(TickconeError):
    """The request can't be carried out as given, or there is too little data for it."""


class NotFound(TickconeError):
    """No such ticker, job, model or backtest."""


class Conflict(TickconeError):
    """The request contradicts stored data."""


class TooLarge(TickconeError):
    """The input is past a stated limit."""


class Forbidden(TickconeError):
    """The caller may not do this."""


class Unavailable(TickconeError):
    """Something that we depend on is away or full; the same request may work later."""


class ProviderError(TickconeError):
    """A data provider gave no usable answer."""


class TickconeWarning(UserWarning):
    """The library left out or mended part of its input, and went on with the rest."""
