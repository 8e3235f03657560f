"""Turns reports and jobs into responses."""

import asyncio
from hashlib import blake2b

from fastapi import Response
from pydantic import BaseModel

from app.api.options import Format
from app.schemas.common import Report
from app.schemas.csv_text import to_csv
from app.schemas.jobs import Job
from app.services.context import Context
from app.services.jobs.queue import wait_for

CSV = "text/csv; charset=utf-8"


async def render(report: Report, format: Format, *, cacheable: bool = True) -> Response:
    """An answer with an ETag is served again from memory until something is written."""

    def respond() -> Response:
        if format == "csv":
            response = Response(to_csv(report.table()), media_type=CSV)
        else:
            response = as_json(report)
        response.headers["Cache-Control"] = "private, no-cache" if cacheable else "no-store"
        if cacheable:
            response.headers["ETag"] = f'"{blake2b(response.body, digest_size=12).hexdigest()}"'
        return response

    return await asyncio.to_thread(respond)


def as_json(answer: BaseModel, status: int = 200, location: str | None = None) -> Response:
    headers = {"Location": location} if location else None
    return Response(answer.model_dump_json(), status, headers, "application/json")


def job_answer(job: Job) -> Response:
    return as_json(job, 200 if job.ended else 202, f"/jobs/{job.id}")


async def started(ctx: Context, job: Job, wait: float) -> Response:
    """A caller who didn't ask to wait gets 202, however quick the worker was."""
    if not wait:
        return as_json(job, 202, f"/jobs/{job.id}")
    return job_answer(await wait_for(ctx, job.id, wait))
