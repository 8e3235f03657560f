"""When each agency was last asked for the economy's figures."""

import sqlalchemy as sa

from app.db.migration_steps import MOMENT, create

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    create(
        "economy_lookups",
        sa.Column("series", sa.String(length=32), primary_key=True),
        sa.Column("asked_at", MOMENT, nullable=False),
        sa.Column("first_year", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
    )
