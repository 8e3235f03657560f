"""Regression of the close on a ticker's other columns."""

import asyncio

from app.schemas.regression import RegressionQuery, RegressionReport
from app.services.context import Context
from app.services.series import Series, load_series
from tickcone.advice import Advice, Remedy
from tickcone.stats.columns import complete_rows
from tickcone.stats.descent import DescentOptions
from tickcone.stats.regression import Regression, regress
from tickcone.stats.scaling import Scaler

_SCALES = {"minmax": Scaler.minmax, "zscore": Scaler.zscore}


async def regression(ctx: Context, symbol: str, request: RegressionQuery) -> RegressionReport:
    return await asyncio.to_thread(_report, await load_series(ctx, symbol), request)


def _report(series: Series, request: RegressionQuery) -> RegressionReport:
    names = [*request.features, "close"]
    dates, data = complete_rows(series, request.start, request.end, names)
    descent = None
    if request.method == "gradient":
        descent = DescentOptions(request.iterations, request.learning_rate)
    fit = regress(data, names, _SCALES[request.scale], request.components, descent)
    points = zip(dates.tolist(), data[:, -1].tolist(), fit.fitted.tolist(), strict=True)
    return RegressionReport(
        ticker=series.symbol,
        currency=series.currency,
        method=request.method,
        start=dates[0].item(),
        end=dates[-1].item(),
        observations=len(dates),
        coefficients=dict(zip(request.features, fit.coefficients.tolist(), strict=True)),
        intercept=fit.intercept,
        r2=fit.r2,
        mse=fit.mse,
        loss=fit.descent.loss.tolist() if fit.descent else [],
        learning_rate=fit.descent.rate if fit.descent else None,
        converged=not fit.descent or fit.descent.converged,
        summary=_summary(fit),
        fitted=[{"date": day, "close": close, "fitted": fitted} for day, close, fitted in points],
        chosen_table=request.table,
    )


def _summary(fit: Regression) -> str:
    if fit.descent and not fit.descent.converged:
        return Advice(
            "not_converged",
            f"Gradient descent has not converged: its R² is {fit.descent.r2_shortfall:.2g} below "
            "the best, so these coefficients are not final.",
            Remedy("fit it exactly", {"method": "exact"}),
            Remedy("allow more steps", {"iterations": None}),
            Remedy("fit on fewer components", {"components": None}),
            Remedy("standardise the columns", {"scale": "zscore"}),
        )
    return (
        f"The fit accounts for {fit.r2:.1%} of the close's variation on these same days. "
        "It describes the past and is not a forecast."
    )
