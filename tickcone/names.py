"""Words for a name that is not known, and was probably mistyped."""

from collections.abc import Collection
from difflib import get_close_matches


def nearest_name(name: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(name.lower().replace("-", "_"), known, 1, cutoff)), None)


def unknown_name(kind: str, name: str, known: Collection[str]) -> str:
    refusal = f"There is no {kind} {name[:40]!r} here."
    if nearest := nearest_name(name[:40], known):
        return f"{refusal} Did you mean {nearest}?"
    return f"{refusal} Use {', '.join(known)}." if known else f"{refusal} Leave it out."
