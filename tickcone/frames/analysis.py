"""Quarterly trends and principal components."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd

from tickcone import limits
from tickcone.errors import BadInput
from tickcone.frames.arguments import DateLike, one_of, period_of, warn, whole_number
from tickcone.frames.prices import Prices, series_of
from tickcone.prices.exchanges import unit_from_symbol
from tickcone.prices.series import PriceSeries
from tickcone.prices.symbols import parse_symbol
from tickcone.stats.columns import complete_rows
from tickcone.stats.panel import Panel
from tickcone.stats.pca import principal_components
from tickcone.stats.quarters import quarters_of
from tickcone.stats.readings import reading_of
from tickcone.stats.weights import explain, fractions_of
from tickcone.stats.window import Frequency, Window, frequency_for


def trend(
    prices: Prices, start: DateLike | None = None, end: DateLike | None = None
) -> pd.DataFrame:
    """Fits a line through each calendar quarter's closes.

    Args:
        prices: Daily prices, in any layout that `fit` takes.
        start: The first date to use. By default the first bar's.
        end: The last date to use. By default the last bar's.

    Returns:
        A row for each ticker and `quarter`: its first and last bar (`start`, `end`), `bars`, the
        line's `slope` per calendar day, `intercept`, `r2` and `direction`; the `change` from the
        quarter before, and `total_return` with payouts reinvested, or NaN if the prices don't tell
        of those; whether the slope is `beyond_noise`, and whether the quarter is `partial`.

    Raises:
        BadInput: The prices can't be read, or none lies in the period.

    Example:
        >>> tickcone.trend(prices, start="2024-01-01").quarter.unique().tolist()
        ['2024Q1', '2024Q2']
    """
    first, last = period_of(start, end)
    records = [
        {"ticker": series.symbol, **quarter}
        for series in series_of(prices)
        for quarter in quarters_of(series, first, last)
    ]
    if not records:
        raise BadInput("No bar lies between start and end. Widen the period.")
    kinds = dict.fromkeys(("r2", "change", "total_return"), "float64")
    return pd.DataFrame(records).astype(kinds | dict.fromkeys(("start", "end"), "datetime64[s]"))


def pca(
    prices: Prices,
    components: int | None = None,
    *,
    start: DateLike | None = None,
    end: DateLike | None = None,
    frequency: Literal["auto", "daily", "weekly"] = "auto",
    table: Literal["loadings", "scores"] = "loadings",
    weights: Mapping[str, float | str] | None = None,
) -> pd.DataFrame:
    """Finds what moves several tickers together: the principal components of their log returns.

    A ticker that doesn't span the period is left out with a warning. For one ticker alone, it
    finds the components of its columns: the date, and the prices and volume that it has.

    Args:
        prices: Daily prices, in any layout that `fit` takes.
        components: How many to find. By default 3, or 2 for one ticker.
        start: The first date. By default three years before the end, or one ticker's first.
        end: The last date. By default the last on which most tickers still trade.
        frequency: Of the returns. "auto" is weekly where the tickers close at different times.
        table: Which table to return.
        weights: A portfolio by ticker. Fractions count as given, and amounts are divided by their
            net sum. It adds the `weight` used, each component's `risk_share`, and the
            `portfolio_volatility`.

    Returns:
        For "loadings", a row for each `ticker` and `component`: its `loading`; the component's
        `eigenvalue`, its `explained` and `cumulative` share of the variance, and its `reading` in
        words; and the `frequency`. One ticker has a row for each `variable` and component.
        For "scores", each component's value on each `date`.

    Raises:
        BadInput: Of several tickers, fewer than two have returns on common dates.

    Example:
        >>> tickcone.pca(prices, components=1)[["ticker", "component"]].values.tolist()
        [['KO', 1], ['PEP', 1]]
    """
    one_of("frequency", frequency, ["auto", "daily", "weekly"])
    one_of("table", table, ["loadings", "scores"])
    if components is not None:
        components = whole_number("components", components, 1, limits.PCA_VARIABLES)
    tickers, period = series_of(prices), period_of(start, end)
    labels: dict[str, object]
    risk: dict[str, object] = {}
    if len(tickers) == 1 and not weights:
        (series,) = tickers
        names = [name for name, column in vars(series.bars).items() if np.isfinite(column).any()]
        dates, data = complete_rows(series, *period, names)
        found = principal_components(data, names, components or 2)
        labels = {"ticker": series.symbol, "variable": names * len(found.eigenvalues)}
    else:
        panel, frequency = _returns(tickers, Window.over(tickers, *period), frequency)
        dates, names = panel.dates, panel.names
        given = {parse_symbol(name): str(weight) for name, weight in (weights or {}).items()}
        units = {one.symbol: unit_from_symbol(one.symbol, one.calendar_name) for one in tickers}
        held = fractions_of(given, units) if given else {}
        found, volatility, shares = explain(panel, components, held)
        if shares is not None:
            risk = {
                "weight": [held.get(name, 0.0) for name in names] * len(shares),
                "risk_share": shares.repeat(len(names)),
                "portfolio_volatility": volatility,
            }
        labels = {"ticker": names * len(found.eigenvalues), "frequency": frequency}
    numbers = np.arange(1, len(found.eigenvalues) + 1)
    if table == "scores":
        scores = {f"component_{n}": found.scores[:, n - 1] for n in numbers}
        return pd.DataFrame({"date": dates, **scores})
    by_component = {
        "eigenvalue": found.eigenvalues,
        "explained": found.explained,
        "cumulative": found.cumulative,
        "reading": np.array([reading_of(loadings, names) for loadings in found.loadings.T]),
    }
    return pd.DataFrame(
        {
            **labels,
            "component": numbers.repeat(len(names)),
            "loading": found.loadings.T.ravel(),
            **{name: values.repeat(len(names)) for name, values in by_component.items()},
            **risk,
        }
    )


def _returns(
    tickers: list[PriceSeries], window: Window, frequency: Literal["auto"] | Frequency
) -> tuple[Panel, Frequency]:
    tickers = [series for series in tickers if series.symbol not in window.left_out]
    if frequency == "auto":
        frequency = frequency_for(series.calendar_name for series in tickers)
    lineup = window.lineup([len(series.bars) for series in tickers], frequency)
    for series in tickers:
        lineup.add(series.symbol, series.bars.date, series.bars.close)
    panel = window.panel(lineup)
    warn([f"{symbol} was left out. {reason}" for symbol, reason in panel.left_out.items()])
    return panel, frequency
