"""Slow work."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import as_json, render, table_responses
from app.api.dependencies import Ctx, Id
from app.api.problems import documented
from app.schemas.jobs import Job, JobQuery, Jobs, WaitQuery
from app.services.jobs import queue

router = APIRouter(tags=["Jobs"])


@router.get(
    "/jobs", summary="List jobs, newest first", response_model=Jobs, responses=table_responses(413)
)
async def jobs(ctx: Ctx, query: Annotated[JobQuery, Query()]) -> Response:
    return await render(await queue.list_jobs(ctx, query), query, cacheable=False)


@router.get(
    "/jobs/{id}",
    summary="Show a job, or wait for it",
    response_model=Job,
    responses=documented(404),
)
async def job(ctx: Ctx, id: Id, query: Annotated[WaitQuery, Query()]) -> Response:
    return as_json(await queue.wait_for(ctx, id, query.wait))


@router.delete(
    "/jobs/{id}", summary="Cancel a job", response_model=Job, responses=documented(404, 409, 413)
)
async def cancel(ctx: Ctx, id: Id) -> Response:
    return as_json(await queue.cancel(ctx, id))
