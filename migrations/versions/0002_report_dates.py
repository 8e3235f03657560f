"""Report dates."""

import sqlalchemy as sa

from app.db.migration_steps import JSON, SYMBOL, add, create

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    create(
        "reports",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("timing", sa.String(length=16)),
        sa.Column("confirmed", sa.Boolean, nullable=False),
        sa.Column("source", sa.String(length=16), nullable=False),
    )
    create(
        "report_lookups",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("source", sa.String(length=16), primary_key=True),
        sa.Column("read_on", sa.Date),
        sa.Column("had_dates", sa.Boolean, nullable=False),
    )
    add("packed_series", sa.Column("reports", JSON))
    add("tickers", sa.Column("next_report", JSON))
    add("tickers", sa.Column("is_company", sa.Boolean))
    add("tickers", sa.Column("zone", sa.String(length=64)))
