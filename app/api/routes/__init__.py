"""The routes, in the order in which /docs shows them."""

from app.api.routes import (
    backtests,
    factors,
    forecasts,
    jobs,
    models,
    operations,
    pca,
    prices,
    regression,
    tickers,
    trends,
)

ROUTERS = [
    tickers.router,
    prices.router,
    trends.router,
    regression.router,
    pca.router,
    factors.router,
    forecasts.router,
    models.router,
    backtests.router,
    jobs.router,
    operations.router,
]
