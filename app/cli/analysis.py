"""Commands that answer questions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.base import End, Format, Output, Start, Symbols, Tickers, answer, given
from tickcone import limits
from tickcone.prices.symbols import parse_symbol

if TYPE_CHECKING:
    from app.schemas.common import Report
    from app.services.context import Context

commands = typer.Typer()
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same numbers.")]


@commands.command()
def trend(symbol: str, start: Start = None, end: End = None, output: Output = Format.table) -> None:
    """Show which quarters rose or fell."""
    from app.schemas.common import PeriodQuery
    from app.services.trends import trends

    period = given(start=start, end=end)
    answer(lambda ctx: trends(ctx, parse_symbol(symbol), PeriodQuery(**period)), output)


@commands.command()
def pca(
    symbol: Annotated[
        str | None, typer.Argument(help="By default, the watchlist's returns.")
    ] = None,
    components: int | None = None,
    columns: Annotated[
        str | None, typer.Option(metavar="date,open,volume", help="Of one ticker.")
    ] = None,
    tickers: Tickers = None,
    frequency: Annotated[str | None, typer.Option(metavar="auto|daily|weekly")] = None,
    weights: Annotated[str | None, typer.Option(metavar="A:0.6,B:0.4", help="A portfolio.")] = None,
    start: Start = None,
    end: End = None,
    output: Output = Format.table,
) -> None:
    """Find the principal components of the watchlist, or of one ticker's columns."""
    from app.schemas.pca import TickerPcaQuery, WatchlistPcaQuery
    from app.services.pca import ticker_pca, watchlist_pca

    common = given(components=components, start=start, end=end)
    of_one, of_all = (
        given(columns=columns),
        given(tickers=tickers, frequency=frequency, weights=weights),
    )
    if misplaced := of_all if symbol else of_one:
        raise typer.BadParameter(
            f"--{min(misplaced)} goes {'without' if symbol else 'with'} a symbol."
        )
    if symbol:
        answer(
            lambda ctx: ticker_pca(ctx, parse_symbol(symbol), TickerPcaQuery(**common, **of_one)),
            output,
        )
    else:
        answer(lambda ctx: watchlist_pca(ctx, WatchlistPcaQuery(**common, **of_all)), output)


@commands.command()
def forecast(
    symbol: Annotated[str | None, typer.Argument(help="By default, the whole watchlist.")] = None,
    days: Annotated[int | None, typer.Option(help="Trading days ahead; 10 by default.")] = None,
    model: Annotated[str | None, typer.Option(metavar="auto|lstm|classic|ewma")] = None,
    tickers: Tickers = None,
    output: Output = Format.table,
) -> None:
    """Forecast price ranges, training first if there are new bars."""
    from app.cli.progress import running_own_jobs
    from app.schemas.forecasts import WatchlistForecastQuery
    from app.schemas.jobs import Job
    from app.services.forecasting.forecasts import forecast_ticker, forecast_watchlist
    from app.services.forecasting.serving import finish_training
    from tickcone.errors import Unavailable

    async def operation(ctx: "Context") -> "Report":
        options = given(days=days, model=model, tickers=tickers, wait=limits.WAIT_SECONDS)
        request = WatchlistForecastQuery(**options)
        async with running_own_jobs(ctx, "Training"):
            await finish_training(ctx, request.model)
            if not symbol:
                return (await forecast_watchlist(ctx, request))[0]
            report, _ = await forecast_ticker(ctx, parse_symbol(symbol), request)
        if isinstance(report, Job):
            raise Unavailable(f"The model is still training (job {report.id}). Ask again.")
        return report

    answer(operation, output)


@commands.command()
def backtest(
    start: Annotated[str, typer.Option(metavar="DATE", help="The first origin.")],
    symbols: Symbols = None,
    tickers: Tickers = None,
    horizons: Annotated[str | None, typer.Option(metavar="1,5,10,20")] = None,
    refit: Annotated[str | None, typer.Option(metavar="yearly|never")] = None,
    model: Annotated[str | None, typer.Option(metavar="lstm|classic|ewma")] = None,
    seed: Seed = None,
    rows: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also write every forecast to this CSV file."),
    ] = None,
    output: Output = Format.table,
) -> None:
    """Walk forward through the past, beside the fixed band, EWMA and GARCH."""
    from app.cli.progress import finished
    from app.schemas.backtests import BacktestRequest, BacktestStored
    from app.schemas.common import WatchlistQuery
    from app.schemas.track_record import RecordQuery
    from app.services.forecasting.backtest_reports import describe_backtest, rows_text
    from app.services.forecasting.backtests import request_backtest
    from tickcone.errors import BadInput

    body = given(
        start=start,
        tickers=symbols or tickers,
        horizons=horizons,
        refit=refit,
        model=model,
        seed=seed,
    )

    async def operation(ctx: "Context") -> "Report":
        if rows and not rows.parent.is_dir():
            raise BadInput(f"There is no folder {rows.parent} to write the rows to.")
        job = await finished(ctx, await request_backtest(ctx, BacktestRequest(**body)), "Testing")
        stored = BacktestStored.model_validate(job.result)
        report = await describe_backtest(ctx, stored.id, WatchlistQuery())
        if rows:
            with rows.open("wb") as file:
                async for part in rows_text(ctx, report, RecordQuery(format="csv")):
                    file.write(part)
        return report

    answer(operation, output)


@commands.command()
def briefing(
    symbols: Symbols = None, tickers: Tickers = None, output: Output = Format.table
) -> None:
    """Tell what changed on the last trading day."""
    from app.schemas.common import WatchlistQuery
    from app.services import briefing

    narrowed = given(tickers=symbols or tickers)
    answer(lambda ctx: briefing.briefing(ctx, WatchlistQuery(**narrowed)), output)
