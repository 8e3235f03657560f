"""What happens when an alert fires."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import bindparam, insert, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow, new_version
from app.db.tables import alerts, arrivals
from app.services.context import wall_clock
from app.services.messages.outbox import post_all
from tickcone.news.wording import figure

BY_ID = update(alerts).where(alerts.c.id == bindparam("alert_id"))


class Firing(NamedTuple):
    alert: AnyRow
    date: date
    text: str


async def fire(tx: AsyncConnection, firings: Sequence[Firing], known_on: date) -> None:
    """Alerts of one ticker or portfolio. The caller changes their state in the same transaction."""
    if not firings:
        return
    subject, now = firings[0].alert, wall_clock()
    shared = {"ticker": subject.ticker, "portfolio": subject.portfolio, "kind": "alert"}
    shared |= {"revision": await new_version(tx), "known_on": known_on}
    noted, states, texts = [], [], []
    for alert, day, text in firings:
        text += f" Your note: {alert.note}" if alert.note else ""
        noted.append(shared | {"date": day, "text": text})
        states.append({"alert_id": alert.id, "fired_at": now, "last_message": text})
        texts.append((_title(alert), text))
    await tx.execute(insert(arrivals), noted)
    await tx.execute(BY_ID, states)
    await post_all(tx, "alert", subject.ticker, texts)


def _title(alert: AnyRow) -> str:
    """Without users' words, since not every service escapes a title."""
    titles = {
        "band": f"{alert.ticker} left its {alert.asked:g}% range",
        "report_within": f"{alert.ticker} reports soon",
        "var_above": "A portfolio's risk is over its limit",
    }
    return titles.get(alert.kind) or f"{alert.ticker} {alert.kind} {figure(alert.asked, 15)}"
