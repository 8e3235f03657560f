"""The generated API key. Only its digest is stored, and every replica shares that."""

import secrets
from hashlib import sha256

from sqlalchemy import select, update

from app.db.tables import state
from app.services.context import Context


def digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()


async def generate_key(ctx: Context, *, replace: bool) -> str | None:
    """A new key, or None if there is one already and it is to stay."""
    key = secrets.token_urlsafe(32)
    statement = update(state).values(key_digest=digest(key))
    async with ctx.db.write() as tx:
        stored = await tx.execute(statement if replace else statement.filter_by(key_digest=None))
    return key if stored.rowcount else None


async def generated_digest(ctx: Context) -> str:
    """Read anew after each write, so that a replaced key stops working at once."""
    memo_key = ("key", await ctx.db.revision())
    if not (stored := ctx.recall(memo_key)):
        stored = (await ctx.db.rows(select(state.c.key_digest)))[0].key_digest or ""
        ctx.remember(memo_key, stored, 500)
    return str(stored)
