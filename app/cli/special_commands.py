"""The commands that do more than call their operation. Each still gets its request's options."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.base import Invocation
from app.cli.holding import hold
from tickcone.advice import Remedy, joined
from tickcone.errors import BadInput, Conflict, TickconeError
from tickcone.files.paths import SUFFIXES, price_files, read_bytes

if TYPE_CHECKING:
    from app.schemas.common import Report
    from app.schemas.prices import ImportOptions, ImportReport
    from app.schemas.tickers import RefreshReport
    from app.services.context import Context


def add(
    invocation: Invocation,
    symbols: Annotated[list[str], typer.Argument(help="Symbols, or a text file that lists them.")],
) -> None:
    """Start tracking tickers, and download their prices and report dates."""
    from app.cli.progress import finished
    from app.schemas.tickers import RefreshReport, SymbolList
    from app.services.watchlist import add_tickers

    async def work(ctx: "Context") -> RefreshReport:
        files = [Path(name) for name in symbols if _names_a_list(name)]
        if files and len(symbols) > 1:
            raise BadInput("Give either symbols or one list file.")
        job = await add_tickers(ctx, read_bytes(files[0]) if files else SymbolList(symbols=symbols))
        report = RefreshReport.model_validate((await finished(ctx, job, "Downloading")).result)
        await _fetch_report_dates(ctx, report)
        return report

    invocation.answer(work)


async def _fetch_report_dates(ctx: "Context", added: "RefreshReport") -> None:
    """With no server, nothing else would run the job that adding queued. Failures are notes."""
    from app.cli.progress import finished
    from app.schemas.report_changes import ReportRefresh, ReportRefreshQuery
    from app.services.reports.requests import request_reports

    if not (symbols := added.with_new_bars()):
        return
    with suppress(TickconeError):  # The prices are in, whatever becomes of this job.
        job = await request_reports(ctx, ReportRefreshQuery(tickers=symbols), only_due=True)
        fetched = ReportRefresh.model_validate((await finished(ctx, job, "Report dates")).result)
        errors = {one.ticker: one.error for one in fetched.tickers if one.error}
        for one in (one for one in added.tickers if one.ticker in errors):
            again = Remedy("ask for them again", call="POST /reports/refresh")
            one.notes.append(
                joined("No report dates came.", errors[one.ticker], again, code="no_report_dates")
            )


def refresh(
    invocation: Invocation,
    symbols: Annotated[
        list[str] | None, typer.Argument(help="By default, all that came from a provider.")
    ] = None,
) -> None:
    """Download the newest prices."""
    from app.cli.progress import finished
    from app.schemas.common import WatchlistQuery
    from app.schemas.tickers import RefreshReport
    from app.services.prices.lists import request_refreshes

    async def work(ctx: "Context") -> RefreshReport:
        named = WatchlistQuery(tickers=symbols or []).tickers
        job = await request_refreshes(ctx, named, invocation.request())
        return RefreshReport.model_validate((await finished(ctx, job, "Downloading")).result)

    invocation.answer(work)


def import_files(
    invocation: Invocation,
    files: Annotated[
        list[Path], typer.Argument(exists=True, help="Price files, or folders of them.")
    ],
    ticker: Annotated[
        str | None,
        typer.Option("--ticker", "-t", help="By default what the file says, or else its name."),
    ] = None,
) -> None:
    """Import CSV, workbook, JSON or Parquet price files. Each is stored whole or not at all."""
    from app.services.prices.imports import import_one
    from tickcone.prices.symbols import parse_symbol

    paths = [path for name in files for path in price_files(name)]

    async def work(ctx: "Context") -> "Report":
        options = invocation.request()
        if not paths or (ticker and len(paths) > 1):
            raise BadInput(
                f"Found {len(paths)} price files. Give at least one; with --ticker, just one."
            )
        if ticker:
            return await import_one(ctx, parse_symbol(ticker), read_bytes(paths[0]), options)
        return await _import_each(ctx, paths, options)

    invocation.answer(work)


async def _import_each(
    ctx: "Context", paths: list[Path], options: "ImportOptions"
) -> "ImportReport":
    from app.cli.progress import progress_bars
    from app.schemas.prices import ImportReport
    from app.services.prices.imports import import_prices

    total, done, conflicts = ImportReport(tickers=[], skipped=[]), 0, {}
    with progress_bars() as bars:
        for path in bars.track(paths, description="Importing"):
            try:
                report = await import_prices(ctx, read_bytes(path), options, if_unnamed=path.stem)
            except Conflict as error:  # The rest go on, so that all conflicts are named at once.
                conflicts[path.name] = f"{path.name}: {error}"
                continue
            except TickconeError as error:
                before = f" The {done} files before it were imported." if done else ""
                before += f" Not imported either: {', '.join(conflicts)}." if conflicts else ""
                raise type(error)(f"{path.name}: {error}{before}") from error
            total.tickers += report.tickers
            total.skipped += report.skipped
            total.conflicts += report.conflicts
            done += 1
    if conflicts:
        others = [f"The other {done} files were imported."] if done else []
        raise Conflict(" ".join([*conflicts.values(), *others]))
    return total


def backtest(
    invocation: Invocation,
    rows: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also write every forecast to this CSV file."),
    ] = None,
) -> None:
    """Walk forward through the past, beside the baselines."""
    from app.cli.progress import finished
    from app.schemas.backtests import BacktestStored
    from app.schemas.common import WatchlistQuery
    from app.schemas.track_record import RecordQuery
    from app.services.forecasting.backtest_reports import describe_backtest, rows_text
    from app.services.forecasting.backtests import request_backtest

    async def work(ctx: "Context") -> "Report":
        if rows and not rows.parent.is_dir():
            raise BadInput(f"There is no folder {rows.parent} to write the rows to.")
        job = await finished(ctx, await request_backtest(ctx, invocation.request()), "Testing")
        stored = BacktestStored.model_validate(job.result)
        if rows:
            with rows.open("wb") as file:
                async for part in await rows_text(ctx, stored.id, RecordQuery(), as_csv=True):
                    file.write(part)
        return await describe_backtest(ctx, stored.id, WatchlistQuery())

    invocation.answer(work)


def backtest_rows(
    invocation: Invocation,
    id: Annotated[int, typer.Argument(min=0, max=2**63 - 1)],
    format: Annotated[Literal["csv", "json"], typer.Option("--format", "-f")] = "csv",
) -> None:
    """Export every forecast of a backtest with its outcome."""
    from app.services.forecasting.backtest_reports import rows_text

    async def work(ctx: "Context") -> None:
        async for part in await rows_text(ctx, id, invocation.request(), as_csv=format == "csv"):
            sys.stdout.buffer.write(part)
        sys.stdout.buffer.flush()

    invocation.answer(work)


def _names_a_list(name: str) -> bool:
    return Path(name).suffix.lower() in SUFFIXES or Path(name).is_file() or "/" in name


SPECIAL_COMMANDS: dict[str, Callable[..., None]] = {
    "add": add,
    "refresh": refresh,
    "import": import_files,
    "hold": hold,
    "backtest": backtest,
    "backtest-rows": backtest_rows,
}
