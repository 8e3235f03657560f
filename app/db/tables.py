"""The tables. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

import orjson
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.dialects import mysql

from tickcone.advice import Advice
from tickcone.prices.symbols import MAX_LENGTH

metadata = MetaData()
Blob = LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")


class Moment(TypeDecorator[datetime]):
    """An instant, stored as UTC to the microsecond."""

    impl = DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql")
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Json(TypeDecorator[Any]):
    """JSON kept as text: MySQL's own type reorders keys and changes the last digit of floats."""

    impl = Text().with_variant(mysql.LONGTEXT(), "mysql")
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else orjson.dumps(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return value and orjson.loads(value)


class Failure(TypeDecorator[str]):
    """An error's text, cut short. `Advice` is kept as its parts, in JSON after a mark."""

    impl = Text
    cache_ok = True
    _MARK, _LONGEST, _MOST_REMEDIES = "\x1e", 4000, 20

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if not isinstance(value, Advice):
            return value and value.lstrip(self._MARK)[: self._LONGEST]
        cut = Advice(
            value.code, value.cause[: self._LONGEST], *value.remedies[: self._MOST_REMEDIES]
        )
        return self._MARK + orjson.dumps(cut.parts()).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        is_advice = value and value.startswith(self._MARK)
        return Advice.from_parts(orjson.loads(value[1:])) if value and is_advice else value


def _table(name: str, *parts: Any, **options: Any) -> Table:
    # MySQL's default collations equate GBp and GBP.
    return Table(
        name, metadata, *parts, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin", **options
    )


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


Symbol = String(MAX_LENGTH)

# One row. Every write locks it first, and cached answers are valid for one `revision`.
state = _table(
    "state",
    _key("id", Integer),
    _required("revision", BigInteger),
    Column("key_digest", String(64)),
    Column("worker_seen_at", Moment),
    # The last briefing that was sent, with its cursor; and the last failed night that was told of.
    Column("briefed_night", Date),
    Column("briefed_through", BigInteger),
    Column("failed_night", Date),
)

tickers = _table(
    "tickers",
    _key("ticker", Symbol),
    Column("name", String(200)),
    Column("currency", String(8)),
    _required("source", String(16)),
    _required("calendar", String(16)),
    _required("bars", Integer),
    _required("first_date", Date),
    _required("last_date", Date),
    _required("last_close", Double),
    Column("previous_close", Double),
    Column("last_error", Failure),
    _required("version", BigInteger),
    Column("next_report", Json),  # as of `last_date`, so that the watchlist loads no series
    # What its provider says; null until one has. `zone` is the exchange's.
    Column("is_company", Boolean),
    Column("zone", String(64)),
    Column("staged_in", BigInteger),  # the import whose `staged_series` holds its bars for now
)

# A job up to `last_job` was asked for before the ticker's removal, and may not bring it back.
removals = _table("removals", _key("ticker", Symbol), _required("last_job", Integer))

stocks = _table(
    "stocks",
    _key("ticker", Symbol),
    _key("date", Date),
    Column("open_price", Double),
    Column("high_price", Double),
    Column("low_price", Double),
    _required("close_price", Double),
    Column("volume", BigInteger),
    sqlite_with_rowid=False,
)

actions = _table(
    "actions",
    _key("ticker", Symbol),
    _key("date", Date),
    _key("kind", String(16)),
    _required("value", Double),
)

reports = _table(
    "reports",
    _key("ticker", Symbol),
    _key("date", Date),
    Column("timing", String(16)),
    _required("confirmed", Boolean),
    _required("source", String(16)),
)

# When a source's history of report dates was last read. `read_on` is null once it is out of date.
report_lookups = _table(
    "report_lookups",
    _key("ticker", Symbol),
    _key("source", String(16)),
    Column("read_on", Date),
    _required("had_dates", Boolean),
)

# A ticker's `stocks`, `actions` and `reports` rows again in one, which loads fifty times as fast.
packed_series = _table(
    "packed_series", _key("ticker", Symbol), _required("arrays", Blob), Column("reports", Json)
)

# A large import's series, which count from the moment that `tickers.staged_in` names them.
staged_series = _table(
    "staged_series",
    _key("ticker", Symbol),
    _key("import_id", BigInteger),
    _required("staged_at", Moment),
    _required("arrays", Blob),
)

# The true daily factors of a simulated ticker.
simulations = _table(
    "simulations",
    _key("ticker", Symbol),
    _required("seed", BigInteger),
    _required("parameters", Json),
    _required("arrays", Blob),
)

# Outside figures by the day they became public. `ticker` is empty for the economy's.
observations = _table(
    "observations",
    _key("ticker", Symbol),
    _key("series", String(32)),
    _key("known_on", Date),
    _required("value", Double),
)

# When each of the economy's series was last asked for, from which year on, and any failure.
economy_lookups = _table(
    "economy_lookups",
    _key("series", String(32)),
    _required("asked_at", Moment),
    _required("first_year", Integer),
    Column("error", Text),
)

jobs = _table(
    "jobs",
    Column("id", Integer, primary_key=True),
    _required("kind", String(16)),
    Column("ticker", Symbol),
    _required("request", Json),
    _required("request_digest", String(64)),
    _required("state", String(16)),
    _required("progress", Double),
    Column("error", Failure),
    Column("result", Json),
    _required("attempts", Integer),
    # Queued: not to start before then. Running: the lease, after which its worker counts as dead.
    _required("due_at", Moment),
    _required("created_at", Moment),
    Column("ended_at", Moment),
    Index("jobs_by_state", "state", "due_at"),
    sqlite_autoincrement=True,
)

nights = _table("nights", _key("night", Date), Column("finished_at", Moment))

# Symbols to ask for again before the next night. One that an outage kept from being added is not
# in `tickers`. `day` is the newest closed day that it lacks, and `tries` are those made for that.
awaited = _table(
    "awaited",
    _key("ticker", Symbol),
    _required("provider", String(16)),
    _required("due_at", Moment),
    Column("day", Date),
    _required("tries", Integer),
    _required("stand_by_asked", Boolean),
)

outages = _table(
    "outages",
    _key("provider", String(16)),
    _required("since", Moment),
    _required("error", Text),
    _required("waiting", Integer),
    _required("next_try", Moment),
)

models = _table(
    "models",
    Column("id", Integer, primary_key=True),
    _required("job_id", Integer),
    _required("kind", String(16)),
    _required("scope", String(16)),
    Column("ticker", Symbol),
    _required("data_revision", BigInteger),
    _required("data_digest", String(64)),
    _required("trained_at", Moment),
    _required("validated_from", Date),
    _required("pool", Json),
    Column("pool_digest", String(64)),
    _required("details", Json),
    _required("format", Integer),
    _required("validation_weights", Blob),
    _required("weights", Blob),
    sqlite_autoincrement=True,
)

validations = _table(
    "validations",
    _key("model_id", Integer),
    _key("ticker", Symbol),
    _required("version", BigInteger),
    _required("assessments", Json),
    _required("ahead", Json),
)

backtests = _table(
    "backtests",
    Column("id", Integer, primary_key=True),
    _required("created_at", Moment),
    _required("request", Json),
    _required("report", Json),
    sqlite_autoincrement=True,
)

backtest_rows = _table(
    "backtest_rows", _key("backtest_id", Integer), _key("ticker", Symbol), _required("arrays", Blob)
)

# Written once and never updated. Quantiles are log returns, which a later split leaves true.
published = _table(
    "published",
    _key("ticker", Symbol),
    _key("origin", Date),
    _key("horizon", Integer),
    _required("target", Date),
    _required("published_at", Moment),
    _required("live", Boolean),
    _required("model", String(16)),
    _required("baseline", String(16)),
    _required("last_close", Double),
    _required("quantiles", Json),
    _required("baseline_quantiles", Json),
)

grades = _table(
    "grades",
    _key("ticker", Symbol),
    _key("origin", Date),
    _key("horizon", Integer),
    _required("outcome_date", Date),
    _required("log_return", Double),
)

Index("published_newest_first", published.c.origin.desc(), published.c.ticker, published.c.horizon)

# `published` and `grades` summed by day, in blocks of days. `ticker` is empty for all together.
record_sums = _table(
    "record_sums", _key("ticker", Symbol), _key("block", Integer), _required("arrays", Blob)
)

PortfolioName = String(40)

portfolios = _table(
    "portfolios",
    _key("name", PortfolioName),
    _required("currency", String(8)),
    _required("cash", Json),
    _required("uncovered", Json),
    _required("saved_at", Moment),
)

# As saved; later splits are applied on reading. The ticker need not be tracked yet.
holdings = _table(
    "holdings",
    _key("portfolio", PortfolioName),
    _key("ticker", Symbol),
    _required("place", Integer),
    Column("quantity", Double),  # null if `amount`, in `unit`, had no price to make it shares
    Column("amount", Double),
    Column("unit", String(8)),
    _required("saved_on", Date),
    Column("anchor", Json),
    Index("holdings_by_ticker", "ticker"),
)

# One night's forecasts of a portfolio. Only `outcomes` and `is_open` are ever updated.
portfolio_forecasts = _table(
    "portfolio_forecasts",
    _key("portfolio", PortfolioName),
    _key("origin", Date),
    _required("published_at", Moment),
    _required("live", Boolean),
    _required("model", String(16)),
    _required("value", Double),
    _required("capital", Double),  # what its log returns are of
    _required("positions", Json),
    _required("forecasts", Json),
    _required("outcomes", Json),
    _required("is_open", Boolean),
)

alerts = _table(
    "alerts",
    Column("id", Integer, primary_key=True),
    _required("kind", String(16)),
    Column("ticker", Symbol),
    Column("portfolio", PortfolioName),
    _required("asked", Double),
    Column("days", Integer),
    Column("note", String(200)),
    _required("created_at", Moment),
    _required("armed", Boolean),
    Column("price", Double),  # `asked`, after any splits
    Column("set_on", Date),
    Column("told_through", Date),  # the last bar, or the report, that can't fire it any more
    Column("checked_on", String(64)),  # the holdings, prices and model behind a risk's last check
    Column("fired_at", Moment),
    Column("last_message", Text),
    Index("alerts_by_ticker", "ticker"),
    sqlite_autoincrement=True,
)

# For the briefing: new bars, fired alerts and late splits, with the ticker's last date at the time.
arrivals = _table(
    "arrivals",
    Column("id", Integer, primary_key=True),
    _required("revision", BigInteger),
    _required("kind", String(16)),
    Column("ticker", Symbol),
    Column("portfolio", PortfolioName),
    _required("date", Date),
    _required("known_on", Date),
    Column("text", Text),
    Index("arrivals_by_revision", "revision"),
    Index("arrivals_by_day", "known_on"),
)

messages = _table(
    "messages",
    Column("id", Integer, primary_key=True),
    _required("kind", String(16)),
    Column("ticker", Symbol),
    _required("title", Text),
    _required("body", Text),
    _required("created_at", Moment),
    sqlite_autoincrement=True,
)

destinations = _table(
    "destinations",
    _key("digest", String(16)),  # of the address, which is never stored
    _required("joined_at", Moment),
    _required("done_through", Integer),  # No message up to this id waits for it.
    Column("holder", String(16)),
    # With a holder, the end of its lease. Without, the end of the pause after a failure.
    _required("due_at", Moment),
    _required("failures", Integer),
    Column("error", Text),
)

# From the first try on.
deliveries = _table(
    "deliveries",
    _key("message_id", Integer),
    _key("destination", String(16)),
    _required("due_at", Moment),
    Column("sent_at", Moment),
)

# No cached answer changes with these alone, so writing to them doesn't advance the revision.
UNSEEN = {
    jobs,
    nights,
    awaited,
    removals,
    report_lookups,
    economy_lookups,
    staged_series,
    packed_series,
    actions,
    messages,
    destinations,
    deliveries,
}
