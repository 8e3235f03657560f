"""Time that was not traded, and what can't be forecast in percentages."""

from dataclasses import replace

import numpy as np
import pytest

from tests.generated import bars_of, random_walk
from tickcone.errors import BadInput
from tickcone.models.history import history_of
from tickcone.models.interface import FitOptions
from tickcone.models.market import NO_MARKET
from tickcone.models.outlook import from_last_bar
from tickcone.models.table import MODELS
from tickcone.models.usable import pause_note
from tickcone.prices.bars import Bars
from tickcone.prices.series import PriceSeries

BARS = random_walk(1000, volatility=0.02)
DAYS = np.arange(1000)


def series(bars, symbol="ACME"):
    return PriceSeries(symbol, "XNYS", bars, [])


def priced_on(traded, volume=0.0):
    """The other days repeat the last close, as feeds do."""
    values = BARS.values()
    values[:4, ~traded] = BARS.close[np.maximum.accumulate(DAYS * traded)][~traded]
    values[4, ~traded] = volume
    return Bars(BARS.date, *values)


HALT = (DAYS < 978) | (DAYS >= 998)
PAUSED = {
    "a halt": priced_on(HALT),
    "a halt that goes on": priced_on(DAYS < 970),
    "weekly prices": priced_on(DAYS % 5 == 4, np.nan),
    "a halt with its volume filled in": priced_on(HALT, BARS.volume[977]),
    "a halt of months": priced_on(DAYS < 900),
    "a gap": BARS[(DAYS < 971) | (DAYS == 999)],
}


@pytest.mark.parametrize("case", PAUSED)
@pytest.mark.parametrize("name", ["lstm", "har", "ewma", "fixed_band"])
def test_days_without_a_trade_make_the_range_neither_calm_nor_wild(name, case):
    history = history_of(series(PAUSED[case]))
    model = MODELS[name].fit([history], None, FitOptions())
    bands = from_last_bar(model, history, NO_MARKET, [10]).bands[0, 0]
    assert (bands[6] - bands[2]) / 2 == pytest.approx(1.28 * 0.02 * np.sqrt(10), rel=0.25)


@pytest.mark.parametrize(("case", "days"), list(zip(PAUSED, [20, 30, 4, 20, 100, 28], strict=True)))
def test_the_pause_is_named(case, days):
    assert f"no trade on the {days} trading days after" in pause_note(series(PAUSED[case]))
    assert pause_note(series(BARS)) is None


@pytest.mark.parametrize(
    ("bars", "cause"),
    [
        (BARS[::5], "only 60 of its last 296 trading days"),
        (priced_on(DAYS < 40), "only 40 of 1,000"),
    ],
)
def test_too_few_traded_days_are_refused(bars, cause):
    with pytest.raises(BadInput, match=cause):
        history_of(series(bars))


def test_a_yield_is_refused_near_zero_and_forecast_from_after_it():
    rates = np.abs(np.random.default_rng(0).normal(0.04, 0.02, 300))
    low, risen = (replace(bars_of(c), volume=0 * c) for c in (rates, np.append(rates, rates + 4)))
    with pytest.raises(BadInput, match="moves like a yield"):
        history_of(series(low, "^IRX"))
    with pytest.raises(BadInput, match="moves like a yield"):
        history_of(series(replace(low, close=rates.round(2) + 0.01), "RATE"))
    stray = np.where(np.arange(300) < 5, 157900.0, 0)
    fine = 0.04 * np.exp(0.12 * (np.arange(300) % 2))
    for yields in (replace(low, volume=stray), replace(low, close=fine)):
        with pytest.raises(BadInput, match="moves like a yield"):
            history_of(series(yields, "YLD"))
    assert history_of(series(risen, "^IRX")).bars.close.min() > 4
    assert len(history_of(series(bars_of(rates), "PENNY")).bars) == 300
