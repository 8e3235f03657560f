"""What a portfolio could lose from its newest prices, and which holding is the cause."""

from dataclasses import dataclass, field

import numpy as np

from tickcone.arrays import Floats, Matrix, NamedArrays, Vector
from tickcone.errors import BadInput
from tickcone.models.distribution import BANDS
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.usable import MIN_BARS
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.forecast import HALF_LIVES, Outlook, outlook_of, recency
from tickcone.portfolio.parts import Question, target_days
from tickcone.portfolio.valuation import STALE_DAYS, Valuation

_WORST_TWENTIETH = (np.arange(500) + 0.5) / 500 * 0.05
_TYPICAL_EDGE = 1.59  # deviations to the 5% level, as for Student's t with 6 degrees of freedom
_SHORT_HISTORY = 250  # bars
_LAG_DAYS = 3  # Markets that close apart have caught up with each other after so many.


@dataclass(frozen=True)
class Losses:
    """In money, at the last horizon. Where even a bad outcome is a gain, the loss is zero."""

    var95: float = 0.0
    var99: float = 0.0
    es95: float = 0.0


@dataclass(frozen=True)
class Risk:
    points: NamedArrays  # date, horizon, the bands of the value, and its volatility
    losses: Losses = Losses()
    # By position: its share of the variance, and its `var95` if it were held alone.
    shares: dict[str, float] = field(default_factory=dict)
    alone: dict[str, float] = field(default_factory=dict)

    def of(self, position: str) -> tuple[float, float]:
        return self.shares.get(position, 0.0), self.alone.get(position, 0.0)

    @property
    def diversification(self) -> float:
        """By how much `var95` is below the sum of the positions' own."""
        return max(sum(self.alone.values()) - self.losses.var95, 0.0)


def exposures_of(valuation: Valuation) -> Exposures | None:
    """None for plain cash. Refuses where no risk would show only because no price is known."""
    if valuation.moving:
        return Exposures.of(valuation)
    if valuation.excluded:
        name, reason = next(iter(valuation.excluded.items()))
        raise BadInput(f"No holding of the portfolio can be valued. {name}: {reason}")
    return None


def risk_of(
    valuation: Valuation,
    exposures: Exposures | None,
    forecaster: Forecaster,
    market: Market,
    days: int,
) -> Risk:
    if not exposures:
        return Risk({name: np.empty(0) for name in ("date", "horizon", *BANDS, "volatility")})
    horizons, origin = tuple(range(1, days + 1)), np.array([len(exposures.days) - 1])
    steps = {"date": target_days(exposures, origin, horizons)[0], "horizon": np.array(horizons)}
    if not exposures.derivatives()[0].any():
        flat = dict.fromkeys(BANDS, np.full(days, valuation.value))
        return Risk(steps | flat | {"volatility": np.zeros(days)})
    outlook = outlook_of(exposures, Question(forecaster, market, origin, horizons, live=True))
    values = valuation.value + outlook.gains(outlook.moves.bands)[0]
    volatility = outlook.moves.volatility[0] / valuation.capital
    var95, var99, *tail = -outlook.gains(
        outlook.moves.at(np.array([0.05, 0.01, *_WORST_TWENTIETH]))
    )[0, -1]
    losses = Losses(*(max(float(loss), 0.0) for loss in (var95, var99, np.mean(tail))))
    names = [position.name for position in exposures.positions]
    moves = _position_moves(exposures, outlook.swings.returns)
    held = np.array([bool(position.value) for position in exposures.positions])
    alone = _alone(exposures, outlook, moves) if held.sum() > 1 else held * losses.var95
    return Risk(
        steps | dict(zip(BANDS, values.T, strict=True)) | {"volatility": volatility},
        losses,
        dict(zip(names, _shares(exposures, outlook).tolist(), strict=True)),
        dict(zip(names, alone.tolist(), strict=True)),
    )


def history_notes(valuation: Valuation) -> list[str]:
    """Names the prices that are out of date, or so new that part of their past is estimated."""
    notes, as_of = [], valuation.as_of
    for symbol in dict.fromkeys(leg.symbol for one in valuation.moving for leg in one.legs):
        series = valuation.quotes.series[symbol]
        if as_of and (age := (as_of - series.last_date).days) > STALE_DAYS:
            notes.append(
                f"{symbol} is valued at its close of {series.last_date}, {age:,} days before the "
                "newest. What it has gained or lost since is in no figure here. Refresh its prices."
            )
        elif (count := len(series.bars.since_last_hole())) < _SHORT_HISTORY:
            guess = ", and from what new listings usually do" if count < MIN_BARS else ""
            notes.append(
                f"{symbol} has only {count} {'day' if count == 1 else 'days'} of prices. Its "
                f"earlier moves are estimated from how it goes with the rest{guess}."
            )
    unknown = [
        p.name for p in valuation.moving if not (p.is_cash or valuation.quotes.units.get(p.name))
    ]
    return notes + [
        f"The currency of {symbol} is not known, so its prices count as {valuation.currency}."
        for symbol in unknown
    ]


def _position_moves(exposures: Exposures, returns: Matrix) -> Matrix:
    return np.array(list(exposures.log_moves(returns)))


def _weights(count: int) -> Vector:
    weights: Vector = np.mean([recency(count, half_life) for half_life in HALF_LIVES], axis=0)
    return weights


def _shares(exposures: Exposures, outlook: Outlook) -> Vector:
    """Euler's: each position's covariance with the whole, over the whole's variance."""
    swings, (slope, _) = outlook.swings, exposures.derivatives()
    # In a hedge, the least difference between two forecasts would pass for all of its risk.
    outlooks = (outlook.deviations[:, 0, -1] / swings.volatility[:, 0]) ** swings.undiversified[0]
    values = np.array([position.value for position in exposures.positions])
    gains = values[:, None] * _position_moves(exposures, swings.returns * outlooks[:, None])
    if exposures.closes_apart:
        span = min(_LAG_DAYS, int(outlook.moves.days[-1]))
        gains = np.lib.stride_tricks.sliding_window_view(gains, span, axis=1).sum(axis=-1)
    covariance = gains @ (gains.sum(axis=0) * _weights(gains.shape[1]))
    if not covariance.sum() > 1e-12 * np.abs(covariance).sum():
        covariance = np.abs(values)  # Nothing is left to share out, as where prices never moved.
    jumps = np.zeros(len(slope))
    for row, part in outlook.parts.items():
        jumps[row] = slope[row] * part.jump_variance[0, -1]
    from_reports = values * _position_moves(exposures, jumps) / outlook.moves.volatility[0, -1] ** 2
    shares: Vector = covariance / covariance.sum() * (1 - from_reports.sum()) + from_reports
    return shares


def _alone(exposures: Exposures, outlook: Outlook, moves: Matrix) -> Vector:
    """Each position's own `var95`: its price's forecast, stretched by what its currency adds."""
    volatility = np.sqrt(moves**2 @ _weights(moves.shape[1]))
    losses = []
    for position, powers, own in zip(
        exposures.positions, exposures.powers, volatility, strict=True
    ):
        row, power = next(iter(powers.items()))
        low, median, high = power * _edges(outlook, row)
        stretch = own / outlook.swings.volatility[row, 0]
        gains = position.value * np.expm1(median + (np.array([low, high]) - median) * stretch)
        losses.append(max(-gains.min(), 0))
    return np.array(losses)


def _edges(outlook: Outlook, row: int) -> Floats:
    """A factor's log return at the last horizon, at the levels 5%, 50% and 95%."""
    if not (part := outlook.parts.get(row)):
        return np.linspace(-1, 1, 3) * _TYPICAL_EDGE * float(outlook.deviations[row, 0, -1])
    own = part.ordinary.with_jumps(part.jump_variance, np.zeros(1))
    edges: Floats = own.bands[0, -1, [BANDS.index(name) for name in ("lo90", "median", "hi90")]]
    return edges
