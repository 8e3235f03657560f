"""Setting, listing and removing alerts."""

from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import alerts, portfolios, tickers
from app.schemas.alerts import Alert, AlertQuery, AlertRequest, Alerts
from app.services.alerts.on_bars import level_columns
from app.services.alerts.on_calendar import check_report_alerts
from app.services.context import Context
from app.services.missing import not_stored
from app.services.portfolios.loading import unknown_portfolio
from app.services.prices.store import settle
from app.services.series import report_in_cell, ticker_rows, unknown_ticker
from tickcone import limits
from tickcone.errors import NotFound, TooLarge
from tickcone.news.levels import Level, level_text
from tickcone.news.wording import counted, quoted
from tickcone.prices.currencies import subunits_of

_WITH_QUOTES = (
    select(alerts, *tickers.c["currency", "last_close", "next_report"])
    .outerjoin_from(alerts, tickers, tickers.c.ticker == alerts.c.ticker)
    .add_columns(portfolios.c.currency.label("base"))
    .outerjoin(portfolios, portfolios.c.name == alerts.c.portfolio)
    .order_by(alerts.c.id)
)


async def set_alert(ctx: Context, request: AlertRequest) -> Alert:
    """The same request gives the same alert, so that sending it again doubles no message."""
    async with ctx.db.write() as tx:
        alert_id = await add_alert(ctx, tx, request)
    if request.kind == "report_within":
        await check_report_alerts(ctx, request.ticker)
    return await one_alert(ctx, alert_id)


async def add_alert(ctx: Context, tx: AsyncConnection, request: AlertRequest) -> int:
    subject = {"ticker": request.ticker, "portfolio": request.portfolio}
    wanted = subject | {"kind": request.kind, "asked": getattr(request, request.kind)}
    wanted |= {"days": request.days, "note": request.note or None}
    state = await _first_state(tx, request)
    same = select(alerts.c.id).filter_by(**wanted, price=state.get("price"))
    if alert_id := await tx.scalar(same):
        return int(alert_id)
    count = select(func.count()).select_from(alerts)
    if (await tx.execute(count)).scalar_one() >= limits.ALERTS or (
        await tx.execute(count.filter_by(**subject))
    ).scalar_one() >= limits.ALERTS_EACH:
        raise TooLarge(
            f"There can be {limits.ALERTS:,} alerts, and {limits.ALERTS_EACH:,} on one ticker or "
            "portfolio. Remove some."
        )
    row = wanted | {"armed": True, "created_at": ctx.now()} | state
    return (await tx.execute(insert(alerts), row)).lastrowid


async def _first_state(tx: AsyncConnection, request: AlertRequest) -> dict[str, Any]:
    if not request.ticker:
        if not await tx.scalar(select(portfolios.c.name).filter_by(name=request.portfolio)):
            raise unknown_portfolio(request.portfolio or "")
        return {}
    await settle(tx, request.ticker)  # or bars that are stored already would pass for new ones
    quote = select(tickers.c.last_date, tickers.c.last_close).filter_by(ticker=request.ticker)
    if not (last := (await tx.execute(quote)).first()):
        raise unknown_ticker(request.ticker)
    if (kind := request.kind) == "below" or kind == "above":
        return level_columns(Level.set(kind, getattr(request, kind), *last))
    return {"told_through": last.last_date} if kind == "band" else {}


async def list_alerts(ctx: Context, request: AlertQuery) -> Alerts:
    which: list[ColumnElement[bool]] = []
    if request.tickers:
        await ticker_rows(ctx, request.tickers)
        which.append(alerts.c.ticker.in_(request.tickers))
    if request.portfolio:
        which.append(alerts.c.portfolio == request.portfolio)
    addresses = ctx.settings.notify.get_secret_value().split() if ctx.settings.notify else []
    return Alerts(alerts=await _alerts(ctx, *which), destinations=len(set(addresses)))


async def one_alert(ctx: Context, alert_id: int) -> Alert:
    if not (found := await _alerts(ctx, alerts.c.id == alert_id)):
        raise _unknown_alert(alert_id)
    return found[0]


async def remove_alert(ctx: Context, alert_id: int) -> None:
    async with ctx.db.write() as tx:
        if not (await tx.execute(delete(alerts).filter_by(id=alert_id))).rowcount:
            raise _unknown_alert(alert_id)


def _unknown_alert(alert_id: int) -> NotFound:
    return not_stored(f"There is no alert {alert_id}.", "GET /alerts")


async def _alerts(ctx: Context, *which: ColumnElement[bool]) -> list[Alert]:
    def shown(row: AnyRow) -> Alert:
        number = {row.kind: row.asked if row.price is None else row.price}
        return Alert(**row._asdict(), **number, description=_description(row), status=_status(row))

    return list(map(shown, await ctx.db.rows(_WITH_QUOTES.where(*which))))


def _description(row: AnyRow) -> str:
    match row.kind:
        case "band":
            return f"{row.ticker} moves outside the day's {row.asked:g}% range"
        case "report_within":
            return f"{row.ticker} reports within {counted(int(row.asked), 'day')}"
        case "var_above":
            limit = quoted(row.asked, row.base, 15)
            return f"The {row.days}-day value at risk of {row.portfolio} is above {limit}"
    return f"{row.ticker} closes {row.kind} {level_text(row.price, row.asked, row.currency)}"


def _status(row: AnyRow) -> str:
    if row.price is not None:
        last = f"The last close was {quoted(row.last_close, row.currency)}"
        parts = subunits_of(row.currency)
        if parts > 1 and 0 < row.price < row.last_close / 10:
            last += f", in 1/{parts} of its currency, as the level is"
        if row.armed:
            return f"{last}."
        return f"{last}, {row.kind} the level. It re-arms when a close is no longer {row.kind} it."
    if row.kind == "report_within":
        if not row.armed:
            return "It has fired for the coming report, and re-arms after that."
        report = report_in_cell(row.next_report)
        return (
            f"The next report is on {report.date}."
            if report
            else "No report date is known, so it can't fire yet."
        )
    if row.armed:
        return "It is checked at each new close."
    return "The risk is over the limit. It re-arms when that ends."
