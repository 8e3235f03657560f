"""Alerts on a portfolio's value at risk, which takes too long to work out while bars are stored."""

from sqlalchemy import func, select, update

from app.db.database import AnyRow
from app.db.tables import alerts, jobs, models, portfolios, tickers
from app.services.alerts.firing import Firing, fire
from app.services.context import Context, wall_clock
from app.services.portfolios.loading import load_portfolio
from app.services.portfolios.risk import losses_of
from tickcone.errors import BadInput, NotFound
from tickcone.news.holdings import is_over_limit, risk_text
from tickcone.news.wording import quoted

# Each alert notes what it was last checked on, so a check that a crash cut short is made again.
_WITH_BASIS = select(
    alerts,
    portfolios.c.saved_at,
    select(func.max(tickers.c.version)).scalar_subquery().label("prices"),
    select(func.max(models.c.id)).scalar_subquery().label("model"),
).join_from(alerts, portfolios, portfolios.c.name == alerts.c.portfolio)
_DOWNLOADING = select(jobs.c.id).where(
    jobs.c.state == "running", jobs.c.kind.in_(("add", "nightly", "catch_up"))
)


async def check_risk_alerts(ctx: Context) -> None:
    due = [row for row in await ctx.db.rows(_WITH_BASIS) if row.checked_on != _basis(row)]
    # Half of tonight's prices would give a risk that the portfolio never had.
    if due and not await ctx.db.row(_DOWNLOADING.where(jobs.c.due_at > wall_clock()).limit(1)):
        for alert in due:
            await _check(ctx, alert)


async def _check(ctx: Context, alert: AnyRow) -> None:
    try:
        valuation = (await load_portfolio(ctx, alert.portfolio)).valuation
        loss = (await losses_of(ctx, valuation, alert.days)).var95
    except (BadInput, NotFound):  # It has no prices yet, or was removed meanwhile.
        loss = None
    async with ctx.db.write() as tx:
        now = (await tx.execute(_WITH_BASIS.where(alerts.c.id == alert.id))).first()
        if not now or _basis(now) != _basis(alert) or now.checked_on == _basis(now):
            return
        is_over = not now.armed if loss is None else is_over_limit(loss, now.asked, not now.armed)
        checked = update(alerts).filter_by(id=alert.id)
        await tx.execute(checked.values(checked_on=_basis(now), armed=not is_over))
        if loss and is_over and now.armed and (day := valuation.as_of):
            text = (
                f"The value at risk of {now.portfolio} is above "
                f"{quoted(now.asked, valuation.currency, 15)}. "
                f"{risk_text(loss, now.days, valuation.currency)}"
            )
            await fire(tx, [Firing(now, day, text)], day)


def _basis(row: AnyRow) -> str:
    return f"{row.saved_at.timestamp()} {row.prices} {row.model}"
