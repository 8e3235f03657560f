"""Total return, as the service stores and tells it."""

import numpy as np
import pytest
from sqlalchemy import update

from app.db.tables import packed_series
from tests.generated import as_csv, bars_of, random_walk
from tests.service import ok
from tests.standins.yahoo import Listing
from tickcone.packing import pack, unpack

DAY = np.arange(40)


def falling(before, after):
    """Within one quarter, on the 31st of 40 days."""
    return bars_of(np.where(DAY < 30, before, after))


EX_DATE = falling(1, 1).date[30]


def total_returns(api, symbol):
    return [one["total_return"] for one in api.read(f"/tickers/{symbol}/trend")["quarters"]]


def upload(api, symbol, bars, query="", **columns):
    return ok(api.post(f"/tickers/{symbol}/prices{query}", content=as_csv(bars, **columns)))


def test_a_feeds_payouts_are_checked_whether_they_come_at_once_or_day_by_day(start, yahoo):
    api = start()
    fund = {"instrument": "MUTUALFUND", "capital_gains": {EX_DATE: 5}}
    cases = {
        "APART": (50, 44, 1, fund, 6),
        "WITHIN": (50, 44, 6, fund, 6),
        "PENCE": (250, 245, 500, {"currency": "GBp"}, 5),
        "FILS": (800, 780, 0.02, {"currency": "KWF"}, 20),
        "HUGE": (100, 40, 60, {}, 60),
        "UNSEEN": (95, 95, 30, {}, None),
        "FOREIGN": (100, 98, 2.5, {"dividend_currency": "EUR"}, None),
    }
    for name, (before, after, dividend, more, paid) in cases.items():
        for symbol, ends in ((name, [40]), (f"{name}2", [30, 31, 40, 40])):
            notes = []
            for end in ends:
                dividends = {EX_DATE: dividend} if end > 30 else {}
                extra = more if end > 30 else more | {"capital_gains": {}}
                bars = falling(before, after)[:end]
                yahoo.listings[symbol] = Listing(bars, dividends=dividends, **extra)
                notes += api.result(f"/tickers/{symbol}/refresh")["notes"]
            actions = api.read(f"/tickers/{symbol}/actions")["actions"]
            assert [one["value"] for one in actions] == [paid] * bool(paid), symbol
            assert total_returns(api, symbol) == [paid and pytest.approx(0)], symbol
            assert paid or "left out" in notes[0]


def test_what_is_known_follows_the_files(start):
    api = start(worker=False)
    raw, paid = falling(100, 95), 5.0 * (DAY == 30)
    upload(api, "ACME", raw)
    assert total_returns(api, "ACME") == [None]
    answer = api.read("/tickers/ACME/prices", total_return=True)
    assert [bar["close"] for bar in answer["prices"]] == [None] * 39 + [95]
    assert "not known" in answer["note"]

    for part in (slice(20), slice(20, 35), slice(35, None)):  # parted by a holiday and a weekend
        upload(api, "ACME", raw[part], Dividend=paid[part])
    assert total_returns(api, "ACME") == [pytest.approx(0)]
    upload(api, "ACME", raw)
    answer = api.read("/tickers/ACME/prices", total_return=True)
    assert [bar["close"] for bar in answer["prices"]] == pytest.approx([95] * 40)

    upload(api, "ACME", falling(95, 95), "?replace=true")
    assert total_returns(api, "ACME") == [None]
    report = upload(api, "ACME", falling(95, 95), Dividends=paid)
    assert (total_returns(api, "ACME"), api.sql("SELECT * FROM actions")) == ([0], [])
    assert "already adjusted" in report["notes"][0]


def test_a_period_before_an_unknown_payout_still_has_its_prices(start):
    api = start(worker=False)
    bars = random_walk(40)
    upload(api, "ACME", bars, Dividend=900 * (DAY == 30))
    early = api.read("/tickers/ACME/prices", total_return=True, end=str(bars.date[29]))
    assert ([bar["close"] for bar in early["prices"]], early["note"]) == (
        bars.close[:30].tolist(),
        None,
    )


async def forget_what_was_known(ctx):
    """Leaves the arrays as 0.1.0 wrote them."""
    for row in await ctx.db.rows(packed_series.select()):
        arrays = unpack(row.arrays)
        del arrays["payouts_known"]
        async with ctx.db.write() as tx:
            await tx.execute(
                update(packed_series).filter_by(ticker=row.ticker), {"arrays": pack(arrays)}
            )


def test_a_fund_that_0_1_0_stored_gets_its_capital_gains_at_the_next_refresh(start, yahoo):
    bars = bars_of(np.where(DAY < 10, 50, 44))
    fund = Listing(bars, instrument="MUTUALFUND", dividends={bars.date[10]: 1})
    yahoo.listings["FUND"] = fund
    old = start()
    old.result("/tickers/FUND/refresh")
    upload(old, "PLAIN", bars)
    old.call(forget_what_was_known)
    old.stop()

    api = start()
    fund.capital_gains = {bars.date[10]: 5}
    assert [api.result("/tickers/FUND/refresh")["reloaded"] for _ in range(2)] == [True, False]
    assert total_returns(api, "FUND") == [pytest.approx(0)]
    assert total_returns(api, "PLAIN") == [None]
