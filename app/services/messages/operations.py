"""Listing messages, and trying the destinations."""

import asyncio

from sqlalchemy import func, select

from app.db.tables import deliveries, messages
from app.providers.notifier import receivers_of
from app.schemas.messages import Backlog, Destination, Message, MessageQuery, Messages, Trial
from app.services.context import Context
from app.services.messages.delivery import couriers_for
from app.services.messages.outbox import NO_DESTINATION
from tickcone.errors import Conflict

_DELIVERED = select(func.count(deliveries.c.sent_at)).where(
    deliveries.c.message_id == messages.c.id
)
_NEWEST_FIRST = select(messages, _DELIVERED.label("delivered")).order_by(messages.c.id.desc())


async def list_messages(ctx: Context, request: MessageQuery) -> Messages:
    rows = await ctx.db.rows(_NEWEST_FIRST.limit(request.limit))
    backlogs = [
        Backlog(
            number=courier.receiver.number,
            service=courier.receiver.service,
            error=(await courier.state()).error,
            waiting=await courier.backlog(),
        )
        for courier in await couriers_for(ctx)
    ]
    return Messages(messages=[Message(**row._asdict()) for row in rows], destinations=backlogs)


async def send_test(ctx: Context) -> Trial:
    """At once and only once, since whoever asks is waiting for the outcome."""
    if not (receivers := await asyncio.to_thread(receivers_of, ctx.settings.notify)):
        raise Conflict(NO_DESTINATION)
    text = "A test from tickcone", "This is a test. Your messages from tickcone will arrive here."
    errors = await asyncio.gather(*(receiver.send(*text) for receiver in receivers))
    return Trial(
        destinations=[
            Destination(number=receiver.number, service=receiver.service, error=error)
            for receiver, error in zip(receivers, errors, strict=True)
        ]
    )
