"""Runs migrations on the product's connection, or on the configured database under `alembic`."""

import asyncio

from alembic import context
from sqlalchemy import Connection

from app.db.engines import configured_url, connect
from app.db.tables import metadata
from app.settings import load_settings


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


async def run_on_configured_database() -> None:
    engine = connect(configured_url(load_settings()), isolation=None, read_timeout=None)
    async with engine.begin() as connection:
        await connection.run_sync(run)
    await engine.dispose()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    asyncio.run(run_on_configured_database())
