"""Checks the alerts that no write of bars does, and delivers messages."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog
from sqlalchemy import select

from app.db.faults import DatabaseAway
from app.db.tables import alerts
from app.services.alerts.on_calendar import check_report_alerts, today
from app.services.context import Context
from app.services.messages.delivery import Courier, couriers_for
from app.services.messages.outbox import prune_messages
from app.services.news.arrivals import prune_arrivals

log = structlog.get_logger()
_DELIVERY_SECONDS, _CHECK_SECONDS, _PRUNING_SECONDS = 1, 2, 3600
_AFTER_A_FAULT_SECONDS = 15
# For a message that is on its way when the process is told to stop.
_PATIENCE_SECONDS = 5


@asynccontextmanager
async def telling(ctx: Context) -> AsyncIterator[None]:
    """Each destination has a task of its own, so that one which hangs holds up no other."""
    from app.services.news.sending import tell_of_the_night  # slow to load, for a command

    closing, checked = asyncio.Event(), None

    async def repeat(step: Callable[[], Awaitable[object]], seconds: float) -> None:
        while not closing.is_set():
            pause = seconds
            try:
                if await step():
                    continue
            except DatabaseAway:
                pass  # The job loop reports that.
            except Exception:
                log.exception("Alerts or messages failed")
                pause = max(seconds, _AFTER_A_FAULT_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(closing.wait(), pause)

    async def check() -> None:
        nonlocal checked
        if (now := (await ctx.db.revision(), today(ctx))) != checked:
            await check_report_alerts(ctx)
            checked = now
        await _check_risks(ctx)
        if ctx.settings.notify:
            await tell_of_the_night(ctx)

    loops = [repeat(one.deliver_next, _DELIVERY_SECONDS) for one in await couriers_for(ctx)]
    loops += [repeat(check, _CHECK_SECONDS), repeat(partial(_prune, ctx), _PRUNING_SECONDS)]
    tasks = list(map(asyncio.create_task, loops))
    try:
        yield
    finally:
        closing.set()
        for task in (await asyncio.wait(tasks, timeout=_PATIENCE_SECONDS))[1]:
            task.cancel()


async def tell_once(ctx: Context) -> list[str]:
    """For a command, which may have no server behind it. Returns what could not be delivered."""
    await check_report_alerts(ctx)
    await _check_risks(ctx)
    await _prune(ctx)

    async def deliver(courier: Courier) -> str | None:
        while await courier.deliver_next():
            pass
        if (error := (await courier.state()).error) and (waiting := await courier.backlog()):
            return (
                f"{waiting:,} waiting for destination {courier.receiver.number} "
                f"({courier.receiver.service}). {error} A server tries again, and so does the next "
                "command that writes."
            )
        return None

    return list(filter(None, await asyncio.gather(*map(deliver, await couriers_for(ctx)))))


async def _prune(ctx: Context) -> None:
    await prune_messages(ctx)
    await prune_arrivals(ctx)


async def _check_risks(ctx: Context) -> None:
    if await ctx.db.row(select(alerts.c.id).filter_by(ticker=None).limit(1)):
        from app.services.alerts.on_risk import check_risk_alerts  # slow to load, for a command

        await check_risk_alerts(ctx)
