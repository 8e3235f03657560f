"""A fitted model: forecasts, their evidence, and a file to keep it in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tickcone import limits
from tickcone.arrays import NamedArrays
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import assess, validation_cut
from tickcone.frames.arguments import (
    DateLike,
    Result,
    fit_options,
    for_each,
    horizon_of,
    levels_of,
    prices_by_symbol,
    warn,
    whole_number,
)
from tickcone.frames.columns import stacked
from tickcone.frames.prices import Prices, series_of
from tickcone.frames.reports import Reports, report_frame, reports_of, with_reports
from tickcone.models.fitted import Fitted
from tickcone.models.history import choose_pool, history_of, usable_histories
from tickcone.models.interface import LossName
from tickcone.models.market import Market, market_of
from tickcone.models.outlook import day_by_day, horizon_for, in_prices, odds_of
from tickcone.models.table import DEFAULT, model_named
from tickcone.models.usable import pause_note
from tickcone.prices.reports import next_report
from tickcone.prices.series import PriceSeries


class Model:
    """What `fit` and `load` return.

    Its methods leave out, with a warning, a ticker that they can't forecast, and raise BadInput if
    that leaves none.
    """

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted

    @property
    def name(self) -> str:
        """The name that it was fitted under, such as "lstm"."""
        return self._fitted.kind.name

    @property
    def tickers(self) -> list[str]:
        """The tickers that it learnt from."""
        return list(self._fitted.symbols)

    def __repr__(self) -> str:
        return f"<tickcone.Model {self.name!r}, fitted on {len(self.tickers)} tickers>"

    def forecast(
        self,
        prices: Prices,
        days: int | None = None,
        levels: float | Iterable[float] | None = None,
        *,
        until: DateLike | None = None,
        reports: Reports = None,
    ) -> pd.DataFrame:
        """Forecasts each ticker's range of closes, from its newest bar.

        Args:
            prices: Daily prices, in any layout that `fit` takes. They may be newer than the model.
            days: How many trading days ahead, up to 365. By default 10.
            levels: Further quantiles to give, from 0.001 to 0.999.
            until: The last date to forecast, in place of `days`.
            reports: Report dates, which replace a ticker's dates that `fit` was given.

        Returns:
            A row for each `ticker` and coming `date`, which is `horizon` trading days ahead, with
            nine prices from `lo95` to `hi95`. Four closes in five should land between `lo80` and
            `hi80`, and so on. `volatility` is the standard deviation of the log return up to that
            day. Each of `levels` adds a column such as `q0.01`.

        Example:
            >>> model.forecast(prices, days=3, levels=[0.01]).columns[-3:].tolist()
            ['hi95', 'volatility', 'q0.01']
        """
        asked, horizon = levels_of(levels), horizon_of(days, until)
        tickers, markets = self._inputs(prices, reports)

        def forecast_one(series: PriceSeries) -> NamedArrays:
            forecaster, history = self._fitted.serving(series.symbol), history_of(series)
            market = markets[series.symbol]
            quantiles = day_by_day(forecaster, history, market, horizon_for(series, *horizon))
            return in_prices(series, quantiles, self.name, asked)

        return stacked(_noting_pauses(tickers, forecast_one))

    def odds(
        self,
        prices: Prices,
        price: float | Mapping[str, float],
        days: int | None = None,
        *,
        until: DateLike | None = None,
        reports: Reports = None,
    ) -> pd.DataFrame:
        """Tells how likely a price is to be passed, from the distribution that `forecast` shows.

        Args:
            prices: Daily prices, in any layout that `fit` takes.
            price: The price in question, or one for each ticker to ask about, as {"KO": 60}.
            days: How many trading days ahead, up to 365. By default 10.
            until: The last date, in place of `days`.
            reports: Report dates, as for `forecast`.

        Returns:
            A row for each `ticker`: the last `date`, the chances that its close lies below and
            above the price (`close_below`, `close_above`), and the chance that the price trades
            there on any day up to then (`touch`).

        Example:
            >>> odds = model.odds(prices, price={"KO": 60}, days=10).iloc[0]
            >>> bool(odds.touch >= min(odds.close_below, odds.close_above))
            True
        """
        horizon = horizon_of(days, until)
        tickers, markets = self._inputs(prices, reports)
        asked = prices_by_symbol(price, [series.symbol for series in tickers])

        def odds_one(series: PriceSeries) -> dict[str, Any]:
            forecaster, history = self._fitted.serving(series.symbol), history_of(series)
            market, ahead = markets[series.symbol], horizon_for(series, *horizon)
            odds = odds_of(series, forecaster, history, market, asked[series.symbol], ahead)
            return {"ticker": series.symbol, **odds._asdict()}

        found = _noting_pauses([series for series in tickers if series.symbol in asked], odds_one)
        return pd.DataFrame(list(found.values())).astype({"date": "datetime64[s]"})

    def next_reports(self, prices: Prices, *, reports: Reports = None) -> pd.DataFrame:
        """Tells when each company reports next, as `forecast` expects it.

        Args:
            prices: Daily prices, in any layout that `fit` takes.
            reports: Report dates, as for `forecast`.

        Returns:
            A row for each `ticker`: the `date`, its `timing`, whether it is `confirmed`, and its
            `source`, which is "rhythm" for one that is expected from the earlier ones. Where no
            dates are known, the row is empty, and the ranges allow for no particular day.

        Example:
            >>> model.next_reports(prices, reports="reports.csv").confirmed.iloc[0]
            True
        """
        tickers = self._tickers(prices, reports)
        coming = {one.symbol: next_report(one.reports, one.last_date) for one in tickers}
        known = report_frame({symbol: [one] for symbol, one in coming.items() if one})
        return pd.DataFrame({"ticker": list(coming)}).merge(known, how="left", on="ticker")

    def evidence(self, prices: Prices, days: int = 10, *, reports: Reports = None) -> pd.DataFrame:
        """Tells how far to trust the model: fits it anew on 75% of the bars, and grades the rest.

        Args:
            prices: Daily prices, in any layout that `fit` takes.
            days: The horizon to grade, in trading days.
            reports: Report dates, as for `forecast`.

        Returns:
            A row for each `ticker`: `loss_vs_baseline`, where below 1 beats the better simple
            `baseline`; the `verdict` on whether that is more than luck; how often the bands held
            (`cover80`, `cover95`); the median's errors; and the number of `windows` graded.

        Example:
            >>> model.evidence(prices, days=10).ticker.tolist()
            ['KO', 'PEP']
        """
        days = whole_number("days", days, 1, limits.FORECAST_DAYS)
        tickers = self._tickers(prices, reports)
        kind, options = self._fitted.kind, self._fitted.options
        pool = list(usable_histories(choose_pool(tickers)).values())
        shared = None
        if kind.learns_from == "pool":
            shared = kind.fit(pool, validation_cut(pool), options)
        market = market_of(pool)

        def assess_one(series: PriceSeries) -> dict[str, Any]:
            history = history_of(series)
            cut = validation_cut(pool if shared else [history])
            validator = shared or kind.fit([history], cut, options)
            return {
                "ticker": series.symbol,
                **vars(assess(validator, history, market, cut, [days])[0]),
            }

        return pd.DataFrame(list(for_each(tickers, assess_one).values()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model to a file of plain NumPy arrays, which holds no pickle.

        Args:
            path: The file, which is replaced if it exists. `.npz` is the usual ending.

        Example:
            >>> model.save("model.npz")
        """
        try:
            Path(path).expanduser().write_bytes(self._fitted.to_bytes())
        except OSError as error:
            raise BadInput(f"{path} can't be written: {error.strerror}.") from None

    def _tickers(self, prices: Prices, reports: Reports) -> list[PriceSeries]:
        return with_reports(series_of(prices), reports_of(reports), self._fitted.reports)

    def _inputs(
        self, prices: Prices, reports: Reports
    ) -> tuple[list[PriceSeries], dict[str, Market]]:
        tickers = self._tickers(prices, reports)
        markets, absent = self._fitted.markets_for(tickers)
        if absent:
            lacking = (
                f"{len(absent)} of the tickers that it reads the market from, such as {absent[0]}"
            )
            warn(
                [f"The prices are newer than the model and lack {lacking}. Add them, or fit anew."]
            )
        return tickers, markets


def _noting_pauses(
    tickers: Sequence[PriceSeries], work: Callable[[PriceSeries], Result]
) -> dict[str, Result]:
    results = for_each(tickers, work)
    warn([note for one in tickers if one.symbol in results and (note := pause_note(one))])
    return results


def fit(
    prices: Prices,
    model: str = DEFAULT.name,
    reports: Reports = None,
    *,
    seed: int = 0,
    loss: LossName = "mse",
) -> Model:
    """Trains a model of how far prices move. For 30 tickers that takes a few seconds.

    Bad prints are left out and unit flips mended, with a warning, as `read_prices` does.

    Args:
        prices: Daily prices in any of these layouts: rows of `ticker, date, close`, with `open`,
            `high`, `low` and `volume` if known; what yfinance returns, for one ticker or many; a
            column of closes for each ticker, under an index of dates; or `unique_id, ds, y`.
        model: "lstm" and "har" learn from up to 48 tickers together, and then serve any. "garch"
            and "classic" are fitted to each ticker. "ewma" and "fixed_band" need no fit.
        reports: Companies' report dates, past and coming: a DataFrame or a file with the columns
            `ticker`, `date` and `timing` (before_open, after_close or empty). With them, the ranges
            of "lstm" step out on the day that a report moves the price. The model keeps them.
        seed: The same seed gives the same numbers.
        loss: "mse" or "mae", for "classic".

    Returns:
        The fitted model.

    Raises:
        BadInput: The prices can't be read, or no ticker has enough of them.

    Example:
        >>> model = tickcone.fit(prices, model="lstm", seed=0)
        >>> model.tickers
        ['KO', 'PEP']
    """
    kind, options = model_named(model), fit_options(seed, loss)
    if loss != "mse" and not kind.takes_loss:
        raise BadInput(f"{kind.title} has its own loss. Leave out loss.")
    dates = reports_of(reports)
    tickers = with_reports(series_of(prices), dates)
    if kind.learns_from == "ticker":
        fits = for_each(tickers, lambda one: kind.fit([history_of(one)], None, options))
        return Model(Fitted(kind, options, list(fits), list(fits.values()), reports=dates))
    histories = for_each(choose_pool(tickers), history_of)
    pool = list(histories.values())
    return Model(
        Fitted(
            kind, options, list(histories), [kind.fit(pool, None, options)], market_of(pool), dates
        )
    )


def load(path: str | PathLike[str]) -> Model:
    """Reads a model back. Nothing in the file is run as code.

    Args:
        path: A file that `Model.save` wrote.

    Returns:
        The model, which forecasts exactly as it did.

    Raises:
        BadInput: The file can't be read, or is not such a model.

    Example:
        >>> model.save("model.npz")
        >>> tickcone.load("model.npz").name
        'lstm'
    """
    try:
        return Model(Fitted.from_bytes(Path(path).expanduser().read_bytes()))
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None
