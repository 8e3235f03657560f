"""The endpoints that no declaration can describe. The rest of each route still comes from one."""

import asyncio
from typing import Annotated, Any, TypeVar

from fastapi import Path, Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field, ValidationError

from app.api.answers import Streamed, as_json, started
from app.api.dependencies import Ctx, file_body, uploaded_file
from app.api.guard import too_large
from app.api.metrics import metrics
from app.api.options import FormatOption, WaitOption, own_part
from app.schemas.backtests import BacktestRequest
from app.schemas.common import Id, Symbols, describe_faults
from app.schemas.models import TrainRequest
from app.schemas.tickers import SymbolList
from app.schemas.track_record import RecordQuery
from app.services import watchlist
from app.services.forecasting.backtest_reports import rows_text
from app.services.forecasting.backtests import request_backtest
from app.services.forecasting.training import request_training
from app.services.jobs.queue import wait_for
from tickcone import limits
from tickcone.errors import BadInput

_Listing = TypeVar("_Listing", TrainRequest, BacktestRequest)


class _WaitAndTickers(WaitOption):
    tickers: Symbols = Field([], description="In place of the body's `tickers`")


class _RowsQuery(RecordQuery, FormatOption):
    pass


async def add_tickers(ctx: Ctx, http: Request, query: Annotated[WaitOption, Query()]) -> Response:
    body = await uploaded_file(http)
    is_json = "json" in http.headers.get("content-type", "") or body[:100].lstrip()[:1] == b"{"
    listed = await asyncio.to_thread(_symbol_list, body) if is_json else body
    return await started(ctx, http, await watchlist.add_tickers(ctx, listed), query.wait)


def _symbol_list(body: bytes) -> SymbolList:
    if len(body) > limits.JSON_BYTES:
        raise too_large(limits.JSON_BYTES)
    try:
        return SymbolList.model_validate_json(body)
    except ValidationError as error:
        raise BadInput(f'{describe_faults(error.errors())} Send {{"symbols": ["AAPL"]}}.') from None


async def train_model(
    ctx: Ctx,
    http: Request,
    query: Annotated[_WaitAndTickers, Query()],
    body: TrainRequest | None = None,
) -> Response:
    body = body or TrainRequest()
    body = _with_tickers(body, query)
    return await started(ctx, http, await request_training(ctx, body), query.wait)


async def start_backtest(
    ctx: Ctx, http: Request, query: Annotated[_WaitAndTickers, Query()], body: BacktestRequest
) -> Response:
    body = _with_tickers(body, query)
    return await started(ctx, http, await request_backtest(ctx, body), query.wait)


def _with_tickers(body: _Listing, query: _WaitAndTickers) -> _Listing:
    if not query.tickers:
        return body
    if body.tickers and set(body.tickers) != set(query.tickers):
        raise BadInput("tickers differs between the address and the body. Give it once.")
    try:
        return body.model_validate(body.model_dump(exclude_unset=True) | {"tickers": query.tickers})
    except ValidationError as error:
        raise BadInput(describe_faults(error.errors())) from None


async def get_backtest_rows(
    ctx: Ctx, id: Annotated[Id, Path()], query: Annotated[_RowsQuery, Query()]
) -> Response:
    as_csv = query.format == "csv"
    text = await rows_text(ctx, id, own_part(RecordQuery, query), as_csv=as_csv)
    return Streamed(text, query.format, cacheable=False)


async def get_job(
    ctx: Ctx, id: Annotated[Id, Path()], query: Annotated[WaitOption, Query()]
) -> Response:
    return as_json(await wait_for(ctx, id, query.wait))


_LIST_BODY = file_body("text/plain", "AAPL\nNASDAQ:MSFT  # a comment\nBTC-USD\n")
_LIST_BODY["requestBody"]["content"]["application/json"] = {
    "schema": SymbolList.model_json_schema()
}

# By operation id: the arguments of `add_api_route` that differ from the declared ones.
SPECIAL_ROUTES: dict[str, dict[str, Any]] = {
    "add_tickers": {"endpoint": add_tickers, "openapi_extra": _LIST_BODY},
    "train_model": {"endpoint": train_model},
    "start_backtest": {"endpoint": start_backtest},
    "get_backtest_rows": {"endpoint": get_backtest_rows},
    "get_job": {"endpoint": get_job},
    "get_metrics": {"endpoint": metrics, "status_code": 200, "response_class": PlainTextResponse},
}
