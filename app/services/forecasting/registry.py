"""Stored models: saving, finding and loading them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import Any

import numpy as np
import orjson
from sqlalchemy import ColumnElement, delete, null, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import models, tickers, validations
from app.services.context import Context, wall_clock
from app.services.forecasting.pool import Scope, load_pool, scope_of
from app.services.large_results import MODEL, Row, write_rest
from tickcone.errors import Conflict
from tickcone.evaluation.evidence import Assessment
from tickcone.models.interface import Forecaster
from tickcone.models.market import NO_MARKET, Market
from tickcone.models.table import FORMAT, MODELS
from tickcone.packing import pack, unpack

_KEPT = 3
_MARKET = "market/"  # begins the names of its arrays, which are stored beside the weights


@dataclass(frozen=True)
class Fitted:
    """`validator` saw only bars before `validated_from`; `forecaster` saw them all."""

    kind: str
    scope: Scope
    ticker: str | None
    data_digest: str
    validated_from: date
    pool: list[str]
    validator: Forecaster
    forecaster: Forecaster
    pool_digest: str | None = None
    market: Market | None = None  # of the pool at that digest
    id: int | None = None
    format: int = FORMAT

    @property
    def cut(self) -> np.datetime64:
        return np.datetime64(self.validated_from)


@dataclass(frozen=True)
class Validation:
    ticker: str
    version: int
    scores: list[dict[str, Any]]  # as stored, since most readers want one horizon of the twenty
    ahead: list[list[float]]  # the forecast from that version's last bar, by day and level of GRID

    def assessment(self, horizon: int) -> Assessment | None:
        return next((Assessment(**one) for one in self.scores if one["horizon"] == horizon), None)


def validation_row(
    ticker: str, version: int, assessments: list[Assessment], ahead: list[list[float]]
) -> Row:
    """Already as JSON, which takes half the memory: a job holds one for every ticker."""
    # As text, since orjson's bytes keep the room that they were grown in.
    scores, days = (orjson.Fragment(orjson.dumps(part).decode()) for part in (assessments, ahead))
    return {"ticker": ticker, "version": version, "assessments": scores, "ahead": days}


def digest_of(rows: Sequence[AnyRow]) -> str:
    """Names the state of these tickers' data."""
    return sha256(repr([(row.ticker, row.version) for row in rows]).encode()).hexdigest()


def row_of(job_id: int, data_revision: int, model: Fitted, details: dict[str, Any]) -> Row:
    named = ("kind", "scope", "ticker", "data_digest", "pool_digest", "validated_from", "pool")
    of_market = vars(model.market) if model.market else {}
    market = {_MARKET + name: array for name, array in of_market.items()}
    return {name: getattr(model, name) for name in named} | {
        "job_id": job_id,
        "data_revision": data_revision,
        "trained_at": wall_clock(),
        "details": details,
        "format": FORMAT,
        "validation_weights": pack(model.validator.to_arrays()),
        "weights": pack(model.forecaster.to_arrays() | market),
    }


async def save(
    tx: AsyncConnection, row: Row, scores: Sequence[Row], reserved: int | None
) -> int | None:
    """Also drops the models that this one makes obsolete. None if its tickers are all gone."""
    if not await tx.scalar(select(tickers.c.ticker).where(tickers.c.ticker.in_(row["pool"]))):
        return None
    model_id = await write_rest(tx, MODEL, row, scores, reserved)
    same_purpose = _newest_first(_serving(row["kind"], row["scope"], row["ticker"]))
    await _drop(tx, list(await tx.scalars(same_purpose))[_KEPT:])
    return model_id


async def drop_orphans(tx: AsyncConnection) -> None:
    """Models that learnt only from tickers that are gone."""
    tracked = set(await tx.scalars(select(tickers.c.ticker)))
    pools = await tx.execute(select(models.c.id, models.c.pool))
    await _drop(tx, [model_id for model_id, pool in pools if tracked.isdisjoint(pool)])


async def _drop(tx: AsyncConnection, ids: Sequence[int]) -> None:
    """Their validations, which may be many, go before the next training is stored."""
    await tx.execute(delete(models).where(models.c.id.in_(ids)))


async def newest(ctx: Context, kind: str, symbol: str) -> Fitted | None:
    """The model of this kind that serves the symbol, whether it is its own or a pooled one."""
    ticker = symbol if MODELS[kind].learns_from == "ticker" else None
    row = await ctx.db.row(_newest_first(_serving(kind, scope_of(symbol), ticker)).limit(1))
    return await load(ctx, row.id) if row else None


async def load(ctx: Context, model_id: int) -> Fitted | None:
    """For an id that the caller has just read: a pruned model may still be in the cache."""
    model: Fitted | None = ctx.recall(("model", model_id))
    query = select(models).filter_by(id=model_id)
    if not model and (row := await ctx.db.row(query, versioned=True)):
        model = _from_row(row)
        ctx.remember(("model", model_id), model, 2 * len(row.weights))
    return model


async def market_for(ctx: Context, model: Fitted) -> tuple[Market, str]:
    """The market that the model reads, from its pool's newest bars, and that data's version."""
    if model.ticker:
        return NO_MARKET, ""
    query = select(*tickers.c["ticker", "version"]).where(tickers.c.ticker.in_(model.pool))
    rows = await ctx.db.rows(query.order_by(tickers.c.ticker))
    version = digest_of(rows)
    if model.market and model.pool_digest == version:
        return model.market, version
    if not (market := ctx.recall(("market", version))):
        market = (await load_pool(ctx, rows)).market
        ctx.remember(("market", version), market, 32 * len(market.moments))
    return market, version


async def stored_validations(
    ctx: Context, model_id: int | None, symbols: Sequence[str], *, with_forecasts: bool = True
) -> list[Validation]:
    ahead = validations.c.ahead if with_forecasts else null()
    query = select(*validations.c["ticker", "version", "assessments"], ahead)
    query = query.where(validations.c.model_id == model_id).order_by(validations.c.ticker)
    rows = await ctx.db.rows(query.where(validations.c.ticker.in_(symbols)) if symbols else query)
    return [
        Validation(ticker, version, scores, days or []) for ticker, version, scores, days in rows
    ]


def _serving(kind: str, scope: Scope, ticker: str | None) -> ColumnElement[bool]:
    return (models.c.kind == kind) & (models.c.scope == scope) & (models.c.ticker == ticker)


def _newest_first(which: ColumnElement[bool]) -> Any:
    # With two workers, the job that read older data may be the one that finishes last.
    return (
        select(models.c.id).where(which).order_by(models.c.data_revision.desc(), models.c.id.desc())
    )


def _from_row(row: AnyRow) -> Fitted:
    if row.format > FORMAT or row.kind not in MODELS:
        raise Conflict(f"A newer tickcone trained model {row.id}. Upgrade, or train again.")
    model, weights = MODELS[row.kind], unpack(row.weights)
    of_market = [name for name in weights if name.startswith(_MARKET)]
    market = {name.removeprefix(_MARKET): weights.pop(name) for name in of_market}
    return Fitted(
        kind=row.kind,
        scope=row.scope,
        ticker=row.ticker,
        data_digest=row.data_digest,
        validated_from=row.validated_from,
        pool=row.pool,
        validator=model.from_arrays(unpack(row.validation_weights)),
        forecaster=model.from_arrays(weights),
        pool_digest=row.pool_digest,
        market=Market(**market) if market else None,
        id=row.id,
        format=row.format,
    )
