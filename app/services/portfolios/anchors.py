"""What the writers of prices owe to the portfolios that hold them."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import holdings, tickers
from app.schemas.tickers import FROM_FILE
from tickcone.errors import Conflict
from tickcone.portfolio.splits import Anchor, declared_since
from tickcone.prices.bars import Action, Bars

_NAMED = 5


async def anchor_holdings(
    tx: AsyncConnection, symbol: str, bars: Bars, actions: Sequence[Action]
) -> None:
    """Ties quantities that were saved without current prices to those that come."""
    held = select(*holdings.c["portfolio", "saved_on", "anchor"]).filter_by(ticker=symbol)
    for name, day, stored in (await tx.execute(held)).all():
        if stored:
            anchor = Anchor(*stored).caught_up(bars, actions, day)
        else:
            source = await tx.scalar(select(tickers.c.source).filter_by(ticker=symbol))
            anchor = Anchor.of(bars, declared_since(day, bars, actions))
            anchor = anchor.for_count_on(day, is_from_provider=source != FROM_FILE)
        if list(anchor) != stored:
            row = update(holdings).filter_by(portfolio=name, ticker=symbol)
            await tx.execute(row.values(anchor=list(anchor)))


async def refuse_if_held(tx: AsyncConnection, symbol: str) -> None:
    holders = select(holdings.c.portfolio).filter_by(ticker=symbol).order_by(holdings.c.portfolio)
    if names := list(await tx.scalars(holders.limit(_NAMED))):
        raise Conflict(
            f"{symbol} is held in the portfolio{'s' * (len(names) > 1)} {', '.join(names)}. "
            "Save the holdings without it first, or remove the portfolio."
        )
