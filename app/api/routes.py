"""Makes each operation's route from its declaration."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from inspect import Parameter, Signature
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import FastAPI, Path, Query, Request, Response
from pydantic import BaseModel

from app.api.answers import as_json, job_answer, render, started
from app.api.checked_route import CheckedRoute
from app.api.dependencies import Ctx, file_body, uploaded_file
from app.api.options import FormatOption, ModelWaitOption, WaitOption, own_part, with_options
from app.api.problems import documented
from app.api.special_routes import SPECIAL_ROUTES
from app.operations.declaration import Kind, Operation
from app.operations.table import SECTIONS
from app.schemas.common import PATH_TYPES, Body, Waiting
from app.schemas.jobs import Job
from app.services.context import Context

_OPTIONS: dict[Kind, list[type[BaseModel]]] = {
    Kind.READ: [FormatOption],
    Kind.FORECAST: [FormatOption, ModelWaitOption],
    Kind.JOB: [WaitOption],
    Kind.PLAIN: [],
}


def add_routes(app: FastAPI) -> None:
    for section, operations in SECTIONS.items():
        for operation in operations:
            parts = SPECIAL_ROUTES.get(operation.id) or {"endpoint": _endpoint(operation)}
            parts = _documentation(operation) | parts | {"route_class_override": CheckedRoute}
            app.router.add_api_route(operation.path, tags=[section], **parts)


def _endpoint(operation: Operation) -> Callable[..., Awaitable[Response]]:
    model = operation.request_model
    body_model = model if model and issubclass(model, Body) else None
    query_model = None if body_model else model

    async def endpoint(
        ctx: Context, http: Request, query: Any = None, body: Any = None, **path: object
    ) -> Response:
        request = own_part(query_model, query) if query_model else body
        waiting = None
        if operation.kind is Kind.FORECAST:
            waiting = Waiting(query.wait, may_train=http.scope["may_write"])
        async with ctx.import_slots if operation.upload else nullcontext():
            file = await uploaded_file(http) if operation.upload else None
            in_order = [path[name] for name in operation.path_parameters]
            answer = await operation.call(ctx, *in_order, file, request, waiting)
        return await _respond(ctx, http, operation, answer, query)

    # FastAPI reads what to pass, and what to document, from the signature.
    takes: dict[str, Any] = {"ctx": Ctx, "http": Request}
    takes |= {name: Annotated[PATH_TYPES[name], Path()] for name in operation.path_parameters}
    if query_model or _OPTIONS[operation.kind]:
        takes["query"] = Annotated[with_options(query_model, *_OPTIONS[operation.kind]), Query()]
    if body_model:
        takes["body"] = body_model
    endpoint.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind) for name, kind in takes.items()]
    )
    return endpoint


async def _respond(
    ctx: Context, http: Request, operation: Operation, answer: Any, options: Any
) -> Response:
    match operation.kind:
        case Kind.READ:
            return render(answer, options.format, cacheable=operation.cacheable)
        case Kind.FORECAST:
            report, pending = answer
            if isinstance(report, Job):
                return job_answer(report)
            return render(report, options.format, cacheable=not pending)
        case Kind.JOB:
            return await started(ctx, http, answer, options.wait)
        case Kind.PLAIN if operation.creates:
            fields = {name: quote(str(value)) for name, value in answer}
            return as_json(answer, 201, operation.creates.format_map(fields))
        case Kind.PLAIN:
            return as_json(answer) if operation.report else Response(status_code=204)


def _documentation(operation: Operation) -> dict[str, Any]:
    answers: dict[int | str, dict[str, Any]] = {}
    if operation.kind in (Kind.READ, Kind.FORECAST):
        answers[200] = {"content": {"text/csv": {"schema": {"type": "string"}}}}
    # An answer for the whole watchlist lists what still trains under `skipped`.
    if operation.kind is Kind.FORECAST and operation.path_parameters:
        still_training = "The model asked for was still training after `wait`"
        answers[202] = {"model": Job, "description": still_training}
    if operation.kind is Kind.JOB:
        answers[200] = {
            "description": "The job ended within `wait`, whether it succeeded or failed"
        }
        answers[202] = {
            "model": Job,
            "description": "The job is queued or running; follow `Location`",
        }
    answer_model = Job if operation.kind is Kind.JOB else operation.report_model
    return {
        "methods": [operation.method],
        "operation_id": operation.id,
        "name": operation.id,
        "summary": operation.summary,
        "response_model": answer_model,
        "status_code": 201 if operation.creates else 200 if answer_model else 204,
        "responses": answers | documented(*operation.errors, 401, 403, 422, 503),
        "openapi_extra": file_body("text/csv", operation.upload) if operation.upload else None,
    }
