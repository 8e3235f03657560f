"""Finding a symbol by name, at a pace that leaves the provider to the downloads."""

import asyncio
from datetime import datetime, timedelta

from app.providers.interface import Match, RateLimited
from app.providers.table import DEFAULT_PROVIDER
from app.schemas.sources import SearchMatch, SearchMatches, SearchQuery
from app.services.callers import standing_aside, stop_if_caller_left
from app.services.context import Context
from tickcone.errors import ProviderError, Unavailable

WAIT_SECONDS = 10
_MATCHES_KEPT = timedelta(minutes=10)
_REST_AFTER_429, _REST_AFTER_FAILURE = timedelta(minutes=1), timedelta(seconds=5)


async def search(ctx: Context, request: SearchQuery) -> SearchMatches:
    text = " ".join(request.q.lower().split())
    if (found := _recalled(ctx, text)) is None:
        async with standing_aside():
            found = await _in_line(ctx, text)
    return SearchMatches(matches=[SearchMatch(**match._asdict()) for match in found])


async def _in_line(ctx: Context, text: str) -> list[Match]:
    """One at a time, so that searches get at most every other request of a provider's."""
    try:
        await asyncio.wait_for(ctx.search_line.acquire(), WAIT_SECONDS)
    except TimeoutError:
        raise Unavailable(
            "Earlier searches are still waiting for the provider. Try again."
        ) from None
    try:
        stop_if_caller_left()  # Someone who types leaves a search behind at each pause.
        found = _recalled(ctx, text)
        return await _ask(ctx, text) if found is None else found
    finally:
        ctx.search_line.release()


async def _ask(ctx: Context, text: str) -> list[Match]:
    until, failure = ctx.recall("search failure") or (ctx.now(), "")
    if ctx.now() < until:
        raise ProviderError(failure)
    try:
        found = await ctx.providers[DEFAULT_PROVIDER].search(text)
    except ProviderError as error:
        rest = _REST_AFTER_429 if isinstance(error, RateLimited) else _REST_AFTER_FAILURE
        ctx.remember("search failure", (ctx.now() + rest, str(error)), 1000)
        raise
    ctx.remember(("search", text), (ctx.now() + _MATCHES_KEPT, found), 1000 * (1 + len(found)))
    return found


def _recalled(ctx: Context, text: str) -> list[Match] | None:
    kept: tuple[datetime, list[Match]] | None = ctx.recall(("search", text))
    return kept[1] if kept and ctx.now() < kept[0] else None
