"""Columns that are not what they seem."""

import numpy as np
import pytest

from tests.files.samples import HEADER, assert_same, cells, joined, only, read, walk
from tickcone.errors import BadInput
from tickcone.prices.bars import Bars

BARS = walk()
RETURNS = np.append(0.01, np.diff(np.log(BARS.close))).round(5)


def table(header, *columns, count=None):
    return joined([header.split(","), *zip(BARS.date, *columns, strict=True)][:count])


@pytest.mark.parametrize("count", [2, 4, None])
@pytest.mark.parametrize("names", ["C,V", "V,C", "O,C", "C,LOW", "H,L,C", "c,v", "O,H", "C,SON"])
def test_tickers_that_spell_headings_are_tickers(names, count):
    symbols = names.upper().split(",")
    prices = [walk(seed=at, price=60 + 45 * at).close for at in range(len(symbols))]

    series = read(table(f"Date,{names}", *prices, count=count)).series

    assert {one.symbol: one.bars.close[0] for one in series} == {
        symbol: close[0] for symbol, close in zip(symbols, prices, strict=True)
    }


@pytest.mark.parametrize("volume", [BARS.volume, np.abs(RETURNS) * 100, 0 * BARS.volume])
def test_the_same_letters_above_a_close_and_a_volume_are_headings(volume):
    series = only(table("Date,C,V", BARS.close, volume))

    assert (series.symbol, series.bars.volume.tolist()) == (None, volume.round().tolist())
    assert only(table("Date,H,L,C", BARS.high, BARS.low, BARS.close)).symbol is None


@pytest.mark.parametrize(
    "text",
    [
        table("Date,Return", RETURNS, count=3),
        table("Date,RETURN", RETURNS),
        table("Date,daily_ret", RETURNS * 100, count=8),
        table("Date,Gross return", 1 + RETURNS),
        table("Datum,Rendite", RETURNS),
        table("Date,AAPL,KO", RETURNS, -RETURNS),
        table("Date,Strategy", RETURNS),
        table("", RETURNS),
    ],
    ids=lambda text: text[:16],
)
def test_returns_are_refused(text):
    with pytest.raises(BadInput, match="returns or changes"):
        read(text)


@pytest.mark.parametrize(
    ("heading", "values"),
    [("Total Return", BARS.close), ("Exchange", BARS.close / 90), ("BUND", np.linspace(-1, 1, 40))],
)
def test_an_index_a_rate_or_a_negative_yield_is_no_return(heading, values):
    assert len(only(table(f"Date,{heading}", values.round(4))).bars) == 40


def test_wild_first_weeks_need_no_header():
    rng = np.random.default_rng(1)
    close = np.exp(np.cumsum(rng.normal(0, 0.3, 40)))
    opening = np.append(1, close[:-1]) * rng.uniform(0.97, 1.03, 40)
    high, low = np.maximum(opening, close) * 1.3, np.minimum(opening, close) * 0.7
    volume = rng.uniform(1, 9000, 40)
    bars = Bars(BARS.date, *np.round([opening, high, low, close], 5), volume.round())
    rows = cells(bars, price=str, volume=lambda volume: volume + 0.25)

    assert_same(only(joined([*row, 500] for row in rows)).bars, bars)  # the last counts trades


def test_unix_time_saved_as_a_float_needs_no_header():
    seconds = BARS.date.astype("datetime64[s]").astype(float)
    rows = [[second, *row[1:]] for second, row in zip(seconds, cells(BARS), strict=True)]

    assert_same(only(joined(rows)).bars, BARS)


@pytest.mark.parametrize("decimals", ["", ".00"])
def test_a_turnover_is_not_taken_for_unix_time_where_the_dates_are_missing(decimals):
    turnover = [
        f"{one}{decimals}" for one in np.random.default_rng(0).integers(3e8, 2e9, len(BARS))
    ]

    with pytest.raises(BadInput, match="No row with a date"):
        read(joined([["Close", "Turnover"], *zip(BARS.close, turnover, strict=True)]))


def test_four_tickers_without_a_header_are_not_taken_for_wild_bars():
    prices = [walk(seed=at, price=price).close for at, price in enumerate([90, 300, 20, 130])]

    with pytest.raises(BadInput, match="no header"):
        read(table("", *prices))


@pytest.mark.parametrize("odd_lots_first", [False, True])
@pytest.mark.parametrize("days", [3, 40])
def test_a_second_row_with_little_volume_yields_to_the_main_one(odd_lots_first, days):
    main = cells(BARS)
    odd = [[row[0], *[row[1]] * 4, 300] for row in main[:days]]

    file = read(joined([HEADER, *(odd + main if odd_lots_first else main + odd)]))

    assert_same(file.series[0].bars, BARS)
    assert ["far more volume" in skip.reason for skip in file.skipped] == [True] * days


@pytest.mark.parametrize(("price", "volume"), [(500, 300), (101, 1_500_000), (101, "")])
def test_a_second_row_that_is_no_odd_lot_disputes_the_day(price, volume):
    main = cells(BARS)

    assert len(only(joined([HEADER, *main, [main[0][0], *[price] * 4, volume]])).bars) == 39
