"""A portfolio's risk, its replays of bad times, and its backtest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date
from numbers import Real
from typing import Any, get_args

import pandas as pd

from tickcone import limits
from tickcone.errors import BadInput
from tickcone.evaluation.backtest import row_columns
from tickcone.evaluation.folds import Refit, fit_fold, folds_for
from tickcone.frames.arguments import (
    DateLike,
    day_of,
    fit_options,
    horizons_of,
    one_of,
    warn,
    whole_number,
)
from tickcone.frames.columns import stacked
from tickcone.frames.holdings import HoldingsLike, holdings_of
from tickcone.frames.model import Model
from tickcone.frames.prices import Prices, series_of
from tickcone.frames.reports import Reports, reports_of, with_reports
from tickcone.models.history import choose_pool, usable_histories
from tickcone.models.market import market_of
from tickcone.models.table import DEFAULT, model_named
from tickcone.portfolio.backtest import (
    backtest_portfolio,
    breaches_of,
    refuse_unfit_model,
    tested_series,
)
from tickcone.portfolio.rates import parse_currency
from tickcone.portfolio.risk import exposures_of, history_notes, risk_of
from tickcone.portfolio.sizing import (
    LeftOut,
    Sized,
    doubts,
    left_out,
    likely_currency,
    sized,
)
from tickcone.portfolio.stress import Replay, replays
from tickcone.portfolio.trades import after_trades, read_trades
from tickcone.portfolio.valuation import Quotes, Valuation
from tickcone.prices.exchanges import unit_from_symbol
from tickcone.prices.series import PriceSeries


@dataclass(frozen=True)
class PortfolioRisk:
    """What `Portfolio.risk` returns. All money is in `currency`.

    Attributes:
        currency: The base currency.
        as_of: The day of the newest price, or None for plain cash.
        value: What can be valued, with the cash.
        var95: The loss that is passed one time in twenty, by the last day.
        var99: The same for one time in a hundred.
        es95: The mean loss in the worst twentieth.
        diversification: By how much `var95` is below the sum of each holding's own.
        points: For each coming `date`, the value's nine bands from `lo95` to `hi95`.
        holdings: Each `ticker`'s `quantity`, `value`, `weight`, `risk_share` and `var95_alone`.
        excluded: What is in no figure, with the `reason`, and its `value` and `share` if known.
    """

    currency: str
    as_of: date | None
    value: float
    var95: float
    var99: float
    es95: float
    diversification: float
    points: pd.DataFrame
    holdings: pd.DataFrame
    excluded: pd.DataFrame


@dataclass(frozen=True)
class PortfolioBacktest:
    """What `Portfolio.backtest` returns.

    Attributes:
        rows: As `Backtest.rows`, with the value at each origin as 1.
        scores: For each `horizon` and `forecaster`: how many of the `windows` were `breaches` of
            its 95% value at risk, whether that `fits`, and the tested model's loss over its own
            (`model_loss_ratio`, with a `model_verdict`).
    """

    rows: pd.DataFrame
    scores: pd.DataFrame


class Portfolio:
    """Holdings and cash, valued at the newest of these prices.

    Args:
        prices: Daily prices, in any layout that `fit` takes, with any exchange rates that are
            needed, such as GBPUSD=X.
        holdings: Quantities, as {"KO": 10, "PEP": -5}; what `read_holdings` returns; or whatever
            it reads.
        currency: The base currency. By default the holdings' own, or else USD.
        cash: Further cash, as {"EUR": 500}.
        value: What percentages are of. By default 10,000.
        units: What tickers are quoted in, as {"CSPX.L": "USD"}. By default the symbol tells.
        reports: Report dates, as for `fit`.

    Raises:
        BadInput: The holdings or the prices can't be read.

    Example:
        >>> tickcone.Portfolio(prices, "60% KO, 30% PEP", value=5000).value
        5000.0
    """

    def __init__(
        self,
        prices: Prices,
        holdings: HoldingsLike,
        currency: str | None = None,
        *,
        cash: Mapping[str, float] | None = None,
        value: float | None = None,
        units: Mapping[str, str] | None = None,
        reports: Reports = None,
    ) -> None:
        if value is not None and not (isinstance(value, Real) and value > 0):
            raise BadInput(f"value must be a number above zero, not {value!r}.")
        found = holdings_of(holdings, cash)
        base = likely_currency(found) if currency is None else parse_currency(str(currency))
        self._reports, self._tickers = reports_of(reports), series_of(prices)
        self._units = {
            one.symbol: unit_from_symbol(one.symbol.upper(), one.calendar_name)
            for one in self._tickers
        } | dict(units or {})
        self._holdings: Sized = sized(found, base, self._quotes(self._tickers), value)
        valuation = self._valued(self._tickers)
        outside = left_out(self._holdings, valuation)
        notes = [f"{one.ticker} was left out. {one.reason}" for one in outside]
        notes += doubts(self._holdings, valuation.quotes)
        warn([*found.notes, *notes, *history_notes(valuation)])

    @property
    def value(self) -> float:
        """What can be valued, with the cash, in the base currency."""
        return round(self._valued(self._tickers).value, 8)

    def risk(self, model: Model, days: int = 10, *, trades: str | None = None) -> PortfolioRisk:
        """Tells what it could lose, and which holding is the cause.

        Args:
            model: From `fit` or `load`, of a kind that serves any ticker, such as "lstm".
            days: How many trading days ahead, up to 365.
            trades: Trades to suppose, paid from cash, as "sell 10 KO, buy $500 PEP".

        Returns:
            The losses, the cone of the value, and each holding's share of the risk.

        Example:
            >>> risk = tickcone.Portfolio(prices, {"KO": 10, "PEP": 5}).risk(model, days=10)
            >>> round(float(risk.holdings.risk_share.sum()), 6)
            1.0
        """
        days = whole_number("days", days, 1, limits.FORECAST_DAYS)
        if not isinstance(model, Model):
            raise BadInput(f"model must come from tickcone.fit or tickcone.load, not be {model!r}.")
        refuse_unfit_model(model.name)
        fitted = model._fitted
        tickers = with_reports(self._tickers, self._reports, fitted.reports)
        valuation = self._valued(tickers, trades)
        newest = max(
            (one for one, _ in valuation.leading), key=lambda one: one.last_date, default=tickers[0]
        )
        market = fitted.markets_for(tickers)[0][newest.symbol]
        risk = risk_of(valuation, exposures_of(valuation), fitted.forecasters[0], market, days)
        rows = [
            (one.name, one.quantity, one.value, valuation.weight(one), *risk.of(one.name))
            for one in valuation.moving
        ]
        columns = ["ticker", "quantity", "value", "weight", "risk_share", "var95_alone"]
        return PortfolioRisk(
            valuation.currency,
            valuation.as_of,
            valuation.value,
            **vars(risk.losses),
            diversification=risk.diversification,
            points=pd.DataFrame(risk.points),
            holdings=pd.DataFrame(rows, columns=columns),
            excluded=_frame(LeftOut, left_out(self._holdings, valuation)),
        )

    def stress(self, days: int = 10, *, trades: str | None = None) -> pd.DataFrame:
        """Replays today's holdings through their worst stretches, and through known crashes.

        Args:
            days: The length of the worst stretches, in trading days.
            trades: Trades to suppose, as for `risk`.

        Returns:
            A row for each stretch: its `name`, `start` and `end`; the `gain` in money, and the
            `gains` by holding; the share of the portfolio that was `covered` by real prices, and
            the holdings that were `estimated` instead.

        Example:
            >>> tickcone.Portfolio(prices, {"KO": 10}).stress(days=10).name[0]
            'Worst 10 days'
        """
        days = whole_number("days", days, 1, limits.FORECAST_DAYS)
        exposures = exposures_of(self._valued(self._tickers, trades))
        return _frame(Replay, replays(exposures, days) if exposures else [])

    def backtest(
        self,
        start: DateLike,
        horizons: int | Iterable[int] = (1, 5, 10, 20),
        *,
        model: str = DEFAULT.name,
        refit: Refit = "yearly",
        seed: int = 0,
    ) -> PortfolioBacktest:
        """Buys today's weights at each past day, and grades the forecast beside the usual ones.

        Args:
            start: The first origin. The first model trains on all the prices before it.
            horizons: How many trading days ahead to forecast.
            model: The model to test, of a kind that serves any ticker.
            refit: "yearly" trains anew each 1 January, and "never" keeps the first model.
            seed: The same seed gives the same numbers.

        Returns:
            Every forecast as `.rows`, and the `.scores` beside historical simulation, RiskMetrics
            and GARCH.

        Example:
            >>> result = tickcone.Portfolio(prices, {"KO": 10, "PEP": 5}).backtest("2024-01-01", 10)
            >>> result.scores.forecaster.tolist()[:3]
            ['lstm', 'historical', 'riskmetrics']
        """
        one_of("refit", refit, get_args(Refit))
        days, kind, options = horizons_of(horizons), model_named(model), fit_options(seed)
        refuse_unfit_model(kind.name)
        tickers, first = with_reports(self._tickers, self._reports), day_of("start", start)
        valuation = self._valued(tickers)
        periods = folds_for(tested_series(valuation), first, refit)
        pool = list(usable_histories(choose_pool(tickers, first)).values())
        fits = [fit_fold(kind, pool, fold, options) for fold in periods]
        trial, rows = backtest_portfolio(valuation, kind.name, fits, market_of(pool), days)
        warn(trial.notes)
        scores = pd.DataFrame(map(vars, breaches_of(trial)))
        return PortfolioBacktest(stacked({"portfolio": row_columns(rows, days)}), scores)

    def _quotes(self, tickers: list[PriceSeries]) -> Quotes:
        return Quotes({series.symbol: series for series in tickers}, self._units)

    def _valued(self, tickers: list[PriceSeries], trades: str | None = None) -> Valuation:
        valuation = self._holdings.valued(self._quotes(tickers))
        return after_trades(valuation, read_trades(trades)) if trades else valuation


def _frame(kind: Any, records: Iterable[object]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, records), columns=[field.name for field in fields(kind)])
