"""Which messages wait for whom, and for how long they are kept."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Select, delete, exists, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import deliveries, destinations, messages
from app.schemas.messages import MessageKind
from app.services.context import Context, wall_clock

NO_DESTINATION = "There is no destination. Set TICKCONE_NOTIFY, as docs/alerts.md shows."
_TRIED_FOR = timedelta(days=7)
_KEPT_FOR = timedelta(days=30)


async def post(tx: AsyncConnection, kind: MessageKind, title: str, body: str) -> None:
    await post_all(tx, kind, None, [(title, body)])


async def post_all(
    tx: AsyncConnection, kind: MessageKind, ticker: str | None, texts: Sequence[tuple[str, str]]
) -> None:
    """They name no destination, so the process that writes them needs to know of none."""
    shared = {"kind": kind, "ticker": ticker, "created_at": wall_clock()}
    await tx.execute(insert(messages), [{"title": t, "body": b, **shared} for t, b in texts])


def waiting_for(destination: AnyRow) -> Select[Any]:
    """Oldest first. A new destination is spared what another had received before it came."""
    other = deliveries.alias()
    is_settled = exists().where(
        other.c.message_id == messages.c.id,
        other.c.sent_at.is_not(None),
        (other.c.destination == destination.digest) | (other.c.sent_at < destination.joined_at),
    )
    own = (deliveries.c.message_id == messages.c.id) & (
        deliveries.c.destination == destination.digest
    )
    return (
        select(messages, deliveries.c.due_at)
        .outerjoin_from(messages, deliveries, own)
        .where(messages.c.id > destination.done_through, ~is_settled)
        .where(messages.c.created_at > wall_clock() - _TRIED_FOR)
        .order_by(messages.c.id)
    )


async def enrol(ctx: Context, digests: Sequence[str]) -> None:
    """All at once, so that none of them takes another's deliveries for earlier ones."""
    known = select(destinations.c.digest)
    if set(digests) - {row.digest for row in await ctx.db.rows(known)}:
        async with ctx.db.write() as tx:
            now = wall_clock()
            for digest in set(digests) - set(await tx.scalars(known)):
                row = {"digest": digest, "joined_at": now, "due_at": now}
                await tx.execute(insert(destinations), row | {"done_through": 0, "failures": 0})


async def prune_messages(ctx: Context) -> None:
    """The newest stays, so that a copy of the database goes on counting from its id."""
    ends = select(func.min(messages.c.id), func.max(messages.c.id))
    old = select(func.max(messages.c.id)).where(messages.c.created_at < wall_clock() - _KEPT_FOR)
    ((oldest, newest),), ((last_old,),) = await ctx.db.rows(ends), await ctx.db.rows(old)

    async def drop_below(tx: AsyncConnection, end: int) -> None:
        await tx.execute(delete(deliveries).where(deliveries.c.message_id < end))
        await tx.execute(delete(messages).where(messages.c.id < end))

    if last_old:
        await ctx.db.write_each(range(min(last_old + 1, newest), oldest, -2000)[::-1], drop_below)
