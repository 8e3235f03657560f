"""What a stored model was trained on, and how it did."""

import asyncio
from collections.abc import Sequence

import numpy as np
from sqlalchemy import or_, select

from app.db.record_blocks import HORIZONS
from app.db.tables import models, validations
from app.schemas.common import WatchlistQuery
from app.schemas.models import (
    Model,
    Models,
    ModelSummary,
    TickerScores,
    ValidationPoint,
    ValidationQuery,
    ValidationSeries,
)
from app.services.context import Context
from app.services.forecasting import registry
from app.services.forecasting.pool import load_history, scope_of
from app.services.forecasting.registry import Fitted, digest_of
from app.services.missing import not_stored
from app.services.series import load_series, ticker_rows
from tickcone.advice import Advice, Remedy
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.scoring import band
from tickcone.models.distribution import MEDIAN
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.table import FORMAT
from tickcone.models.usable import MIN_BARS

_TICKERS_AT_ONCE = 200
_SUMMARY = select(*(models.c[name] for name in ModelSummary.model_fields))


async def list_models(ctx: Context, request: WatchlistQuery) -> Models:
    query = _SUMMARY.order_by(models.c.id.desc())
    if request.tickers:
        scopes = {scope_of(row.ticker) for row in await ticker_rows(ctx, request.tickers)}
        pooled = models.c.ticker.is_(None) & models.c.scope.in_(scopes)
        query = query.where(or_(pooled, models.c.ticker.in_(request.tickers)))
    return Models(models=[ModelSummary(**row._asdict()) for row in await ctx.db.rows(query)])


async def describe_model(ctx: Context, model_id: int, request: WatchlistQuery) -> Model:
    row = await ctx.db.row(_SUMMARY.add_columns(models.c.details).where(models.c.id == model_id))
    if not row or not (model := await registry.load(ctx, model_id)):
        raise _unknown(model_id)
    series = await validation_series(ctx, model_id, ValidationQuery()) if model.ticker else None
    return Model(
        **row._asdict(),
        **row.details,
        outdated=await _is_outdated(ctx, model),
        steps=_steps(model.forecaster),
        validation_steps=_steps(model.validator),
        loss_curve=_loss_curve(model.forecaster),
        validation_loss_curve=_loss_curve(model.validator),
        validation=await _scores(ctx, model_id, request.tickers),
        validation_series=series.points if series else None,
    )


async def _scores(ctx: Context, model_id: int, asked: Sequence[str]) -> list[TickerScores]:
    """A few tickers at a time, since far more is stored of each than is shown."""
    validated = select(validations.c.ticker).filter_by(model_id=model_id)
    symbols = sorted(set(asked) or {row.ticker for row in await ctx.db.rows(validated)})
    return [
        TickerScores(ticker=validation.ticker, **vars(assessment))
        for first in range(0, len(symbols), _TICKERS_AT_ONCE)
        for validation in await registry.stored_validations(
            ctx, model_id, symbols[first : first + _TICKERS_AT_ONCE], with_forecasts=False
        )
        for assessment in filter(None, map(validation.assessment, HORIZONS))
    ]


async def _is_outdated(ctx: Context, model: Fitted) -> bool:
    rows = await ticker_rows(ctx, [model.ticker] if model.ticker else [])
    served = [row for row in rows if scope_of(row.ticker) == model.scope]
    return (model.data_digest, model.format) != (digest_of(served), FORMAT)


def _steps(forecaster: Forecaster) -> int | None:
    """A curve that comes without its `steps` has a point for each."""
    return int(forecaster.to_arrays().get("steps", len(_loss_curve(forecaster)))) or None


def _loss_curve(forecaster: Forecaster) -> list[float]:
    return list(forecaster.to_arrays().get("loss_curve", []))


async def validation_series(
    ctx: Context, model_id: int, request: ValidationQuery
) -> ValidationSeries:
    is_kept = await ctx.db.row(select(models.c.id).filter_by(id=model_id))
    if not is_kept or not (model := await registry.load(ctx, model_id)):
        raise _unknown(model_id)
    if not (symbol := request.ticker or model.ticker):
        cause = f"Model {model_id} serves the whole watchlist."
        raise BadInput(Advice("no_ticker", cause, Remedy("name a ticker", {"ticker": None})))
    if model.ticker not in (None, symbol) or model.scope != scope_of(symbol):
        others = Remedy("list the others", call="GET /models")
        raise BadInput(Advice("bad_input", f"Model {model_id} doesn't serve {symbol}.", others))
    history = await load_history(ctx, await load_series(ctx, symbol), model.kind)
    market, _ = await registry.market_for(ctx, model)
    points = await asyncio.to_thread(_points, model, history, market, request.horizon)
    points = [point for point in points if request.holds(point.date)]
    return ValidationSeries(ticker=symbol, horizon=request.horizon, points=points)


def _points(model: Fitted, history: History, market: Market, horizon: int) -> list[ValidationPoint]:
    bars = history.bars
    first = max(int(np.searchsorted(bars.date, model.cut)), MIN_BARS - 1)
    if not len(origins := np.arange(first, len(bars) - horizon)):
        return []
    quantiles = model.validator.predict(history, market, origins, [horizon])[:, 0]
    prices = bars.close[origins, None] * np.exp(quantiles)
    outcomes = bars[origins + horizon]
    columns = (outcomes.date, outcomes.close, prices[:, MEDIAN], *band(prices, 80))
    return [
        ValidationPoint(date=day, actual=actual, predicted=predicted, lo80=low, hi80=high)
        for day, actual, predicted, low, high in zip(*(c.tolist() for c in columns), strict=True)
    ]


def _unknown(model_id: int) -> NotFound:
    return not_stored(f"There is no model {model_id}; old ones are pruned.", "GET /models")
