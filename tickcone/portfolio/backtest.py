"""Today's weights, bought at each past origin and held, beside the usual forecasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from tickcone.arrays import Days, Floats, Indices, Mask, NamedArrays
from tickcone.errors import BadInput
from tickcone.evaluation.backtest import Walk, walk_of
from tickcone.evaluation.folds import Fit, Fold, first_fitted, fit_fold, folds
from tickcone.evaluation.record import share_interval
from tickcone.evaluation.scoring import Losses, Verdict, compare, pinball
from tickcone.models.distribution import BANDS
from tickcone.models.garch import MIN_GARCH_BARS, Garch
from tickcone.models.history import History
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.models.market import NO_MARKET, Market
from tickcone.models.table import MODELS
from tickcone.models.usable import MIN_BARS
from tickcone.portfolio.baselines import historical, riskmetrics
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.forecast import outlook_of
from tickcone.portfolio.parts import Question, target_days
from tickcone.portfolio.valuation import Valuation
from tickcone.prices.series import PriceSeries

LEAST_PRICED = 0.9  # of the gross value, at an origin of a backtest; the rest counts as cash
LEAST_VALUE = 1e-3  # A value at or below zero has no logarithm, but it must still count.
VAR_LEVEL, VAR_BAND = 0.05, BANDS.index("lo90")
# Those that serve any series, as the portfolio's own past must be served.
PORTFOLIO_MODELS = [name for name, model in MODELS.items() if model.learns_from != "ticker"]


@dataclass(frozen=True)
class Trial:
    """Log returns of the value, shaped (origin, horizon, …). The tested model comes first."""

    horizons: tuple[int, ...]
    history: History  # of the weights, restored each day
    origins: Indices  # in `history`
    forecasts: dict[str, Floats]
    outcome: Floats
    notes: list[str]

    @property
    def days(self) -> Days:
        return self.history.bars.date[self.origins]

    def walk(self) -> Walk:
        return walk_of(self.forecasts, self.outcome, self.history, self.origins, self.horizons)


@dataclass(frozen=True)
class Breaches:
    """How often the loss passed a forecaster's 95% value at risk, and how our model compares."""

    horizon: int
    forecaster: str
    windows: int
    breaches: int
    rate: float
    rate_low: float
    rate_high: float
    fits: bool  # whether 5% lies in that interval, which allows for overlapping windows
    model_loss_ratio: float | None
    model_verdict: Verdict | None


def refuse_unfit_model(name: str) -> None:
    if name not in PORTFOLIO_MODELS:
        raise BadInput(
            f"{name} is fitted to single tickers. For a portfolio choose from "
            f"{', '.join(PORTFOLIO_MODELS)}."
        )


def tested_series(valuation: Valuation) -> list[PriceSeries]:
    """The series whose dates a backtest can span."""
    if not valuation.gross:
        raise BadInput(
            "The portfolio holds nothing with prices to backtest. Add holdings or their prices."
        )
    return [series for series, _ in valuation.leading]


def backtest_portfolio(
    valuation: Valuation, model: str, fits: Sequence[Fit], market: Market, horizons: Sequence[int]
) -> tuple[Trial, NamedArrays]:
    """The forecasts with GARCH's among them, and what `row_columns` needs."""
    first_fitted(fits)
    exposures = Exposures.of(valuation)
    yearly = [
        (year, fitted)
        for fold, fitted in fits
        for year in folds(fold.start, fold.end - 1, "yearly")
    ]
    found = trial_of(exposures, valuation.capital, model, yearly, market, horizons, LEAST_PRICED)
    if not found:
        raise BadInput(
            f"On no day from {fits[0][0].start} did {LEAST_PRICED:.0%} of the portfolio have "
            f"{MIN_BARS} days of prices. Add longer histories, or leave out the newest holdings."
        )
    found.forecasts["garch"] = _garch(found, [fold for fold, _ in fits])
    if found.days[0] > fits[0][0].start + 10:
        found.notes.append(f"Origins begin on {found.days[0]}: too few prices come before that.")
    if np.isnan(found.forecasts["garch"]).any():
        found.notes.append(
            f"GARCH is graded only where it could be fitted, which takes {MIN_GARCH_BARS} "
            "earlier days of the whole portfolio."
        )
    if not valuation.has_net_value:
        found.notes.append(
            "The net value is near or below zero, so 1 stands for the gross value: the longs and "
            "shorts added up."
        )
    last = np.array([len(exposures.days) - 1])
    later = target_days(exposures, last, tuple(range(1, max(horizons) + 1)))[0]
    return found, {
        "origins": found.days,
        "closes": np.ones(len(found.origins)),
        "quantiles": found.forecasts[model].astype(np.float32),
        "actual": np.exp(found.outcome),
        "days": np.append(exposures.days[exposures.days >= found.days[0]], later),
    }


def trial_of(
    exposures: Exposures,
    capital: float,
    model: str,
    fits: Sequence[Fit],
    market: Market,
    horizons: Sequence[int],
    least_priced: float,
) -> Trial | None:
    """None if there is no origin. Each fold holds what had enough prices at its first origin."""
    if not exposures.derivatives()[0].any():
        return None
    priced, steps = exposures.priced(), np.array(horizons)
    returns = np.nan_to_num(exposures.returns)
    paths, rows = (
        returns.cumsum(axis=1),
        {one.symbol: at for at, one in enumerate(exposures.factors)},
    )
    origins, bands, outcomes, ever_absent = [], [], [], np.zeros(len(priced), bool)
    for forecaster, some, members in _stretches(exposures, priced, fits, least_priced):
        held = exposures.holding_only(list(compress(exposures.positions, members)))
        question = Question(forecaster, market, some, tuple(horizons))
        outlook = outlook_of(held, question)
        ends = (some[:, None] + steps).clip(max=len(exposures.days) - 1)
        own = paths[[rows[series.symbol] for series in held.factors]]
        outcome = np.column_stack([held.total_gain(own[:, end] - own[:, some]) for end in ends.T])
        known = exposures.share_of_gross(priced & members[:, None])[ends] >= least_priced
        outcomes.append(np.where(known & (ends == some[:, None] + steps), outcome, np.nan))
        bands.append(outlook.gains(outlook.moves.bands))
        origins.append(some)
        ever_absent |= ~(priced[:, some].all(axis=1) & members)
    if not origins:
        return None
    first = max(int((exposures.share_of_gross(priced) >= least_priced).argmax()) - 1, 0)
    history = exposures.as_one_ticker(exposures.total_gain(returns) / capital)[first:]
    at = np.concatenate(origins) - first
    forecasts = {
        model: as_log_return(np.vstack(bands), capital),
        "historical": historical(history, at, horizons),
        "riskmetrics": riskmetrics(history, at, horizons),
    }
    absent = [position.name for position in compress(exposures.positions, ever_absent)]
    notes = [f"Counted as cash while they had no prices: {', '.join(absent)}."] * bool(absent)
    outcome = as_log_return(np.vstack(outcomes), capital)
    return Trial(tuple(horizons), history, at, forecasts, outcome, notes)


def as_log_return(gains: Floats, capital: float) -> Floats:
    log_return: Floats = np.log(np.maximum(1 + gains / capital, LEAST_VALUE))
    return log_return


def breaches_of(trial: Trial) -> list[Breaches]:
    found, (model, *_) = [], trial.forecasts
    losses = {name: pinball(trial.outcome, bands) for name, bands in trial.forecasts.items()}
    for column, horizon in enumerate(trial.horizons):
        for name, bands in trial.forecasts.items():
            if not (known := np.isfinite(losses[name][:, column])).any():
                continue
            days = trial.days[known]
            passed = trial.outcome[known, column] < bands[known, column, VAR_BAND]
            low, high = share_interval(days, passed * 1.0, np.ones(len(days)), horizon)
            paired = Losses(days, losses[model][known, column], losses[name][known, column])
            versus = None if name == model else compare([paired], horizon)
            counts = len(passed), int(passed.sum()), float(passed.mean()), low, high
            ratio, verdict = (versus.ratio, versus.verdict) if versus else (None, None)
            found.append(Breaches(horizon, name, *counts, low <= VAR_LEVEL <= high, ratio, verdict))
    return found


def _stretches(
    exposures: Exposures, priced: Mask, fits: Sequence[Fit], least_priced: float
) -> Iterator[tuple[Forecaster, Indices, Mask]]:
    """For each fold with a model and an origin: those, and which positions are held."""
    seasoned = priced & (priced.cumsum(axis=1, dtype=np.int32) >= MIN_BARS)
    enough = exposures.share_of_gross(seasoned) >= least_priced
    for fold, forecaster in fits:
        some = np.flatnonzero(fold.holds(exposures.days) & enough)
        if isinstance(forecaster, Forecaster) and len(some):
            members = seasoned[:, some[0]]
            still = exposures.share_of_gross(priced[:, some] & members[:, None]) >= least_priced
            yield forecaster, some[still], members


def _garch(trial: Trial, periods: Sequence[Fold]) -> Floats:
    """Fitted to the portfolio's own returns before each fold; NaN where it can't be."""
    bands = np.full((*trial.outcome.shape, len(BANDS)), np.nan)
    for fold in periods:
        if (some := fold.holds(trial.days)).any():
            _, fitted = fit_fold(Garch, [trial.history], fold, FitOptions())
            if isinstance(fitted, Forecaster):
                origins = trial.origins[some]
                bands[some] = fitted.predict(trial.history, NO_MARKET, origins, trial.horizons)
    return bands
