"""The refusal of an id or a name that is not stored."""

from tickcone.advice import Advice, Remedy
from tickcone.errors import NotFound


def not_stored(cause: str, listing: str) -> NotFound:
    """`listing` is the call that shows what there is."""
    return NotFound(Advice(NotFound.code, cause, Remedy("list them", call=listing)))
