"""Outside figures in the database, by the day from which each counts."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import delete, insert, select

from app.db.tables import observations, tickers
from app.services.context import Context
from app.services.jobs.attempt import Attempt

ECONOMY = ""  # in place of a ticker in `observations`


async def stored_figures(ctx: Context, owner: str, name: str) -> dict[date, float]:
    query = select(observations).filter_by(ticker=owner, series=name)
    return {row.known_on: row.value for row in await ctx.db.rows(query)}


async def store_figures(
    ctx: Context, attempt: Attempt, owner: str, name: str, values: Mapping[date, float]
) -> None:
    """Replaces a company's whole series, since a split changes its past; adds to the economy's."""
    key, stored = {"ticker": owner, "series": name}, await stored_figures(ctx, owner, name)
    outdated = delete(observations).filter_by(**key)
    if owner == ECONOMY:
        values = {day: value for day, value in values.items() if stored.get(day) != value}
        outdated = outdated.where(observations.c.known_on.in_(values))
    if not values or values == stored:
        return
    async with ctx.db.write() as tx:
        await attempt.confirm(tx)
        if owner == ECONOMY or await tx.scalar(select(tickers.c.ticker).filter_by(ticker=owner)):
            await tx.execute(outdated)
            rows = [key | {"known_on": day, "value": value} for day, value in values.items()]
            await tx.execute(insert(observations), rows)
