"""Tickers that are asked for again between nights, and providers that are out."""

import sqlalchemy as sa

from app.db.migration_steps import MOMENT, SYMBOL, create

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create(
        "awaited",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("provider", sa.String(length=16), nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Column("day", sa.Date),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("stand_by_asked", sa.Boolean, nullable=False),
    )
    create(
        "outages",
        sa.Column("provider", sa.String(length=16), primary_key=True),
        sa.Column("since", MOMENT, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("waiting", sa.Integer, nullable=False),
        sa.Column("next_try", MOMENT, nullable=False),
    )
