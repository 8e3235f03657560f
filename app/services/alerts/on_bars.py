"""The alerts that are checked in the transaction that stores a ticker's bars."""

import asyncio
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import alerts, published
from app.services.alerts.firing import BY_ID, Firing, fire
from app.services.series import read_for_update
from tickcone.news.levels import MOST_CROSSINGS, Level, Revision
from tickcone.news.ranges import JUDGED_BARS, moves_outside
from tickcone.prices.bars import Action, Bars

_Changes = list[dict[str, Any]]


async def check_alerts(
    tx: AsyncConnection, symbol: str, old: Bars, old_actions: Sequence[Action]
) -> None:
    """Call it once the new series is written."""
    query = select(alerts).where(alerts.c.ticker == symbol, alerts.c.kind != "report_within")
    if not len(old) or not (rows := (await tx.execute(query.order_by(alerts.c.id))).all()):
        return
    series = await read_for_update(tx, symbol)
    assert series
    revision = Revision(old, old_actions, series)
    levels = [row for row in rows if row.kind != "band"]
    changes, firings = await asyncio.to_thread(_levels, revision, levels, series.currency)
    if changes:
        await tx.execute(BY_ID, changes)
    if revision.first_new < len(series.bars) and len(levels) < len(rows):
        firings += await _bands(
            tx, revision, [r for r in rows if r.kind == "band"], series.currency
        )
    await fire(tx, sorted(firings, key=lambda one: one.date), series.last_date)


def level_columns(level: Level) -> dict[str, Any]:
    return {name: getattr(level, name) for name in ("price", "armed", "set_on", "told_through")}


def _levels(
    revision: Revision, rows: Sequence[AnyRow], unit: str | None
) -> tuple[_Changes, list[Firing]]:
    changes, firings = [], []
    for row in rows:
        before = Level(row.kind, row.price, row.armed, row.set_on, row.told_through)
        level, crossings = revision.follow(before)
        if level != before:
            changes.append({"alert_id": row.id, **level_columns(level)})
        for at in crossings:
            text = revision.crossing_text(level, at, row.asked, unit)
            firings.append(Firing(row, revision.moves.day(at), text))
    return changes, firings


async def _bands(
    tx: AsyncConnection, revision: Revision, rows: Sequence[AnyRow], unit: str | None
) -> list[Firing]:
    series, after = revision.new, revision.old.date[-1].item()
    next_day = select(published.c.origin, published.c.quantiles).where(
        published.c.ticker == series.symbol,
        published.c.horizon == 1,
        published.c.origin >= max(after, series.last_date - timedelta(3 * JUDGED_BARS)),
    )
    bands: dict[date, list[float]] = {
        one.origin: one.quantiles for one in await tx.execute(next_day)
    }
    outside = {
        band: await asyncio.to_thread(list, moves_outside(series, after, band, bands, unit))
        for band in {int(row.asked) for row in rows}
    }
    firings = [
        Firing(row, move.date, move.text)
        for row in rows
        for move in outside[int(row.asked)][-MOST_CROSSINGS:]
        if move.date > row.told_through
    ]
    if firings:
        await tx.execute(BY_ID, [{"alert_id": f.alert.id, "told_through": f.date} for f in firings])
    return firings
