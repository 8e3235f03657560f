"""Every operation, under its heading in /docs. Its route and its command follow from this."""

from app.operations import (
    analysis,
    backtests,
    forecasts,
    jobs,
    models,
    monitoring,
    prices,
    reports,
    tickers,
)

SECTIONS = {
    "Tickers": tickers.OPERATIONS,
    "Prices": prices.OPERATIONS,
    "Report dates": reports.OPERATIONS,
    "Analysis": analysis.OPERATIONS,
    "Forecasts": forecasts.OPERATIONS,
    "Models": models.OPERATIONS,
    "Backtests": backtests.OPERATIONS,
    "Jobs": jobs.OPERATIONS,
    "Operations": monitoring.OPERATIONS,
}
OPERATIONS = [operation for section in SECTIONS.values() for operation in section]
