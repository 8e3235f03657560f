"""The track record's sums, staged imports, and removed tickers."""

from collections import defaultdict

import orjson
import sqlalchemy as sa
from alembic import op

from app.db.migration_steps import BLOB, MOMENT, SYMBOL, add, create, index
from app.db.record_blocks import ALL_TICKERS, blocks_of, empty_block, pack_block
from tickcone.arrays import Floats

revision = "0003"
down_revision = "0002"

_FORECASTS = sa.text(
    "SELECT origin, horizon, live, log_return, quantiles, baseline_quantiles FROM published "
    "LEFT JOIN grades USING (ticker, origin, horizon) WHERE ticker = :ticker"
).columns(origin=sa.Date)
_ADD_SUMS = sa.text("INSERT INTO record_sums VALUES (:ticker, :block, :arrays)")


def upgrade() -> None:
    create(
        "removals",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("last_job", sa.Integer, nullable=False),
    )
    create(
        "staged_series",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("import_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("staged_at", MOMENT, nullable=False),
        sa.Column("arrays", BLOB, nullable=False),
    )
    create(
        "record_sums",
        sa.Column("ticker", SYMBOL, primary_key=True),
        sa.Column("block", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("arrays", BLOB, nullable=False),
    )
    add("tickers", sa.Column("staged_in", sa.BigInteger))
    index("published_newest_first", "published", sa.text("origin DESC"), "ticker", "horizon")
    _sum_the_record(op.get_bind())


def _sum_the_record(connection: sa.Connection) -> None:
    def save(ticker: str, blocks: dict[int, Floats]) -> None:
        for block, sums in blocks.items():
            row = {"ticker": ticker, "block": block, "arrays": pack_block(ticker, sums)}
            connection.execute(_ADD_SUMS, row)

    connection.execute(sa.text("DELETE FROM record_sums"))
    totals: dict[int, Floats] = defaultdict(empty_block)
    for ticker in connection.scalars(sa.text("SELECT DISTINCT ticker FROM published")).all():
        rows = connection.execute(_FORECASTS, {"ticker": ticker})
        blocks = blocks_of([(*row[:4], *map(orjson.loads, row[4:])) for row in rows])
        save(ticker, blocks)
        for block, sums in blocks.items():
            totals[block] += sums
    save(ALL_TICKERS, totals)
