"""Every error becomes application/problem+json here."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app.db.faults import DatabaseUnusable
from app.schemas.common import Problem, describe_faults
from tickcone import errors
from tickcone.advice import Advice
from tickcone.prices.remedies import replacing

MEDIA_TYPE = "application/problem+json"
_STATUS: dict[type[errors.TickconeError], int] = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.BadInput: 422,
    errors.ProviderError: 502,
    errors.Unavailable: 503,
}
_CODES = {status: kind.code for kind, status in _STATUS.items()}
_CODES |= {401: "key_needed", 405: "bad_method", 408: "too_slow", 500: "internal_error"}
_REMEDIES = {404: "There is no such call. /docs lists them.", 405: "Use another method; see /docs."}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(_problem(status, detail).model_dump_json(), status, headers, MEDIA_TYPE)


def _problem(status: int, detail: str) -> Problem:
    advice = detail if isinstance(detail, Advice) else Advice(_CODES.get(status, "failed"), detail)
    # Users' text may hold lone surrogates, which UTF-8 can't carry.
    fields = json.dumps({"detail": advice, **advice.parts()}, ensure_ascii=False)
    carried = json.loads(fields.encode(errors="replace"))
    return Problem(title=HTTPStatus(status).phrase, status=status, **carried)


def from_error(error: errors.TickconeError) -> Response:
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    may_pass = status == 503 and not isinstance(error, DatabaseUnusable)
    return problem(status, str(error), {"Retry-After": "5"} if may_pass else None)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.TickconeError)
    async def foreseen(_request: Request, error: errors.TickconeError) -> Response:
        return from_error(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return problem(422, "Send the body as JSON, with Content-Type: application/json.")
        return problem(422, describe_faults(error.errors()))

    @app.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> Response:
        if isinstance(cause := error.__cause__, errors.TickconeError):
            return from_error(cause)  # FastAPI wraps whatever is raised while it reads a body.
        if error.status_code == 400:
            return problem(422, f"The body can't be read: {error.detail}")
        detail = _REMEDIES.get(error.status_code, error.detail)
        return problem(error.status_code, detail, error.headers)


_MEANINGS = {
    401: "A key is needed",
    403: "The read key can't write, or the request came from another site",
    404: "Unknown ticker or id",
    409: "Conflict with stored data",
    413: "Too large",
    422: "Bad input, or too little data",
    502: "The provider gave no usable answer",
    503: "The database is away, or the job queue is full",
}
_EXAMPLES = {
    401: "Send the API key as `Authorization: Bearer KEY`.",
    403: "The read key only reads. Use the full key.",
    404: "ACME is not tracked. Refresh it or import its prices first.",
    409: Advice(
        "prices_differ",
        "ACME closed at 80 on 2024-06-07, but the file says 800.",
        replacing("replace the stored prices"),
    ),
    413: "The body is over 64 MiB. Split it.",
    422: "days: Input should be less than or equal to 365.",
    502: "The provider is limiting requests (429). Try later.",
    503: "The database is not available (it gave no answer). Try again shortly.",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """These error answers, for a route's `responses`."""

    def content(status: int) -> dict[str, Any]:
        example = _problem(status, _EXAMPLES[status])
        return {"schema": {"$ref": "#/components/schemas/Problem"}, "example": example.model_dump()}

    return {
        status: {"description": _MEANINGS[status], "content": {MEDIA_TYPE: content(status)}}
        for status in statuses
    }
