"""One call of a tool: its turn, its service, and its answer."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any

from app.assistants.declaration import Tool
from app.assistants.sizing import Answer, Rows, sized
from app.assistants.wording import in_tool_terms
from app.operations.declaration import Kind
from app.schemas.common import Report, Waiting
from app.schemas.jobs import Job
from app.schemas.pages import Pages, joined
from app.services.callers import FEW_TICKERS, take_turns
from app.services.context import Context
from app.services.jobs.queue import wait_for
from app.services.monitoring import worker_is_running
from app.services.series import ticker_rows
from tickcone.errors import BadInput, TickconeError, Unavailable

WAIT_SECONDS = 30  # Many clients give up on a call after a minute.
_MOST_TICKERS = 30  # More forecasts would never fit in an answer.


@dataclass(frozen=True)
class Access:
    ctx: Context
    may_write: bool
    runs_own_jobs: bool = False  # as a command does, so that it needs no server


async def answer_of(tool: Tool, arguments: dict[str, Any], access: Access) -> Answer:
    path, request, size = tool.checked(arguments)
    offset, total = getattr(size, "offset", 0), None
    if tool.reads:
        is_few = "sym" in tool.operation.path_parameters
        is_few |= 0 < len(getattr(request, "tickers", ())) <= FEW_TICKERS
        await take_turns(*access.ctx.turns.to_read(many_tickers=not is_few))
    if tool.row_per_ticker:
        symbols = [row.ticker for row in await ticker_rows(access.ctx, request.tickers)]
        if offset and offset >= len(symbols):
            raise BadInput(f"There are only {len(symbols):,} tickers. Lower `offset`.")
        request.tickers, total = symbols[offset:][: min(size.limit, _MOST_TICKERS)], len(symbols)
    report = await _report(tool, [*path, request], access)
    whole = await joined(report) if report is not None else None

    def shaped() -> Answer:
        answer: Answer = whole.model_dump(mode="json") if whole else {"done": True}
        answer = tool.summarise(answer) if tool.summarise else answer
        rows = None
        if tool.rows:
            rows = Rows(tool.rows, tool.keep, size.limit, offset, total or len(answer[tool.rows]))
            if not tool.row_per_ticker:
                del answer[tool.rows][:offset]
        return sized(answer, rows, partial(in_tool_terms, may_write=access.may_write))

    return await asyncio.to_thread(shaped)


async def _report(tool: Tool, arguments: list[object], access: Access) -> Report | Pages | None:
    ctx, operation = access.ctx, tool.operation
    report: Report | Pages | None
    if operation.kind is Kind.FORECAST:
        report, _ = await operation.call(ctx, *arguments, await _waiting(access))
        if isinstance(report, Job):
            raise _unfinished(report)
    elif operation.kind is Kind.JOB:
        job = await operation.call(ctx, *arguments)
        job = await wait_for(ctx, job.id, (await _waiting(access)).seconds)
        if not job.ended:
            raise _unfinished(job)
        if job.state != "succeeded":
            raise TickconeError(job.error or "It was cancelled.")
        assert operation.report_model
        report = operation.report_model.model_validate(job.result)
    else:
        report = await operation.call(ctx, *arguments)
    return report


async def _waiting(access: Access) -> Waiting:
    has_worker = await worker_is_running(access.ctx)
    seconds = WAIT_SECONDS if has_worker or access.runs_own_jobs else 0
    return Waiting(seconds, access.may_write, access.runs_own_jobs and not has_worker)


def _unfinished(job: Job) -> Unavailable:
    if job.state == "queued":
        return Unavailable(
            f"Job {job.id} ({job.kind}) has yet to start. Call again in a minute; if that doesn't "
            "help, the user should see with `tickcone health` whether a worker runs."
        )
    return Unavailable(f"Job {job.id} ({job.kind}) is {job.progress:.0%} done. Call again shortly.")
