import numpy as np
import pandas as pd
import pytest

from tests.generated import trading_days
from tests.replay import MOVES, as_traded, beyond_four_deviations, days_told, replay

DAYS = pd.DatetimeIndex(trading_days(400))
START = DAYS[-121]


@pytest.mark.parametrize("by_cursor", [False, True])
def test_half_a_year_with_skipped_nights_misses_nothing_and_is_mostly_quiet(start, by_cursor):
    rng, adjusted = np.random.default_rng(5), {}
    for symbol in "ABCDEFGHIJKL":
        close = 100 * np.exp(0.01 * rng.standard_t(5, len(DAYS)).cumsum())
        columns = {"Open": close, "High": close * 1.01, "Low": close * 0.99, "Close": close}
        adjusted[symbol] = pd.DataFrame(columns | {"Volume": 10**6}, DAYS)
    splits, yields = {"A": {DAYS[-70]: 10}, "B": {DAYS[-31]: 0.2}}, {"C": {DAYS[-50]: 0.12}}
    traded = {
        symbol: as_traded(frame, splits.get(symbol, {}), yields.get(symbol, {}))
        for symbol, frame in adjusted.items()
    }
    reports = pd.DataFrame({"ticker": list(adjusted), "date": DAYS[-115::10]})
    nights = [*DAYS[-120:-100:4], *DAYS[-80::13], DAYS[-1]]
    told = replay(start(worker=False), traded, reports, START, nights, by_cursor=by_cursor)

    moves = {symbol: days_told(told, symbol, *MOVES) for symbol in adjusted}
    large = [
        (symbol, day)
        for symbol, frame in adjusted.items()
        for day in beyond_four_deviations(frame.Close, 60)
        if day > f"{START:%Y-%m-%d}"
    ]
    assert len(large) > 5
    assert [(symbol, day) for symbol, day in large if moves[symbol].count(day) != 1] == []
    assert len({day for days in moves.values() for day in days}) <= 120 / 4
    for symbol, kind, at in (("A", "split", -70), ("B", "split", -31), ("C", "dividend", -50)):
        assert days_told(told, symbol, kind) == [f"{DAYS[at]:%Y-%m-%d}"]
        assert f"{DAYS[at]:%Y-%m-%d}" not in days_told(told, symbol, "outside_band")
    for symbol, day in reports.itertuples(index=False):
        assert f"{day:%Y-%m-%d}" in days_told(told, symbol, "report")
