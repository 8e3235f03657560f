"""Commands that change the watchlist."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.base import FAILED, Format, Output, Replace, Screen, Symbols, answer, given, run_async
from tickcone import limits
from tickcone.errors import BadInput, TickconeError, TooLarge

if TYPE_CHECKING:
    from app.schemas.common import Report
    from app.schemas.prices import ImportOptions, ImportReport
    from app.schemas.tickers import RefreshReport
    from app.services.context import Context

commands = typer.Typer()
_PRICE_FILES = {".csv", ".tsv", ".txt", ".xlsx"}


@commands.command()
def add(
    symbols: Annotated[list[str], typer.Argument(help="Symbols, or a text file that lists them.")],
    output: Output = Format.table,
) -> None:
    """Start tracking tickers, and download their prices."""
    from app.cli.progress import finished
    from app.schemas.tickers import RefreshReport, SymbolList
    from app.services.watchlist import add_tickers

    async def operation(ctx: "Context") -> RefreshReport:
        files = [Path(name) for name in symbols if _names_a_list(name)]
        if files and len(symbols) > 1:
            raise BadInput("Give either symbols or one list file.")
        job = await add_tickers(ctx, _read(files[0]) if files else SymbolList(symbols=symbols))
        return RefreshReport.model_validate((await finished(ctx, job, "Downloading")).result)

    _exit_if_any_failed(answer(operation, output))


@commands.command()
def refresh(
    symbols: Symbols = None,
    replace: Replace = False,
    screen: Screen = True,
    output: Output = Format.table,
) -> None:
    """Download the newest prices."""
    from app.cli.progress import finished
    from app.schemas.common import WatchlistQuery
    from app.schemas.tickers import RefreshOutcome, RefreshQuery, RefreshReport
    from app.services.prices.refresh import downloaded_symbols, each_outcome, request_refresh

    async def operation(ctx: "Context") -> RefreshReport:
        wanted = WatchlistQuery(tickers=symbols or []).tickers or await downloaded_symbols(ctx)
        report = RefreshReport(tickers=[])

        # A job for each, since only that takes options and moves an imported ticker.
        async def refresh_one(symbol: str) -> RefreshOutcome:
            job = await request_refresh(ctx, symbol, RefreshQuery(replace=replace, screen=screen))
            label = f"{symbol} ({len(report.tickers) + 1} of {len(wanted)})"
            return RefreshOutcome.model_validate((await finished(ctx, job, label)).result)

        async for outcome in each_outcome(wanted, refresh_one):
            report.tickers.append(outcome)
        return report

    _exit_if_any_failed(answer(operation, output))


@commands.command("import")
def import_files(
    files: Annotated[
        list[Path], typer.Argument(exists=True, help="Price files, or folders of them.")
    ],
    ticker: Annotated[
        str | None,
        typer.Option("--ticker", "-t", help="By default what the file says, or else its name."),
    ] = None,
    replace: Replace = False,
    screen: Screen = True,
    date_order: Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="point|comma")] = None,
    timezone: Annotated[str | None, typer.Option(help="For stamps that are instants.")] = None,
    currency: Annotated[str | None, typer.Option(help="The quoted unit, such as GBp.")] = None,
    output: Output = Format.table,
) -> None:
    """Import CSV, TXT or xlsx price files. Each file is stored whole or not at all."""
    from app.schemas.prices import ImportOptions
    from app.services.prices.imports import import_one
    from tickcone.prices.symbols import parse_symbol

    how = given(date_order=date_order, decimal=decimal, timezone=timezone, currency=currency)
    paths = [path for name in files for path in _price_files(name)]

    async def operation(ctx: "Context") -> "Report":
        options = ImportOptions(replace=replace, screen=screen, **how)
        if not paths or (ticker and len(paths) > 1):
            raise BadInput(
                f"Found {len(paths)} price files. Give at least one; with --ticker, just one."
            )
        if ticker:
            return await import_one(ctx, parse_symbol(ticker), _read(paths[0]), options)
        return await _import_each(ctx, paths, options)

    answer(operation, output)


async def _import_each(
    ctx: "Context", paths: list[Path], options: "ImportOptions"
) -> "ImportReport":
    from app.cli.progress import progress_bars
    from app.schemas.prices import ImportReport
    from app.services.prices.imports import import_prices

    total = ImportReport(tickers=[], skipped=[])
    with progress_bars() as bars:
        for done, path in enumerate(bars.track(paths, description="Importing")):
            try:
                report = await import_prices(ctx, _read(path), options, if_unnamed=path.stem)
            except TickconeError as error:
                before = f" The {done} files before it were imported." if done else ""
                raise type(error)(f"{path.name}: {error}{before}") from error
            total.tickers += report.tickers
            total.skipped += report.skipped
    return total


@commands.command()
def simulate(
    symbol: Annotated[str, typer.Argument(help="SIM- is put in front if missing.")],
    days: int | None = None,
    seed: int | None = None,
    parameters: Annotated[
        dict[str, object] | None,
        typer.Option(parser=json.loads, metavar="JSON", help="Constants, as '{\"noise\": 0.5}'."),
    ] = None,
    output: Output = Format.table,
) -> None:
    """Make a ticker from the price equation."""
    from app.schemas.simulation_requests import SimulationRequest
    from app.services.simulations import create_simulation

    body = given(symbol=symbol, days=days, seed=seed, parameters=parameters)
    answer(lambda ctx: create_simulation(ctx, SimulationRequest(**body)), output)


@commands.command("list")
def list_tickers(symbols: Symbols = None, output: Output = Format.table) -> None:
    """Show the watchlist."""
    from app.schemas.common import WatchlistQuery
    from app.services.watchlist import watchlist

    answer(lambda ctx: watchlist(ctx, WatchlistQuery(tickers=symbols or [])), output)


@commands.command()
def remove(symbol: str) -> None:
    """Remove a ticker with its prices, models and track record."""
    from app.services.context import open_context
    from app.services.watchlist import remove_ticker
    from app.settings import load_settings
    from tickcone.prices.symbols import parse_symbol

    async def main() -> None:
        async with open_context(load_settings()) as ctx:
            await remove_ticker(ctx, parse_symbol(symbol))

    run_async(main)


def _names_a_list(name: str) -> bool:
    return Path(name).suffix.lower() in _PRICE_FILES or Path(name).is_file() or "/" in name


def _price_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() in _PRICE_FILES)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.UPLOAD_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None
    if len(data) > limits.UPLOAD_BYTES:
        raise TooLarge(f"The file is over {limits.UPLOAD_BYTES // limits.MIB} MiB. Split it.")
    return data


def _exit_if_any_failed(report: "RefreshReport") -> None:
    if any(outcome.state == "failed" for outcome in report.tickers):
        raise typer.Exit(FAILED)
