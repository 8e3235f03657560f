"""Which quarters rose or fell."""

import asyncio

from app.schemas.common import PeriodQuery
from app.schemas.trends import Quarter, TrendReport
from app.services.context import Context
from app.services.series import load_series
from tickcone.stats.quarters import quarters_of


async def trends(ctx: Context, symbol: str, request: PeriodQuery) -> TrendReport:
    series = await load_series(ctx, symbol)
    quarters = await asyncio.to_thread(quarters_of, series, request.start, request.end)
    return TrendReport(
        ticker=symbol, currency=series.currency, quarters=[Quarter(**one) for one in quarters]
    )
