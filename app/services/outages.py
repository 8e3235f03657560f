"""The providers that are out. An outage is stored once, and not on each of its tickers."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import awaited, outages
from app.schemas.outages import ProviderOutage
from app.services.context import Context

_IS_WAITED_FOR = outages.c.provider.in_(select(awaited.c.provider))


async def current_outages(ctx: Context) -> list[ProviderOutage]:
    rows = await ctx.db.rows(select(outages).where(_IS_WAITED_FOR).order_by(outages.c.provider))
    return [
        ProviderOutage(**row._asdict(), title=ctx.providers[row.provider].title)
        for row in rows
        if row.provider in ctx.providers
    ]


async def record_outages(
    tx: AsyncConnection, found: Sequence[ProviderOutage], working: Collection[str]
) -> None:
    """Call it once `awaited` is up to date. An outage lasts while a ticker waits for it."""
    for outage in found:
        key = {"provider": outage.provider}
        waiting = (await tx.scalars(select(awaited.c.ticker).filter_by(**key))).all()
        if not (outage.next_try and waiting):
            continue
        # Tickers that were due earlier would ask it more than once an hour.
        sooner = update(awaited).filter_by(**key).where(awaited.c.due_at < outage.next_try)
        await tx.execute(sooner.values(due_at=outage.next_try))
        outage.waiting = len(waiting)
        await tx.execute(delete(outages).filter_by(**key))
        await tx.execute(insert(outages), outage.model_dump(exclude={"title", "text"}))
    await tx.execute(delete(outages).where(outages.c.provider.in_(working) | ~_IS_WAITED_FOR))
