"""What all commands share: the way from an operation to output and an exit code."""

import sys
from collections.abc import Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from app.cli.wording import printable
from app.operations.declaration import Operation
from tickcone import errors

if TYPE_CHECKING:
    from app.schemas.common import Report
    from app.schemas.pages import Pages
    from app.services.context import Context

FAILED = 1
_EXIT_CODES = {errors.BadInput: 2, errors.TooLarge: 2, errors.NotFound: 3, errors.Conflict: 4}


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


Output = Annotated[Format, typer.Option("--format", "-f", help="json and csv are the API's.")]


@dataclass
class Invocation:
    """One use of a command."""

    operation: Operation
    options: dict[str, Any]  # by the request's field, and None where the user gave none
    output: Format

    def request(self) -> Any:
        """The operation's request, if it takes one."""
        model = self.operation.request_model
        given = {name: value for name, value in self.options.items() if value is not None}
        return model.model_validate(given) if model else None

    def answer(self, work: Callable[["Context"], Awaitable["Report | Pages | None"]]) -> None:
        """Runs `work` on the configured database, and prints its report."""
        fields = {*self.options, "format"}

        async def main() -> None:
            from app.cli.tables import show
            from app.providers.notifier import receivers_of
            from app.schemas.common import Report
            from app.services.context import open_context
            from app.settings import load_settings

            settings, writes = load_settings(), self.operation.method != "GET"
            if writes:
                receivers_of(settings.notify)  # refuses a bad address
            async with open_context(settings) as ctx:
                try:
                    answer = await work(ctx)
                    if answer is not None:
                        await show(answer, self.output, fields)
                finally:  # A command that failed may have stored some bars.
                    if writes:
                        await _tell(ctx)
            if isinstance(answer, Report) and answer.has_failures():
                raise typer.Exit(FAILED)

        run_async(main, fields=fields)


async def _tell(ctx: "Context") -> None:
    from app.worker.telling import tell_once

    try:
        troubles = await tell_once(ctx)
    except errors.TickconeError as error:
        troubles = [str(error)]
    for trouble in troubles:
        print(f"Messages: {trouble}", file=sys.stderr)


def run_async(
    main: Callable[[], Coroutine[Any, Any, None]],
    *,
    quiet: bool = True,
    fields: Collection[str] = (),
) -> None:
    """`fields` are those of the command's options that an error's remedy may name."""
    import asyncio
    import logging
    from importlib.util import find_spec

    from pydantic import ValidationError

    from app.logs import configure_logs
    from app.schemas.common import describe_faults

    configure_logs(logging.ERROR if quiet else logging.INFO)
    run: Callable[[Coroutine[Any, Any, None]], None] = asyncio.run
    if not quiet and find_spec("uvloop"):  # There is none for Windows.
        import uvloop

        run = uvloop.run
    try:
        run(main())
    except ValidationError as error:
        _fail(describe_faults(error.errors()), fields, _EXIT_CODES[errors.BadInput])
    except errors.TickconeError as error:
        _fail(str(error), fields, _EXIT_CODES.get(type(error), FAILED))


def _fail(message: str, fields: Collection[str], code: int) -> NoReturn:
    print(f"Error: {printable(message, fields)}", file=sys.stderr)
    raise typer.Exit(code)
