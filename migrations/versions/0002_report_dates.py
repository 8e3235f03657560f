"""Report dates."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0002"
down_revision = "0001"

SYMBOL = sa.String(24)
JSON = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")


# MySQL commits each step by itself, so a run that was killed halfway must be repeatable.
def create(name: str, *columns: Any) -> None:
    if not sa.inspect(op.get_bind()).has_table(name):
        op.create_table(name, *columns, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin")


def add(table: str, column: sa.Column[Any]) -> None:
    if column.name not in {one["name"] for one in sa.inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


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
