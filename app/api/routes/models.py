"""Training and trained models."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import job_responses, render, started, table_responses
from app.api.dependencies import Ctx, Id
from app.schemas.common import WatchlistQuery
from app.schemas.jobs import Job, NarrowedWaitQuery
from app.schemas.models import Model, Models, TrainRequest, ValidationQuery, ValidationSeries
from app.services.forecasting.model_reports import describe_model, list_models, validation_series
from app.services.forecasting.training import request_training
from tickcone.models.table import MODELS

router = APIRouter(tags=["Models"])


@router.post("/models", summary="Train now", response_model=Job, responses=job_responses(404, 413))
async def train(
    ctx: Ctx, query: Annotated[NarrowedWaitQuery, Query()], body: TrainRequest | None = None
) -> Response:
    body = body or TrainRequest()
    if MODELS[body.model].learns_from == "ticker":
        body.tickers = body.tickers or query.tickers
    return started(await request_training(ctx, body, query.wait), query.wait)


@router.get(
    "/models",
    summary="List models, newest first",
    response_model=Models,
    responses=table_responses(404, 413),
)
async def models(ctx: Ctx, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await list_models(ctx, query), query)


@router.get(
    "/models/{id}",
    summary="Show a model's training data, loss curves and validation scores",
    response_model=Model,
    responses=table_responses(404, 409, 413),
)
async def model(ctx: Ctx, id: Id, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await describe_model(ctx, id, query), query)


@router.get(
    "/models/{id}/validation",
    summary="Show actual against predicted prices, on days that the model had not seen",
    response_model=ValidationSeries,
    responses=table_responses(404, 409),
)
async def validation(ctx: Ctx, id: Id, query: Annotated[ValidationQuery, Query()]) -> Response:
    return await render(await validation_series(ctx, id, query), query)
