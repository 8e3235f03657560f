"""What the writers of prices owe to the portfolios that hold them."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import holdings
from tickcone.errors import Conflict
from tickcone.portfolio.splits import Anchor, declared_since
from tickcone.prices.bars import Action, Bars

_NAMED = 5


async def anchor_holdings(
    tx: AsyncConnection, symbol: str, bars: Bars, actions: Sequence[Action]
) -> None:
    """Ties quantities that were saved without current prices to the first ones that come."""
    loose = (holdings.c.ticker == symbol) & holdings.c.anchor.is_(None)
    for day in await tx.scalars(select(holdings.c.saved_on).where(loose).distinct()):
        anchor = Anchor.of(bars, declared_since(day, bars, actions))
        await tx.execute(
            update(holdings).where(loose, holdings.c.saved_on == day).values(anchor=list(anchor))
        )


async def refuse_if_held(tx: AsyncConnection, symbol: str) -> None:
    holders = select(holdings.c.portfolio).filter_by(ticker=symbol).order_by(holdings.c.portfolio)
    if names := list(await tx.scalars(holders.limit(_NAMED))):
        raise Conflict(
            f"{symbol} is held in the portfolio{'s' * (len(names) > 1)} {', '.join(names)}. "
            "Save the holdings without it first, or remove the portfolio."
        )
