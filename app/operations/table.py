"""Every operation, under its heading in /docs. Its route and its command follow from this."""

from app.operations import (
    alerts,
    analysis,
    backtests,
    forecasts,
    jobs,
    models,
    monitoring,
    portfolios,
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
    "Portfolios": portfolios.OPERATIONS,
    "Alerts": alerts.OPERATIONS,
    "Models": models.OPERATIONS,
    "Backtests": backtests.OPERATIONS,
    "Jobs": jobs.OPERATIONS,
    "Operations": monitoring.OPERATIONS,
}
OPERATIONS = [operation for section in SECTIONS.values() for operation in section]
