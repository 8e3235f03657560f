"""Walking forward through the past."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "start_backtest",
        "POST /backtests",
        "Walk forward through the past, beside the baselines",
        service="app.services.forecasting.backtests:request_backtest",
        request="app.schemas.backtests:BacktestRequest",
        kind=Kind.JOB,
        errors=(404, 413),
        command="backtest",
        argument="tickers",
    ),
    Operation(
        "list_backtests",
        "GET /backtests",
        "List backtests, newest first",
        service="app.services.forecasting.backtest_reports:list_backtests",
        request="app.schemas.common:WatchlistQuery",
        report="app.schemas.backtests:Backtests",
        errors=(413,),
        command="backtests",
    ),
    Operation(
        "get_backtest",
        "GET /backtests/{id}",
        "Show a backtest's scores, pooled and per ticker",
        service="app.services.forecasting.backtest_reports:describe_backtest",
        request="app.schemas.common:WatchlistQuery",
        report="app.schemas.backtests:Backtest",
        errors=(404, 413),
        command="backtests",
    ),
    Operation(
        "get_backtest_rows",
        "GET /backtests/{id}/rows",
        "Export every forecast of a backtest with its outcome",
        service="app.services.forecasting.backtest_reports:rows_text",
        request="app.schemas.track_record:RecordQuery",
        report="app.schemas.backtests:BacktestRows",
        errors=(404, 413),
        command="backtest-rows",
    ),
]
