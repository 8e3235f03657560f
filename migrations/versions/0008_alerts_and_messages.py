"""Alerts, what has arrived, and messages."""

import sqlalchemy as sa

from app.db.migration_steps import MOMENT, SYMBOL, add, create, index

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create(
        "alerts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("ticker", SYMBOL),
        sa.Column("portfolio", sa.String(length=40)),
        sa.Column("asked", sa.Double, nullable=False),
        sa.Column("days", sa.Integer),
        sa.Column("note", sa.String(length=200)),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("armed", sa.Boolean, nullable=False),
        sa.Column("price", sa.Double),
        sa.Column("set_on", sa.Date),
        sa.Column("told_through", sa.Date),
        sa.Column("checked_on", sa.String(length=64)),
        sa.Column("fired_at", MOMENT),
        sa.Column("last_message", sa.Text),
        sqlite_autoincrement=True,
    )
    index("alerts_by_ticker", "alerts", "ticker")
    create(
        "arrivals",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("ticker", SYMBOL),
        sa.Column("portfolio", sa.String(length=40)),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("known_on", sa.Date, nullable=False),
        sa.Column("text", sa.Text),
    )
    index("arrivals_by_revision", "arrivals", "revision")
    index("arrivals_by_day", "arrivals", "known_on")
    create(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("ticker", SYMBOL),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sqlite_autoincrement=True,
    )
    create(
        "destinations",
        sa.Column("digest", sa.String(length=16), primary_key=True),
        sa.Column("joined_at", MOMENT, nullable=False),
        sa.Column("done_through", sa.Integer, nullable=False),
        sa.Column("holder", sa.String(length=16)),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
    )
    create(
        "deliveries",
        sa.Column("message_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("destination", sa.String(length=16), primary_key=True),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Column("sent_at", MOMENT),
    )
    add("state", sa.Column("briefed_night", sa.Date))
    add("state", sa.Column("briefed_through", sa.BigInteger))
    add("state", sa.Column("failed_night", sa.Date))
