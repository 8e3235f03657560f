"""Saved portfolios and their track record."""

import sqlalchemy as sa

from app.db.migration_steps import JSON, MOMENT, SYMBOL, create, index

revision = "0006"
down_revision = "0005"

NAME = sa.String(40)


def upgrade() -> None:
    create(
        "portfolios",
        sa.Column("name", NAME, primary_key=True),
        sa.Column("currency", sa.String(8), nullable=False),
        sa.Column("cash", JSON, nullable=False),
        sa.Column("uncovered", JSON, nullable=False),
        sa.Column("saved_at", MOMENT, nullable=False),
    )
    create(
        "holdings",
        sa.Column("portfolio", NAME, primary_key=True),
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("quantity", sa.Double),
        sa.Column("amount", sa.Double),
        sa.Column("unit", sa.String(8)),
        sa.Column("saved_on", sa.Date, nullable=False),
        sa.Column("anchor", JSON),
    )
    index("holdings_by_ticker", "holdings", "ticker")
    create(
        "portfolio_forecasts",
        sa.Column("portfolio", NAME, primary_key=True),
        sa.Column("origin", sa.Date, primary_key=True),
        sa.Column("published_at", MOMENT, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("model", sa.String(16), nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("capital", sa.Double, nullable=False),
        sa.Column("positions", JSON, nullable=False),
        sa.Column("forecasts", JSON, nullable=False),
        sa.Column("outcomes", JSON, nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
    )
