"""Backtests of our models, and scores of anyone's forecasts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

import numpy as np
import pandas as pd

from tickcone import limits
from tickcone.arrays import Floats, Indices
from tickcone.errors import BadInput
from tickcone.evaluation.backtest import (
    Plan,
    Walk,
    graded,
    late_start_note,
    pooled_models,
    row_columns,
    walk_forward,
)
from tickcone.evaluation.folds import Fold, Refit, fit_fold, folds, folds_for
from tickcone.evaluation.summary import odds_record, summarise
from tickcone.frames.arguments import (
    DateLike,
    day_of,
    fit_options,
    for_each,
    horizons_of,
    one_of,
    warn,
)
from tickcone.frames.columns import (
    days_of,
    numbers_of,
    refuse_rows,
    require_columns,
    rows_by_ticker,
    stacked,
)
from tickcone.frames.prices import Prices, series_of
from tickcone.frames.reports import Reports, reports_of, with_reports
from tickcone.models.distribution import BANDS
from tickcone.models.history import History, choose_pool, history_of, usable_histories
from tickcone.models.interface import FitOptions
from tickcone.models.market import market_of
from tickcone.models.table import DEFAULT, model_named
from tickcone.models.usable import MIN_BARS
from tickcone.prices.series import PriceSeries

GIVEN = "given"


@dataclass(frozen=True)
class Backtest:
    """What `backtest` returns.

    Attributes:
        rows: Every forecast, by `ticker`, `origin` and `horizon`: the nine prices from `lo95` to
            `hi95`, and the `actual` close, which is NaN past the last bar; the origin's
            `last_close`; and the `target` date.
        scores: As `score` returns them.
        odds: For each `horizon` and `event` (closing below or above a price, or touching one
            below or above), how often those with these `odds` `happened`.
    """

    rows: pd.DataFrame
    scores: pd.DataFrame
    odds: pd.DataFrame


def backtest(
    prices: Prices,
    start: DateLike,
    horizons: int | Iterable[int] = (1, 5, 10, 20),
    *,
    model: str = DEFAULT.name,
    reports: Reports = None,
    refit: Refit = "yearly",
    seed: int = 0,
) -> Backtest:
    """Walks forward: forecasts from every bar, each by a model that was fitted before it.

    A ticker with nothing to forecast from is left out with a warning.

    Args:
        prices: Daily prices, in any layout that `fit` takes.
        start: The first origin. The first model trains on the bars before it.
        horizons: How many trading days ahead to forecast.
        model: The model to test, named as for `fit`.
        reports: Report dates, as for `fit`. An origin knows those of the next 28 days.
        refit: "yearly" trains anew each 1 January, and "never" keeps the first model.
        seed: The same seed gives the same numbers.

    Returns:
        Every forecast as `.rows`, and the `.scores` beside the baselines.

    Raises:
        BadInput: `start` lies outside the history, or too little comes before it.

    Example:
        >>> result = tickcone.backtest(prices, start="2024-01-01", horizons=[1, 10])
        >>> result.scores.query("ticker.isna() and forecaster == 'lstm'").horizon.tolist()
        [1, 10]
    """
    one_of("refit", refit, get_args(Refit))
    days = horizons_of(horizons)
    tickers, name = with_reports(series_of(prices), reports_of(reports)), model_named(model).name
    periods = folds_for(tickers, day_of("start", start), refit)
    plan = _plan(name, tickers, periods, days, fit_options(seed))
    warn(plan.notes())
    walked = for_each(tickers, lambda one: walk_forward(plan, one.symbol, history_of(one)))
    notes = (
        late_start_note(plan, one, walked[one.symbol][0]) for one in tickers if one.symbol in walked
    )
    warn(list(filter(None, notes)))
    return Backtest(
        rows=stacked({symbol: row_columns(rows, days) for symbol, (_, rows) in walked.items()}),
        scores=_scores({symbol: walk for symbol, (walk, _) in walked.items()}),
        odds=pd.DataFrame(odds_record(walk for walk, _ in walked.values())),
    )


def score(prices: Prices, rows: pd.DataFrame, reports: Reports = None) -> pd.DataFrame:
    """Grades anyone's forecasts beside our baselines, which are refitted each 1 January.

    Args:
        prices: Daily prices, in any layout that `fit` takes, with the history before the origins.
        rows: The forecasts, laid out as `Backtest.rows`: `ticker`, `origin` (the date of the last
            bar that was known), `horizon` in trading days, and prices at the nine levels `lo95`,
            `lo90`, `lo80`, `lo50`, `median`, `hi50`, `hi80`, `hi90` and `hi95`. Outcomes come from
            `prices`, and a row whose outcome lies after the last bar is not graded.
        reports: Report dates, as for `fit`, to score the windows that hold one.

    Returns:
        A row for each `ticker`, `horizon` and `forecaster`, where the rows' own is "given". All
        tickers together come first, with no `ticker`. `pinball` is the loss in log returns,
        `cover80` and `cover95` say how often those bands held, and `vs_garch` and the like are
        ratios of the loss: below 1 is a gain, and the `_verdict` says if it is more than luck.
        `calm_cover80`, `wild_cover80`, `report_cover80` and `report_cover95` are for the calmest
        and wildest fifth of the origins and for windows with a report; `under_median` is the
        share of outcomes below the median.

    Raises:
        BadInput: A column is missing, or a row has no bar at its origin or prices out of order.

    Example:
        >>> rows = tickcone.backtest(prices, "2024-01-01", [10], model="har").rows
        >>> scores = tickcone.score(prices, rows)
        >>> scores.query("ticker.isna() and forecaster == 'given'").vs_har.round(3).tolist()
        [1.0]
    """
    require_columns("rows", rows, ["ticker", "origin", "horizon", *BANDS])
    if not len(rows):
        raise BadInput("rows is empty. Give at least one forecast.")
    tickers = {
        series.symbol: series for series in with_reports(series_of(prices), reports_of(reports))
    }
    owners = rows_by_ticker(rows.ticker)
    unknown = np.zeros(len(rows), bool)
    for symbol in owners.keys() - tickers.keys():
        unknown[owners[symbol]] = True
    refuse_rows(rows.ticker, unknown, "has no prices. Add them, or drop its rows.")
    steps = numbers_of(rows.horizon)
    wrong = ~np.isin(steps, np.arange(1, limits.FORECAST_DAYS + 1))
    refuse_rows(rows.horizon, wrong, f"is not a whole number from 1 to {limits.FORECAST_DAYS}.")
    horizons = np.unique(steps).astype(int).tolist()
    histories = {symbol: history_of(tickers[symbol]) for symbol in sorted(owners)}
    given = {s: _on_grid(rows.iloc[owners[s]], one, horizons) for s, one in histories.items()}
    days = days_of(rows.origin)
    periods = folds(days.min(), days.max(), "yearly")
    plan = _plan(GIVEN, list(tickers.values()), periods, horizons, FitOptions())
    # Each is let go once it is graded, with all that was worked out from it.
    return _scores({s: graded(plan, histories.pop(s), *given[s]) for s in given})


def _plan(
    name: str,
    tickers: Sequence[PriceSeries],
    periods: Sequence[Fold],
    horizons: Sequence[int],
    options: FitOptions,
) -> Plan:
    pool = list(usable_histories(choose_pool(tickers, periods[0].start.astype(date))).values())
    shared = {
        model.name: [fit_fold(model, pool, fold, options) for fold in periods]
        for model in pooled_models(name)
    }
    return Plan(name, periods, horizons, options, market_of(pool), shared)


def _on_grid(rows: pd.DataFrame, history: History, horizons: list[int]) -> tuple[Indices, Floats]:
    """One ticker's origins, and its log returns shaped (origin, horizon, level), NaN if absent."""
    bars, days = history.bars, days_of(rows.origin)
    at = np.searchsorted(bars.date, days).clip(max=len(bars) - 1)
    refuse_rows(
        rows.origin,
        (bars.date[at] != days) | (at < MIN_BARS - 1),
        f"is not a bar of {rows.ticker.iloc[0]} from {bars.date[MIN_BARS - 1]} on, where its last "
        f"unbroken run of prices reaches {MIN_BARS} bars. Drop it.",
    )
    prices = np.column_stack([numbers_of(rows[name]) for name in BANDS])
    for column, name in enumerate(BANDS):
        refuse_rows(rows[name], ~(prices[:, column] > 0), "is not a price above zero.")
        below = prices[:, column] < prices[:, max(column - 1, 0)]
        refuse_rows(rows[name], below, f"is below {BANDS[column - 1]}. Sort the row's prices.")
    origins, row = np.unique(at, return_inverse=True)
    step: Any = np.searchsorted(horizons, numbers_of(rows.horizon))
    repeated = pd.Index(row * len(horizons) + step).duplicated()
    refuse_rows(rows.origin, repeated, "has an earlier row of this ticker and horizon. Drop one.")
    quantiles = np.full((len(origins), len(horizons), len(BANDS)), np.nan)
    quantiles[row, step] = np.log(prices / bars.close[at, None])
    return origins, quantiles


def _scores(walks: Mapping[str, Walk]) -> pd.DataFrame:
    together, each = summarise(walks)
    if not together:
        raise BadInput("Every outcome lies after the last bar. Forecast from earlier origins.")
    return pd.DataFrame(together + each)
