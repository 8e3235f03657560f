"""The alert of `serve --demo`."""

from sqlalchemy import update

from app.db.tables import alerts
from app.schemas.alerts import AlertRequest
from app.services.alerts.editing import add_alert
from app.services.alerts.on_bars import check_alerts, level_columns
from app.services.context import Context
from app.services.series import load_series
from tickcone.news.levels import Level, Side


async def simulate_alert(ctx: Context, symbol: str) -> None:
    """As if it had been set a day earlier, at a round price that the last bar crossed."""
    series = await load_series(ctx, symbol)
    old, (before, last) = series.bars[:-1], series.bars.close[-2:].tolist()
    side: Side = "below" if last < before else "above"
    rounded = (round((before + last) / 2, digits) for digits in range(7))
    price = next((one for one in rounded if min(before, last) < one < max(before, last)), last)
    request = {"ticker": symbol, side: price, "note": "A simulated alert."}
    then = level_columns(Level.set(side, price, old.date[-1].item(), before))
    async with ctx.db.write() as tx:
        alert_id = await add_alert(ctx, tx, AlertRequest.model_validate(request))
        await tx.execute(update(alerts).filter_by(id=alert_id).values(then))
        await check_alerts(tx, symbol, old, series.actions)
