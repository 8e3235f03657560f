"""Brings the waiting messages to one destination, under a lease that keeps other processes off."""

import asyncio
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

import structlog
from sqlalchemy import ColumnElement, Executable, func, insert, select, update

from app.db.database import AnyRow
from app.db.faults import DatabaseAway
from app.db.tables import deliveries, destinations, messages
from app.providers.notifier import Receiver, receivers_of
from app.services.context import Context, wall_clock
from app.services.messages.outbox import enrol, waiting_for

log = structlog.get_logger()
# Each failure in a row adds to the destination's pause, and a message waits longer as it ages.
_PAUSE, _LONGEST_PAUSE = timedelta(seconds=2), timedelta(seconds=20)
_LONGEST_WAIT = timedelta(minutes=15)


async def couriers_for(ctx: Context) -> list["Courier"]:
    receivers = await asyncio.to_thread(receivers_of, ctx.settings.notify)
    if receivers:
        await enrol(ctx, [receiver.digest for receiver in receivers])
    return [Courier(ctx, receiver) for receiver in receivers]


class Courier:
    def __init__(self, ctx: Context, receiver: Receiver) -> None:
        self.receiver, self._ctx, self._db = receiver, ctx, ctx.db
        self._name = secrets.token_hex(8)
        self._is_ours = destinations.c.digest == receiver.digest

    async def state(self) -> AnyRow:
        (row,) = await self._db.rows(select(destinations).where(self._is_ours))
        return row

    async def backlog(self) -> int:
        waiting = waiting_for(await self.state()).order_by(None).subquery()
        return int((await self._db.rows(select(func.count()).select_from(waiting)))[0][0])

    async def deliver_next(self) -> bool:
        """Whether a message went out. While none is due, this writes nothing."""
        state = await self.state()
        if state.due_at > wall_clock() or not await self._next_due(state):
            return False
        if not await self._lease(destinations.c.due_at <= wall_clock()):
            return False
        # Asked again, since another process may have sent it before the lease was ours.
        state = await self.state()
        if not (message := await self._next_due(state)):
            await self._release(due_at=wall_clock())
            return False
        key = {"message_id": message.id, "destination": self.receiver.digest}
        if message.due_at is None:
            await self._db.execute(insert(deliveries).values(**key, due_at=wall_clock()))
        # A busy database may have taken the whole lease over that.
        if not await self._lease(destinations.c.holder == self._name):
            return False
        error = await self._send(message)
        delivery, now = update(deliveries).filter_by(**key), wall_clock()
        if error:
            await self._db.execute(delivery.values(due_at=_next_try(message, now)))
            await self._note_failure(state, error)
        else:
            await self._insist_on(delivery.values(sent_at=now))
            await self._note_success(state)
        return not error

    async def _next_due(self, state: AnyRow) -> AnyRow | None:
        is_due = deliveries.c.due_at.is_(None) | (deliveries.c.due_at <= wall_clock())
        return await self._db.row(waiting_for(state).where(is_due).limit(1))

    async def _lease(self, condition: ColumnElement[bool]) -> bool:
        until = wall_clock() + timedelta(seconds=self._ctx.settings.job_lease)
        taking = update(destinations).where(self._is_ours, condition)
        return bool(await self._db.execute(taking.values(holder=self._name, due_at=until)))

    async def _release(self, **facts: object) -> None:
        held = update(destinations).where(self._is_ours, destinations.c.holder == self._name)
        await self._db.execute(held.values(holder=None, **facts))

    async def _send(self, message: AnyRow) -> str | None:
        sending = asyncio.create_task(self.receiver.send(message.title, message.body))
        while not (await asyncio.wait([sending], timeout=self._ctx.settings.job_lease / 4))[0]:
            with suppress(DatabaseAway):
                await self._lease(destinations.c.holder == self._name)
        return sending.result()

    async def _insist_on(self, statement: Executable) -> None:
        """Until this is recorded, the message would be sent again."""
        while True:
            with suppress(DatabaseAway):
                await self._db.execute(statement)
                return
            await asyncio.sleep(0.2)

    async def _note_failure(self, state: AnyRow, error: str) -> None:
        failures = state.failures + 1
        if failures == 1:
            to = {"destination": self.receiver.number, "service": self.receiver.service}
            log.warning("A message was not delivered, and will be tried again", cause=error, **to)
        pause = min(failures * _PAUSE, _LONGEST_PAUSE)
        await self._release(due_at=wall_clock() + pause, failures=failures, error=error)

    async def _note_success(self, state: AnyRow) -> None:
        if state.failures > 1:  # It is back, so the rest need not wait.
            unsent = update(deliveries).filter_by(destination=self.receiver.digest, sent_at=None)
            await self._db.execute(unsent.values(due_at=wall_clock()))
        # In this order, a message that is written in between is not passed over.
        ((done,),) = await self._db.rows(select(func.max(messages.c.id)))
        if first := await self._db.row(waiting_for(state).limit(1)):
            done = first.id - 1
        await self._release(due_at=wall_clock(), failures=0, error=None, done_through=done)


def _next_try(message: AnyRow, now: datetime) -> datetime:
    wait: timedelta = min((now - message.created_at) / 3, _LONGEST_WAIT)
    return now + wait
