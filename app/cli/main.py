"""The entry point. Only the command that runs gets its options, so `--help` is instant."""

import atexit
import gc
import os
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from app.cli import admin
from app.cli.special_commands import SPECIAL_COMMANDS
from app.operations.declaration import Operation
from app.operations.table import OPERATIONS
from tickcone import __version__

COMMANDS: dict[str, list[Operation]] = {one.command: [] for one in OPERATIONS if one.command}
for _operation in sorted(OPERATIONS, key=lambda one: len(one.path_parameters)):
    if _operation.command:
        COMMANDS[_operation.command].append(_operation)


class _LazyGroup(TyperGroup):
    """Lists commands by their summaries, and builds one in full when it is named."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name in COMMANDS:
            from app.cli.commands import command_function

            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            alone.command(name, help=_help(name))(command_function(COMMANDS[name]))
            command = typer.main.get_command(alone)
        return name, command, rest


def _help(command: str) -> str | None:
    if special := SPECIAL_COMMANDS.get(command):
        return special.__doc__
    return f"{COMMANDS[command][0].summary}."


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def run() -> None:
    # Set before NumPy loads: more BLAS threads only spin on matrices as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector runs so often that it takes a fifth of a large import's time.
    gc.set_threshold(50_000)
    cli = typer.Typer(
        cls=_LazyGroup,
        callback=_options,
        help="Daily prices, quarterly trends, PCA, and forecast ranges with their evidence.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in COMMANDS:
        cli.command(name, help=_help(name))(lambda: None)
    cli.add_typer(admin.commands)
    # At exit the collector would walk every loaded module's objects, for a tenth of a second.
    atexit.register(gc.freeze)
    cli(prog_name="tickcone")
