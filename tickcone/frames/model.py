"""A fitted model: forecasts, their evidence, and a file to keep it in."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tickcone import limits
from tickcone.arrays import NamedArrays
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import assess, validation_cut
from tickcone.frames.arguments import fit_options, for_each, whole_number
from tickcone.frames.columns import stacked
from tickcone.frames.prices import Prices, series_of
from tickcone.models.fitted import Fitted
from tickcone.models.history import choose_pool, history_of, usable_histories
from tickcone.models.interface import BANDS, LossName
from tickcone.models.market import market_of
from tickcone.models.outlook import from_last_bar, in_prices
from tickcone.models.table import DEFAULT, model_named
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

    def forecast(self, prices: Prices, days: int = 10) -> pd.DataFrame:
        """Forecasts each ticker's range of closes, from its newest bar.

        Args:
            prices: Daily prices, in any layout that `fit` takes. They may be newer than the model.
            days: How many trading days ahead.

        Returns:
            A row for each `ticker` and coming `date`, which is `horizon` trading days ahead, with
            nine prices from `lo95` to `hi95`. Four closes in five should land between `lo80` and
            `hi80`, and so on.

        Example:
            >>> model.forecast(prices, days=3).horizon.tolist()
            [1, 2, 3, 1, 2, 3]
        """
        days, tickers = whole_number("days", days, 1, limits.FORECAST_DAYS), series_of(prices)
        market = self._fitted.market_for(tickers)

        def forecast_one(series: PriceSeries) -> NamedArrays:
            history = history_of(series)
            log_returns = from_last_bar(self._fitted.serving(series.symbol), history, market, days)
            dates, quantiles = in_prices(series, log_returns, self.name)
            bands = dict(zip(BANDS, quantiles.T, strict=True))
            return {"date": dates, "horizon": np.arange(1, days + 1), **bands}

        return stacked(for_each(tickers, forecast_one))

    def evidence(self, prices: Prices, days: int = 10) -> pd.DataFrame:
        """Tells how far to trust the model: fits it anew on 75% of the bars, and grades the rest.

        Args:
            prices: Daily prices, in any layout that `fit` takes.
            days: The horizon to grade, in trading days.

        Returns:
            A row for each `ticker`: `loss_vs_baseline`, where below 1 beats the better simple
            `baseline`; the `verdict` on whether that is more than luck; how often the bands held
            (`cover80`, `cover95`); the median's errors; and the number of `windows` graded.

        Example:
            >>> model.evidence(prices, days=10).ticker.tolist()
            ['KO', 'PEP']
        """
        days, tickers = whole_number("days", days, 1, limits.FORECAST_DAYS), series_of(prices)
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


def fit(
    prices: Prices, model: str = DEFAULT.name, *, seed: int = 0, loss: LossName = "mse"
) -> Model:
    """Trains a model of how far prices move. For 30 tickers that takes a few seconds.

    Bad prints are left out and unit flips mended, with a warning, as `read_prices` does.

    Args:
        prices: Daily prices in any of these layouts: rows of `ticker, date, close`, with `open`,
            `high`, `low` and `volume` if known; what yfinance returns, for one ticker or many; a
            column of closes for each ticker, under an index of dates; or `unique_id, ds, y`.
        model: "lstm" and "har" learn from up to 48 tickers together, and then serve any. "garch"
            and "classic" are fitted to each ticker. "ewma" and "fixed_band" need no fit.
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
    tickers = series_of(prices)
    if kind.learns_from == "ticker":
        fits = for_each(tickers, lambda one: kind.fit([history_of(one)], None, options))
        return Model(Fitted(kind, options, list(fits), list(fits.values())))
    histories = usable_histories(choose_pool(tickers))
    pool = list(histories.values())
    return Model(
        Fitted(kind, options, list(histories), [kind.fit(pool, None, options)], market_of(pool))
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
