"""Makes a command from the declarations of the operations that it stands for."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from pydantic import create_model

from app.cli.base import Format, Invocation, Output
from app.cli.options import fields_of, parameter
from app.cli.special_commands import SPECIAL_COMMANDS
from app.cli.wording import flag
from app.operations.declaration import Kind, Operation
from app.schemas.common import PATH_TYPES, Report, Waiting
from app.schemas.pages import Pages
from tickcone import limits
from tickcone.errors import Unavailable
from tickcone.files.paths import read_bytes

if TYPE_CHECKING:
    from app.services.context import Context

_ARGUMENT_NAMES = {"sym": "symbol"}


def command_function(operations: Sequence[Operation]) -> Callable[..., None]:
    """A function for Typer. Of two operations, the general one comes first."""
    general, specific = operations[0], operations[-1]
    special = SPECIAL_COMMANDS.get(general.command or "")
    # A special command has its own arguments after the invocation, and takes only the options.
    own = list(signature(special).parameters.values())[1:] if special else _arguments(operations)
    options = _options(operations)

    def command(output: Format = Format.table, **values: Any) -> None:
        arguments = {one.name: values.pop(one.name) for one in own}
        if listed := values.pop("listed", None):
            name = general.argument or ""
            values[name] = [*listed, *(values[name] or ())]
        invocation = Invocation(general, values, output)
        if special:
            return special(invocation, **arguments)
        if specific is not general:
            invocation.operation = _chosen(general, specific, arguments, values)
        return invocation.answer(lambda ctx: _perform(ctx, invocation, arguments))

    parameters = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in own] + options
    if (special or specific.report) and not any(one.name == "format" for one in own):
        output = Parameter("output", Parameter.KEYWORD_ONLY, annotation=Output)
        parameters.append(output.replace(default=Format.table))
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


def _arguments(operations: Sequence[Operation]) -> list[Parameter]:
    general, specific = operations[0], operations[-1]
    arguments = []
    for name in specific.path_parameters:
        required = name in general.path_parameters
        argument = typer.Argument(
            metavar=_shown(name), help=None if required else f"{specific.summary}."
        )
        arguments.append(parameter(name, str | None, argument, required=required))
    if specific.upload:
        file = typer.Argument(exists=True, dir_okay=False)
        arguments.append(parameter("file", Path, file, required=True))
    return arguments


def _options(operations: Sequence[Operation]) -> list[Parameter]:
    by_operation = [
        {field.name: field for field in fields_of(one.request_model)} for one in operations
    ]
    of_general, of_specific = by_operation[0], by_operation[-1]
    options = []
    for name, field in (of_specific | of_general).items():
        if name == operations[0].argument:
            options.append(field.argument())
            if not field.is_list:
                continue
        note = ""
        if name not in of_general or name not in of_specific:
            side = "Without" if name in of_general else "With"
            note = f"{side} the {_shown(operations[-1].path_parameters[-1])}"
        options.append(field.option(note))
    return options


def _chosen(
    general: Operation, specific: Operation, arguments: dict[str, Any], values: dict[str, Any]
) -> Operation:
    deciding = specific.path_parameters[-1]
    chosen = specific if arguments[deciding] else general
    known = {*(chosen.request_model.model_fields if chosen.request_model else ())}
    if misplaced := [name for name in values if values[name] is not None and name not in known]:
        side = "without" if chosen is specific else "with"
        raise typer.BadParameter(f"{flag(min(misplaced))} goes {side} the {_shown(deciding)}.")
    return chosen


def _shown(path_parameter: str) -> str:
    return _ARGUMENT_NAMES.get(path_parameter, path_parameter)


async def _perform(
    ctx: "Context", invocation: Invocation, given: dict[str, Any]
) -> Report | Pages | None:
    operation = invocation.operation
    types: dict[str, Any] = {name: PATH_TYPES[name] for name in operation.path_parameters}
    path = dict(create_model("Path", **types).model_validate(given))
    file = read_bytes(given["file"]) if operation.upload else None
    arguments = (*path.values(), file, invocation.request())
    report: Report | Pages | None
    if operation.kind is Kind.JOB:
        from app.cli.progress import finished

        job = await finished(ctx, await operation.call(ctx, *arguments), "Working")
        report = (
            operation.report_model.model_validate(job.result) if operation.report_model else None
        )
    elif operation.kind is Kind.FORECAST:
        from app.cli.progress import running_own_jobs

        waiting = Waiting(limits.WAIT_SECONDS, may_train=True, for_newest_model=True)
        async with running_own_jobs(ctx, "Training"):
            report, pending = await operation.call(ctx, *arguments, waiting)
        if report is pending:
            raise Unavailable(f"The model is still training (job {pending.id}). Ask again.")
    else:
        report = await operation.call(ctx, *arguments)
    return report
