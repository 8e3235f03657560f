"""Commands that run and look after the service."""

import signal
from typing import Annotated

import typer

from app.cli.base import run_async

commands = typer.Typer()
_KEY_OF_A_COPY = {
    origin: f"A server on it takes TICKCONE_API_KEY if that is set, and otherwise {key}."
    for origin, key in {
        "source": "only the generated key of the database that was copied; "
        "`tickcone key` replaces that",
        "target": "the generated key that the target had before",
        "none": "generates a key at the first start that needs one",
    }.items()
}


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, a key is required.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Add simulated SIM- tickers.")] = False,
    worker: Annotated[bool, typer.Option(help="Also run jobs and the nightly refresh.")] = True,
) -> None:
    """Migrate the database, then run the API, the worker and the schedule."""
    from app.cli import serving
    from app.settings import load_settings

    run_async(
        lambda: serving.serve(load_settings(), host, port, demo=demo, worker=worker), quiet=False
    )


@commands.command()
def worker() -> None:
    """Run jobs and the nightly refresh, without the API."""
    from app.cli import serving
    from app.settings import load_settings

    run_async(lambda: serving.work(load_settings()), quiet=False)


@commands.command()
def mcp(
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer only the tools that read.")
    ] = False,
) -> None:
    """Serve an assistant over standard input and output, by the Model Context Protocol."""
    from contextlib import nullcontext

    from app.assistants.calls import Access
    from app.assistants.server import serve_over_stdio
    from app.services.context import open_context
    from app.settings import load_settings
    from app.worker.loop import working

    async def main() -> None:
        async with (
            open_context(load_settings()) as ctx,
            nullcontext() if read_only else working(ctx, only_awaited=True),
        ):
            await serve_over_stdio(Access(ctx, not read_only, runs_own_jobs=not read_only))

    run_async(main)


@commands.command()
def key() -> None:
    """Replace the generated API key, and print the new one."""
    from app.services.context import open_context
    from app.services.keys import generate_key
    from app.settings import load_settings
    from tickcone.errors import Conflict

    async def main() -> None:
        settings = load_settings()
        if settings.api_key:
            raise Conflict("TICKCONE_API_KEY is set, so no generated key is used. Change that.")
        async with open_context(settings) as ctx:
            print(await generate_key(ctx, replace=True))

    run_async(main)


@commands.command()
def copy_database(
    target: Annotated[
        str, typer.Argument(envvar="TICKCONE_TARGET_URL", help="The URL of an empty database.")
    ],
) -> None:
    """Copy everything into another database: from SQLite to MySQL, or as a backup."""
    from app.db import copy
    from app.db.engines import configured_url, parse_url
    from app.settings import load_settings

    def copied(table: str, rows: int) -> None:
        lines.append(f"{table}: {rows:,} rows")

    async def main() -> None:
        settings = load_settings()
        key = await copy.copy_database(configured_url(settings), parse_url(target), copied)
        print(*lines, "The copy is whole.", _KEY_OF_A_COPY[key], sep="\n")

    lines: list[str] = []  # Printed at the end, since until then none of it is stored.
    # Ends the copy as Ctrl-C does, so that it clears up after itself.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A script's `&` has it ignored.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    run_async(main)
