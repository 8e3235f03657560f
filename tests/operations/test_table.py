"""Declarations name their parts as text, which mypy can't check."""

from collections.abc import AsyncIterator
from pkgutil import resolve_name
from typing import get_args, get_type_hints

import pytest

from app.api.special_routes import SPECIAL_ROUTES
from app.cli.main import COMMANDS
from app.cli.special_commands import SPECIAL_COMMANDS
from app.operations.declaration import Kind
from app.operations.table import OPERATIONS
from app.schemas.common import PATH_TYPES, Report, Waiting
from app.schemas.jobs import Job
from app.services.context import Context

WRITTEN_BY_HAND = ("add_tickers", "get_backtest_rows", "get_metrics")


@pytest.mark.parametrize(
    "operation",
    [one for one in OPERATIONS if one.id not in WRITTEN_BY_HAND],
    ids=lambda one: one.id,
)
def test_the_service_takes_and_gives_what_is_declared(operation):
    service = resolve_name(operation.service)
    hints = get_type_hints(service)
    declared = [
        Context,
        *(get_args(PATH_TYPES[name])[0] for name in operation.path_parameters),
        operation.upload and bytes,
        operation.request_model,
        operation.kind is Kind.FORECAST and Waiting,
    ]
    positional = service.__code__.co_varnames[: service.__code__.co_argcount]
    assert [hints[name] for name in positional] == list(filter(None, declared))

    answer = hints["return"]
    whole_or_paged = (operation.report_model, AsyncIterator[operation.report_model])
    if operation.kind is Kind.FORECAST:
        assert get_args(answer)[0] in (*whole_or_paged, operation.report_model | Job)
    elif operation.kind is Kind.READ:
        assert answer in whole_or_paged
    elif operation.kind is Kind.JOB:
        assert answer is Job
    else:
        assert answer is (operation.report_model or type(None))
    assert not operation.report or operation.report_model.table is not Report.table


def test_requests_carry_nothing_of_a_front_end():
    for operation in OPERATIONS:
        fields = operation.request_model.model_fields if operation.request else {}
        assert not {"format", "wait"} & set(fields), operation.id
        assert operation.argument in (None, *fields), operation.id


def test_ids_and_commands_are_unambiguous():
    ids = [operation.id for operation in OPERATIONS]
    assert len(set(ids)) == len(ids)
    assert set(SPECIAL_ROUTES) <= set(ids)
    assert set(SPECIAL_COMMANDS) <= set(COMMANDS)
    for general, *specific in COMMANDS.values():
        assert [one.path_parameters[:-1] for one in specific] in ([], [general.path_parameters])
    without_command = [operation.id for operation in OPERATIONS if not operation.command]
    assert without_command == ["import_ticker_prices", "get_metrics"]  # The first is `import -t`.


def test_openapi_has_the_declared_ids(lite):
    served = {
        f"{method.upper()} {path}": call["operationId"]
        for path, methods in lite.read("/openapi.json")["paths"].items()
        for method, call in methods.items()
    }
    assert served == {operation.route: operation.id for operation in OPERATIONS}
