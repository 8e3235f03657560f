import numpy as np
import pytest
from pydantic import ValidationError

from tickcone.errors import BadInput
from tickcone.stats.equation_parameters import EquationParameters
from tickcone.stats.price_equation import FACTORS, simulate


def simulated(days, seed=0, **constants):
    dates = np.busday_offset("1995-01-02", np.arange(days))
    return simulate(EquationParameters(**constants), dates, np.random.default_rng(seed))


def test_without_noise_each_change_is_the_weighted_sum_of_the_factors():
    run = simulated(500, noise=0)
    weights = [getattr(EquationParameters().weights, name) for name in FACTORS]
    np.testing.assert_allclose(np.diff(run.bars.close), run.factors[1:] @ weights, atol=1e-12)


def test_factors_follow_their_formulas_and_read_only_the_past():
    quiet = {f"{name}_noise": 0 for name in ("growth", "inflation", "rate", "scale", "competition")}
    run, t = simulated(200, momentum_lag=7, volatility_window=9, **quiet), 150
    close = run.bars.close
    assert run.factors[t] == pytest.approx(
        [
            2 * np.sin(2 * np.pi * t / 1500),
            3 * np.exp(-0.0002 * t),
            3,
            2 * np.exp(0.00003 * t) * (1 + np.sin(np.pi * t / 63)),
            1 / (1 + np.exp(-0.002 * (t - 1250))),
            1 / (t + 63),
            close[t - 1] - close[t - 7],
            close[t - 9 : t].std(),
        ]
    )


def test_a_seed_repeats_and_a_longer_run_extends_a_shorter_one():
    short, long, other = simulated(100, 3), simulated(300, 3), simulated(100, 4)
    np.testing.assert_allclose(short.bars.values(), long.bars[:100].values(), rtol=1e-14)
    assert short.bars.close[-1] != other.bars.close[-1]


@pytest.mark.parametrize("seed", range(10))
def test_the_defaults_look_like_a_stock_for_thirty_years(seed):
    bars = simulated(7560, seed).bars
    assert 0.002 < np.diff(np.log(bars.close)).std() < 0.03
    assert 1 < bars.close[-1] / bars.close[0] < 30
    assert (bars.low > 0).all()
    assert (bars.low <= np.minimum(bars.open, bars.close)).all()
    assert (bars.high >= np.maximum(bars.open, bars.close)).all()
    assert (bars.volume == np.round(bars.volume)).all()


@pytest.mark.parametrize("days", [1, 2, 100_000])
def test_the_shortest_and_longest_runs_are_finite(days):
    run = simulated(days)
    assert run.factors.shape == (days, 8)
    assert np.isfinite(run.bars.values()).all()


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ({"weights": {"rate": -10}, "noise": 0}, r"reaches zero on day 5 \(1995-01-06\)"),
        ({"earnings_growth": 1}, r"overflows on day \d+"),
        ({"earnings_growth": 1, "weights": {"earnings": 0}}, r"overflows on day \d+"),
    ],
)
def test_an_impossible_path_is_refused_naming_the_day(constants, message):
    with pytest.raises(BadInput, match=message):
        simulated(1000, **constants)


@pytest.mark.parametrize("constants", [{"sigma": 1}, {"noise": -1}, {"rate_level": float("nan")}])
def test_unknown_or_impossible_constants_are_refused(constants):
    with pytest.raises(ValidationError):
        EquationParameters(**constants)
