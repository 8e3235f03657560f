"""The figures that take work. Each is kept until its ticker or the model changes."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite

import numpy as np

from app.db.database import AnyRow
from app.schemas.model_names import AUTO
from app.schemas.overview import Outlook, Past
from app.services.context import Context
from app.services.forecasting import registry
from app.services.forecasting.choice import ahead, choose
from app.services.forecasting.serving import Served, each_served
from app.services.series import Series, series_batches
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import Assessment
from tickcone.evaluation.scoring import band
from tickcone.models.distribution import Distribution
from tickcone.models.history import history_of
from tickcone.models.outlook import DEFAULT_DAYS, in_prices
from tickcone.models.table import FORMAT
from tickcone.stats.trend import quarter_name, quarter_openings, quarterly_trends

_THREE_MONTHS = np.timedelta64(13, "W")
_STORED_AT_ONCE = 200


async def pasts_of(ctx: Context, rows: Sequence[AnyRow]) -> dict[str, Past]:
    """By symbol, less any ticker that was removed meanwhile."""
    found = {row.ticker: ctx.recall(("past", row.ticker, row.version)) for row in rows}
    async for batch in series_batches(ctx, [row for row in rows if not found[row.ticker]]):
        for series, past in zip(batch, await asyncio.to_thread(_pasts, batch), strict=True):
            found[series.symbol] = past
            ctx.remember(("past", series.symbol, series.version), past, 3500)
    return {symbol: past for symbol, past in found.items() if past}


def _pasts(batch: Sequence[Series]) -> list[Past]:
    return list(map(_past, batch))


def _past(series: Series) -> Past:
    dates, close = series.bars.date, series.bars.close
    base = int(np.searchsorted(dates, dates[-1] - _THREE_MONTHS, side="right")) - 1
    first = int(np.searchsorted(dates, quarter_openings(dates[-1:])[0]))
    line = quarterly_trends(dates[first:], close[first:])
    slope, last = line.slope[0].item(), close[-1].item()
    growth = _over(last, close[base].item()) if base >= 0 else None
    has_line = first < len(dates) - 1
    return Past(
        three_months=None if growth is None else growth - 1,
        closes=close[max(base, 0) :].tolist(),
        quarter=quarter_name(series.last_date),
        trend=("rising" if slope > 0 else "falling" if slope < 0 else "flat") if has_line else None,
        beyond_noise=line.beyond_noise[0].item(),
        steepness=_over(slope, last),
    )


def _over(value: float, price: float) -> float | None:
    return value / price if price > 0 and isfinite(value / price) else None


async def outlooks_of(
    ctx: Context, rows: Sequence[AnyRow], served: Mapping[str, Served]
) -> dict[str, Outlook | str]:
    """By symbol, the outlook or why there is none."""

    def key(symbol: str, version: int) -> object:
        model = served[symbol].model
        return "outlook", symbol, version, model and model.id, served[symbol].market_version

    found = {row.ticker: ctx.recall(key(row.ticker, row.version)) for row in rows}
    unknown = [row for row in rows if not found[row.ticker]]
    for first in range(0, len(unknown), _STORED_AT_ONCE):
        part = unknown[first : first + _STORED_AT_ONCE]
        found |= await _from_training(ctx, part, served)
        for row in part:
            if found[row.ticker]:
                ctx.remember(key(row.ticker, row.version), found[row.ticker], 900)
    rest = [row for row in unknown if not found[row.ticker]]
    async for series, serving in each_served(ctx, rest, served):
        found[series.symbol] = await asyncio.to_thread(_from_bars, series, serving)
        ctx.remember(key(series.symbol, series.version), found[series.symbol], 900)
    return {symbol: outlook for symbol, outlook in found.items() if outlook}


async def _from_training(
    ctx: Context, rows: Sequence[AnyRow], served: Mapping[str, Served]
) -> dict[str, Outlook]:
    """Where what training stored is what `choose` and `ahead` would give, no bars are read."""
    by_model: defaultdict[int | None, dict[str, AnyRow]] = defaultdict(dict)
    for row in rows:
        model, market = served[row.ticker].model, served[row.ticker].market_version
        if model and (model.format, model.pool_digest) == (FORMAT, market):
            by_model[model.id][row.ticker] = row
    return {
        stored.ticker: _outlook(row.last_close, np.array(stored.ahead), assessment)
        for model_id, named in by_model.items()
        for stored in await registry.stored_validations(ctx, model_id, list(named))
        if (row := named[stored.ticker]).version == stored.version
        if (assessment := stored.assessment(DEFAULT_DAYS)) and assessment.verdict != "worse"
    }


def _from_bars(series: Series, served: Served) -> Outlook | str:
    try:
        history = history_of(series)
        choice = choose(series, history, served, AUTO, DEFAULT_DAYS)
        quantiles = ahead(series, history, served, choice.forecaster, DEFAULT_DAYS)
        in_prices(series, quantiles, choice.forecaster.name)  # It refuses a useless range.
    except BadInput as error:
        return str(error)
    is_baseline = choice.forecaster.name == choice.assessment.baseline
    return _outlook(series.bars.close[-1], quantiles, choice.assessment, is_baseline=is_baseline)


def _outlook(
    last_close: float, by_day: Matrix, assessment: Assessment, *, is_baseline: bool = False
) -> Outlook:
    last_day = Distribution(by_day[DEFAULT_DAYS - 1], np.array(DEFAULT_DAYS))
    low, high = (last_close * np.exp(band(last_day.bands, 80))).tolist()
    is_judged = not is_baseline or assessment.verdict == "too_little_data"
    return Outlook(
        lo80=low,
        hi80=high,
        volatility=float(last_day.volatility),
        verdict=assessment.verdict if is_judged else "baseline",
    )
