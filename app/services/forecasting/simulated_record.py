"""What a track record looks like, on simulated tickers. Nothing is stored, so none can mix in."""

import asyncio

import numpy as np

from app.db.record_blocks import HORIZONS
from app.schemas.common import NO_WAITING
from app.schemas.model_names import AUTO
from app.schemas.track_record import TrackRecord
from app.services.context import Context
from app.services.forecasting.choice import choose
from app.services.forecasting.serving import Served, each_served, models_for
from app.services.forecasting.track_record import horizon_record
from app.services.series import Series, ticker_rows
from tickcone.arrays import Days, Floats
from tickcone.errors import BadInput
from tickcone.evaluation.record import Sums, sums_of
from tickcone.models.history import choose_pool, history_of
from tickcone.models.outlook import DEFAULT_DAYS
from tickcone.models.returns import outcomes
from tickcone.models.table import RULES
from tickcone.models.usable import MIN_BARS
from tickcone.prices.symbols import is_simulated

_NIGHTS = 250


async def simulated_record(ctx: Context) -> TrackRecord:
    simulated = [row for row in await ticker_rows(ctx) if is_simulated(row.ticker)]
    rows = simulated and choose_pool(simulated)
    served = await models_for(ctx, rows, AUTO, NO_WAITING)
    days: list[Days] = [np.empty(0, "datetime64[D]")]
    sums: list[Floats] = [np.empty((0, len(HORIZONS), len(Sums._fields)))]
    async for series, serving in each_served(ctx, rows, served):
        try:
            own_days, own_sums = await asyncio.to_thread(_replay, series, serving)
        except BadInput:
            continue  # Too short to forecast.
        days.append(own_days)
        sums.append(own_sums)
    return await asyncio.to_thread(_report, np.concatenate(days), np.concatenate(sums))


def _replay(series: Series, served: Served) -> tuple[Days, Floats]:
    """The origins, and `Sums` by origin and horizon, from a model that saw none of those days."""
    history, model = history_of(series), served.model
    choice, bars = choose(series, history, served, AUTO, DEFAULT_DAYS), history.bars
    forecaster, first = choice.forecaster, max(len(bars) - _NIGHTS, MIN_BARS - 1)
    if model and forecaster is model.forecaster:
        unseen = int(np.searchsorted(bars.date, model.cut))
        forecaster, first = model.validator, max(first, unseen)
    if not len(origins := np.arange(first, len(bars))):
        raise BadInput(f"The model has seen every day of {series.symbol}.")
    ours, theirs = (
        one.predict(history, served.market, origins, HORIZONS)
        for one in (forecaster, RULES[choice.assessment.baseline])
    )
    moves, live = outcomes(bars.close, origins, HORIZONS), np.ones(len(origins), bool)
    by_horizon = [
        sums_of(live, moves[:, at], ours[:, at], theirs[:, at]) for at in range(len(HORIZONS))
    ]
    return bars.date[origins], np.transpose(by_horizon, (2, 0, 1))


def _report(days: Days, sums: Floats) -> TrackRecord:
    horizons = [
        horizon_record(None, h, days, Sums(*sums[:, at].T)) for at, h in enumerate(HORIZONS)
    ]
    total, next_day = Sums(*sums.sum(axis=(0, 1))), horizons[0]
    summary = "There is no simulated ticker with enough history to replay."
    if next_day.count:
        summary = (
            f"Simulated: had {next_day.count:,} next-day forecasts of these made-up prices been "
            f"written down each night, the 80% range would have held {next_day.cover80:.0%}. "
            "That says nothing about real prices."
        )
    return TrackRecord(
        published=int(total.published),
        graded=int(total.graded),
        pending=int(total.published - total.graded),
        late=0,
        removed=[],
        horizons=horizons,
        summary=summary,
    )
