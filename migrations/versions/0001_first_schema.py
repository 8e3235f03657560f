"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0001"
down_revision = None

SYMBOL = sa.String(24)
BLOB = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")
JSON = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
MOMENT = sa.DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql")


def create(name: str, *columns: Any, **options: Any) -> None:
    # MySQL commits each table by itself, so a run that was killed halfway must be repeatable.
    if not sa.inspect(op.get_bind()).has_table(name):
        op.create_table(
            name, *columns, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin", **options
        )


def upgrade() -> None:
    create(
        "state",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("key_digest", sa.String(length=64)),
        sa.Column("worker_seen_at", MOMENT),
    )
    create(
        "tickers",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("name", sa.String(length=200)),
        sa.Column("currency", sa.String(length=8)),
        sa.Column("source", sa.String(length=16), nullable=False),
        sa.Column("calendar", sa.String(length=16), nullable=False),
        sa.Column("bars", sa.Integer, nullable=False),
        sa.Column("first_date", sa.Date, nullable=False),
        sa.Column("last_date", sa.Date, nullable=False),
        sa.Column("last_close", sa.Double, nullable=False),
        sa.Column("previous_close", sa.Double),
        sa.Column("last_error", sa.Text),
        sa.Column("version", sa.BigInteger, nullable=False),
    )
    create(
        "stocks",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("open_price", sa.Double),
        sa.Column("high_price", sa.Double),
        sa.Column("low_price", sa.Double),
        sa.Column("close_price", sa.Double, nullable=False),
        sa.Column("volume", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    create(
        "actions",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("kind", sa.String(length=16), primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
    )
    create(
        "packed_series",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("arrays", BLOB, nullable=False),
    )
    create(
        "simulations",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("parameters", JSON, nullable=False),
        sa.Column("arrays", BLOB, nullable=False),
    )
    create(
        "observations",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("series", sa.String(length=32), primary_key=True),
        sa.Column("known_on", sa.Date, primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
    )
    create(
        "jobs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("ticker", SYMBOL),
        sa.Column("request", JSON, nullable=False),
        sa.Column("request_digest", sa.String(length=64), nullable=False),
        sa.Column("state", sa.String(length=16), nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("result", JSON),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("ended_at", MOMENT),
        sqlite_autoincrement=True,
    )
    create(
        "nights",
        sa.Column("night", sa.Date, primary_key=True),
        sa.Column("finished_at", MOMENT),
    )
    create(
        "models",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("job_id", sa.Integer, nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("scope", sa.String(length=16), nullable=False),
        sa.Column("ticker", SYMBOL),
        sa.Column("data_revision", sa.BigInteger, nullable=False),
        sa.Column("data_digest", sa.String(length=64), nullable=False),
        sa.Column("trained_at", MOMENT, nullable=False),
        sa.Column("validated_from", sa.Date, nullable=False),
        sa.Column("pool", JSON, nullable=False),
        sa.Column("pool_digest", sa.String(length=64)),
        sa.Column("details", JSON, nullable=False),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("validation_weights", BLOB, nullable=False),
        sa.Column("weights", BLOB, nullable=False),
        sqlite_autoincrement=True,
    )
    create(
        "validations",
        sa.Column("model_id", sa.Integer, primary_key=True),
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("assessments", JSON, nullable=False),
        sa.Column("ahead", JSON, nullable=False),
    )
    create(
        "backtests",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("request", JSON, nullable=False),
        sa.Column("report", JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    create(
        "backtest_rows",
        sa.Column("backtest_id", sa.Integer, primary_key=True),
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("arrays", BLOB, nullable=False),
    )
    create(
        "published",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("origin", sa.Date, primary_key=True),
        sa.Column("horizon", sa.Integer, primary_key=True),
        sa.Column("target", sa.Date, nullable=False),
        sa.Column("published_at", MOMENT, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("model", sa.String(length=16), nullable=False),
        sa.Column("baseline", sa.String(length=16), nullable=False),
        sa.Column("last_close", sa.Double, nullable=False),
        sa.Column("quantiles", JSON, nullable=False),
        sa.Column("baseline_quantiles", JSON, nullable=False),
    )
    create(
        "grades",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("origin", sa.Date, primary_key=True),
        sa.Column("horizon", sa.Integer, primary_key=True),
        sa.Column("outcome_date", sa.Date, nullable=False),
        sa.Column("log_return", sa.Double, nullable=False),
    )
    if not sa.inspect(op.get_bind()).has_index("jobs", "jobs_by_state"):
        op.create_index("jobs_by_state", "jobs", ["state", "due_at"])
    op.execute("REPLACE INTO state (id, revision) VALUES (1, 0)")
