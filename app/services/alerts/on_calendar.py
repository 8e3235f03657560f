"""Alerts on reports, which come due as the days pass."""

from contextlib import suppress
from datetime import date, timedelta

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import alerts, tickers
from app.services.alerts.firing import Firing, fire
from app.services.context import Context
from app.services.reports.store import stored_reports
from app.services.series import report_in_cell
from tickcone.errors import NotFound
from tickcone.news.events import coming_report
from tickcone.prices.reports import SAME_REPORT, Report, with_expected

_WITH_NEXT_REPORT = (
    select(alerts, tickers.c.next_report)
    .join_from(alerts, tickers, tickers.c.ticker == alerts.c.ticker)
    .where(alerts.c.kind == "report_within")
)


def today(ctx: Context) -> date:
    return ctx.now().astimezone(ctx.settings.timezone).date()


async def check_report_alerts(ctx: Context, symbol: str | None = None) -> None:
    day, changes = today(ctx), []
    query = _WITH_NEXT_REPORT.where(alerts.c.ticker == symbol) if symbol else _WITH_NEXT_REPORT
    for alert in await ctx.db.rows(query):
        report = await _report_due(ctx, alert, day)
        if _is_untold(alert, report) or alert.armed != (report is None):
            changes.append((alert.id, report))

    async def change(tx: AsyncConnection, found: tuple[int, Report | None]) -> None:
        alert_id, report = found
        # Read again in this turn, since another worker may have been first.
        if not (alert := (await tx.execute(select(alerts).filter_by(id=alert_id))).first()):
            return
        state = update(alerts).filter_by(id=alert_id).values(armed=report is None)
        if report and _is_untold(alert, report):
            state = state.values(told_through=report.date)
            text = coming_report(alert.ticker, report, day).text
            await fire(tx, [Firing(alert, day, text)], day)
        await tx.execute(state)

    await ctx.db.write_each(changes, change)


async def _report_due(ctx: Context, alert: AnyRow, day: date) -> Report | None:
    report = report_in_cell(alert.next_report)
    if report and report.date < day:  # The ticker's prices are behind.
        report = None
        with suppress(NotFound):  # It was removed meanwhile.
            reports = with_expected(await stored_reports(ctx, alert.ticker), day - timedelta(1))
            report = next((one for one in reports if one.date >= day), None)
    return report if report and (report.date - day).days <= alert.asked else None


def _is_untold(alert: AnyRow, report: Report | None) -> bool:
    """An estimate that is confirmed or moves a little is still the same report."""
    told = alert.told_through
    return report is not None and (not told or abs((report.date - told).days) > SAME_REPORT)
