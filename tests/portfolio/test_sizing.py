from dataclasses import replace
from datetime import date

import pytest

from tests.generated import scaled
from tests.portfolio.market import noise, share, ticker, valued
from tickcone.errors import BadInput
from tickcone.files.holdings import Holdings, Position, Uncovered, read_holdings
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.sizing import doubts, left_out, sized
from tickcone.portfolio.splits import Anchor, shares_now
from tickcone.portfolio.trades import after_trades, read_trades
from tickcone.prices.bars import Action

ONE = share("ONE", 1)
TICKERS = [ONE, share("VOD", 2, last=80), ticker("GBPUSD=X", noise(4), 1.25, "24/5")]
QUOTES = valued(TICKERS, {}, VOD="GBp").quotes


@pytest.mark.parametrize(
    ("typed", "total", "quantities", "cash"),
    [
        ("ONE $600, VOD £400", None, [6, 500], {}),
        ("ONE £400, VOD $400", None, [5, 400], {}),
        ("60% ONE, 30% VOD", None, [60, 3000], {"USD": 1000}),
        ("60% ONE, 40% VOD", 500, [3, 200], {}),
        ("60% ONE, cash 400", None, [6], {"USD": 400}),
        ("50% ONE, 100 VOD", 1000, [5, 100], {"USD": 400}),
        ("100% ONE, -20% VOD", 1000, [10, -200], {"USD": 200}),
        ("50% NEW", None, [None], {"USD": 5000}),
    ],
)
def test_amounts_and_percentages_become_shares(typed, total, quantities, cash):
    held = sized(read_holdings(typed.encode()), "USD", QUOTES, total)
    assert [one.quantity for one in held.positions] == pytest.approx(quantities)
    assert held.cash == pytest.approx(cash)


@pytest.mark.parametrize(
    ("typed", "total", "named"),
    [
        ("100% ONE, 5 VOD", None, "value="),
        ("50% ONE, 5 NEW", None, "NEW"),
        ("90% ONE, cash 500", 1000, "1,400"),
        ("5 ONE", 10, "none"),
    ],
)
def test_sizes_that_do_not_add_up_are_refused(typed, total, named):
    with pytest.raises(BadInput, match=named):
        sized(read_holdings(typed.encode()), "USD", QUOTES, total)


def test_what_is_left_out_has_its_share_of_the_value():
    positions = [Position("ONE", 5), Position("NEW", 3, 250, currency="USD"), Position("ODD", 1)]
    held = sized(
        Holdings(positions, {}, [Uncovered("A gilt", "bond", 200, "GBP")], []), "USD", QUOTES
    )
    shares = {one.ticker: one.share for one in left_out(held, held.valued(QUOTES))}
    assert shares == pytest.approx({"NEW": 0.25, "ODD": None, "A gilt": 0.25})


@pytest.mark.parametrize(
    "text",
    [
        "sell 4 ONE, buy £200 VOD",
        "ONE:-4,VOD:250",
        "-40% ONE, 25% VOD",
        "sell 4 ONE buy 250 VOD",
        "buy 500 VOD then Sell 40% of ONE and half VOD",
        "sell all ONE and buy 6 ONE, 250 VOD",
    ],
)
def test_trades_are_paid_from_cash(text):
    after = after_trades(valued(TICKERS, {"ONE": 10}, VOD="GBp"), read_trades(text))
    assert {p.name: p.value for p in after.positions} == pytest.approx(
        {"ONE": 600, "VOD": 250, "USD cash": 150}
    )


def test_a_trade_without_a_price_is_refused():
    with pytest.raises(BadInput, match=r"NEW can't be traded\. It has no prices"):
        after_trades(valued(TICKERS, {"ONE": 10}), read_trades("5 NEW"))


@pytest.mark.parametrize(
    ("text", "named"),
    [("sell 50% VOD", "no VOD"), ("sell 1 ONE, +2 VOD", "'buy'"), ("cash 5", "names a ticker")],
)
def test_an_unclear_trade_is_refused(text, named):
    with pytest.raises(BadInput, match=named):
        after_trades(valued(TICKERS, {"ONE": 10}), read_trades(text))


def test_what_is_sold_has_no_say_in_the_days():
    tickers = [ONE, ticker("COIN", noise(5), calendar="24/7")]
    after = after_trades(valued(tickers, {"ONE": 1, "COIN": 1}), read_trades("sell 1 ONE"))
    assert Exposures.of(after).calendar_name == "24/7"


def test_a_days_gain_leaves_out_rates_that_came_later():
    old = replace(TICKERS[1], bars=TICKERS[1].bars[:-50])
    valuation = valued([old, TICKERS[2]], {"VOD": 100}, VOD="GBp")
    rates = TICKERS[2].bars.between(None, old.last_date).close[-2:]
    before, after = old.bars.close[-2:] * rates
    gains = valuation.gains_since(old.bars.date[-2].item(), old.last_date)
    assert gains == {"VOD": pytest.approx(after - before)}


def test_a_stated_value_far_from_the_prices_is_named():
    positions = [Position("ONE", 5, 2000), Position("VOD", 100, 90, currency="GBP")]
    [note] = doubts(sized(Holdings(positions, {}, [], []), "USD", QUOTES), QUOTES)
    assert note.startswith("ONE was given as worth 2,000.00 USD")


def with_closes(factor):
    return replace(ONE.bars, close=ONE.bars.close * factor)


@pytest.mark.parametrize(
    ("bars", "splits", "shares"),
    [
        (ONE.bars, {"2022-01-03": 4}, 1),
        (scaled(ONE.bars, 1 / 4), {"2024-06-24": 4}, 4),
        (scaled(ONE.bars, 1 / 1.05), {"2024-06-24": 1.05}, 1.05),
        (ONE.bars, {"2024-08-01": 4}, 1),
        (scaled(ONE.bars, 1 / 4), {"2024-06-13": 4}, 1),
        (scaled(ONE.bars, 10), {}, 0.1),
        (with_closes(0.98 / 3), {}, 3),
        (scaled(ONE.bars, 2 / 3), {}, 1.5),
        (scaled(ONE.bars, 100), {}, 0.01),
        (with_closes(0.01), {}, 1),
        (with_closes(0.93), {}, 1),
        (with_closes(1 + (ONE.bars.date == ONE.bars.date[-11])), {}, 1),
    ],
)
def test_quantities_follow_splits_and_no_other_rescaling(bars, splits, shares):
    actions = [Action(date.fromisoformat(day), "split", ratio) for day, ratio in splits.items()]
    anchor = Anchor.of(ONE.bars[:-10])
    assert shares_now(bars, actions, date(2024, 6, 14), anchor) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("saved_on", "split_on", "is_from_provider", "shares"),
    [
        ("2024-06-27", "2024-06-24", False, 1),
        ("2024-07-01", "2024-06-24", False, 1),
        ("2024-06-20", "2024-06-24", False, 4),
        ("2024-06-24", "2024-06-24", True, 1),
        ("2024-06-27", "2024-06-24", True, 4),
        ("2024-06-27", None, False, 1),
        ("2024-06-15", None, False, 4),
        ("2026-01-05", "2024-06-24", False, 4),
    ],
)
def test_a_split_before_the_save_is_in_the_quantity(saved_on, split_on, is_from_provider, shares):
    day, bars = date.fromisoformat(saved_on), scaled(ONE.bars, 1 / 4)
    actions = [Action(date.fromisoformat(split_on), "split", 4)] if split_on else []
    anchor = Anchor.of(ONE.bars[:-10]).for_count_on(day, is_from_provider=is_from_provider)
    for rows in (slice(-1), slice(None), slice(None)):
        anchor = anchor.caught_up(bars[rows], actions, day)
    assert shares_now(bars, actions, day, anchor) == pytest.approx(shares)
