"""Each ticker under the standard spelling of its symbol, which is all that a request can reach."""

from typing import Any

import orjson
import sqlalchemy as sa
from alembic import op

from tickcone.prices.exchanges import calendar_from_zone, unit_from_symbol
from tickcone.prices.symbols import MAX_LENGTH, symbol_or_none

revision = "0004"
down_revision = "0003"

NAMING_JSON = {
    "jobs": ["request", "result"],
    "models": ["pool", "details"],
    "backtests": ["request", "report"],
}


def standard(symbol: str) -> str:
    while (respelled := symbol_or_none(symbol)) and respelled != symbol:
        symbol = respelled
    return symbol


def new_names(symbols: list[str]) -> dict[str, str]:
    """Two spellings' bars may disagree, so they are never merged: the later takes a prefix."""
    taken, names = set(symbols), {}
    for symbol in symbols:
        name = wanted = standard(symbol)
        count = 0
        while name != symbol and name in taken:
            count += 1
            name = standard(f"OLD{count if count > 1 else ''}-{wanted}"[:MAX_LENGTH])
        if name != symbol:
            taken.add(name)
            names[symbol] = name
    return names


def renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): renamed(part, names) for key, part in value.items()}
    if isinstance(value, list):
        return [renamed(part, names) for part in value]
    return names.get(value, value) if isinstance(value, str) else value


def upgrade() -> None:
    connection, schema = op.get_bind(), sa.MetaData()
    longest_first = sa.text("SELECT ticker FROM tickers ORDER BY bars DESC, ticker")
    if not (names := new_names(list(connection.scalars(longest_first)))):
        return
    schema.reflect(connection)
    tickers, removals = schema.tables["tickers"], schema.tables["removals"]
    for old, new in names.items():
        connection.execute(removals.delete().filter_by(ticker=old))
        for table in schema.tables.values():
            if "ticker" in table.c:
                connection.execute(table.update().filter_by(ticker=old).values(ticker=new))
        row = tickers.update().filter_by(ticker=new)
        if new != standard(old):  # No provider knows that name.
            connection.execute(row.where(tickers.c.source != "simulated").values(source="file"))
        unit = unit_from_symbol(new, calendar_from_zone(new, ""))
        connection.execute(row.filter_by(currency=None).values(currency=unit))
    for name, columns in NAMING_JSON.items():
        for column in columns:
            rename_within(schema.tables[name], column, names)


def rename_within(table: sa.Table, column: str, names: dict[str, str]) -> None:
    connection = op.get_bind()
    for key in connection.scalars(sa.select(table.c.id)).all():
        text = connection.scalar(sa.select(table.c[column]).filter_by(id=key))
        if text and (changed := orjson.dumps(renamed(orjson.loads(text), names)).decode()) != text:
            connection.execute(table.update().filter_by(id=key).values({column: changed}))
