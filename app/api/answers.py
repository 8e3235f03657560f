"""Turns reports and jobs into responses."""

import asyncio
from hashlib import blake2b
from typing import Any

from fastapi import Response
from pydantic import BaseModel

from app.api.problems import documented
from app.schemas.common import Report, TableQuery
from app.schemas.csv_text import to_csv
from app.schemas.jobs import Job

CSV = "text/csv; charset=utf-8"
Responses = dict[int | str, dict[str, Any]]


def table_responses(*errors: int) -> Responses:
    return {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}, **documented(*errors)}


def job_responses(*errors: int) -> Responses:
    return {
        200: {"description": "The job ended within `wait`, whether it succeeded or failed"},
        202: {"model": Job, "description": "The job is queued or running; follow `Location`"},
        **documented(*errors),
    }


async def render(report: Report, request: TableQuery, *, cacheable: bool = True) -> Response:
    """An answer with an ETag is served again from memory until something is written."""

    def respond() -> Response:
        if request.format == "csv":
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


def started(job: Job, wait: float) -> Response:
    """A caller who didn't ask to wait gets 202, however quick the worker was."""
    return job_answer(job) if wait else as_json(job, 202, f"/jobs/{job.id}")
