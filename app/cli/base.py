"""What all commands share: options, and the way from an operation to output and an exit code."""

import sys
from collections.abc import Awaitable, Callable, Coroutine
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from tickcone import __version__, errors

if TYPE_CHECKING:
    from app.schemas.common import Report
    from app.services.context import Context

cli = typer.Typer(
    help="Daily prices, quarterly trends, PCA, and forecast ranges with their evidence.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Answer = TypeVar("Answer", bound="Report")

FAILED = 1
_EXIT_CODES = {errors.BadInput: 2, errors.TooLarge: 2, errors.NotFound: 3, errors.Conflict: 4}


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


Output = Annotated[Format, typer.Option("--format", "-f", help="json and csv are the API's.")]
Start = Annotated[str | None, typer.Option(metavar="DATE", help="The first date, inclusive.")]
End = Annotated[str | None, typer.Option(metavar="DATE", help="The last date, inclusive.")]
Symbols = Annotated[list[str] | None, typer.Argument(help="By default, the whole watchlist.")]
Tickers = Annotated[
    str | None, typer.Option(metavar="A,B", help="By default, the whole watchlist.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Overrule stored bars that disagree.")]
Screen = Annotated[bool, typer.Option(help="Hold back bad prints and mend unit flips.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def given(**options: object) -> dict[str, Any]:
    """Only the options that the user set, so that defaults stay in the request models."""
    return {name: value for name, value in options.items() if value is not None}


def run_async(main: Callable[[], Coroutine[Any, Any, None]], *, quiet: bool = True) -> None:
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
        fail(describe_faults(error.errors()), _EXIT_CODES[errors.BadInput])
    except errors.TickconeError as error:
        fail(str(error), _EXIT_CODES.get(type(error), FAILED))


def fail(message: str, code: int = FAILED) -> None:
    from app.cli.tables import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    raise typer.Exit(code)


def answer(operation: Callable[["Context"], Awaitable[Answer]], output: Format) -> Answer:
    """Runs the operation on the configured database, and prints its report."""
    reports = []

    async def main() -> None:
        from app.cli.tables import show
        from app.services.context import open_context
        from app.settings import load_settings

        async with open_context(load_settings()) as ctx:
            reports.append(await operation(ctx))
        show(reports[0], output)

    run_async(main)
    return reports[0]
