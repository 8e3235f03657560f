"""Tiingo as a ticker's source, and as the stand-by."""

import asyncio
import logging
from dataclasses import replace
from datetime import UTC, date, datetime

import orjson
import pytest

from app.providers.interface import Outage, Refused
from app.providers.tiingo import provider
from app.providers.tiingo.symbols import listing_of
from app.settings import Settings
from tests.generated import random_walk, scaled
from tests.service import problem
from tests.standins.markets import HOUR
from tests.standins.tiingo import HANG, OVER_QUOTA, TOKEN, Share, tiingo_server
from tests.standins.yahoo import Listing, crypto
from tests.vendor_data import DATA, needs_vendor_data
from tests.worker.test_catching_up import next_days, tick
from tests.worker.test_nightly import evening_of, run_night
from tests.worker.test_outages import go_out
from tickcone.errors import BadInput, ProviderError

BARS = random_walk(100)
COINS = random_walk(100, calendar="24/7", volatility=0.03)
NIGHT = evening_of("2024-06-28")
ROW = next(Share(BARS).rows())


@pytest.fixture
def tiingo():
    with tiingo_server() as stand_in:
        yield stand_in


def settings_for(tiingo, token=TOKEN):
    return {"tiingo_url": tiingo.url, "tiingo_token": token, "tiingo_pause": 0.001}


def download(tiingo, symbol, now=NIGHT):
    settings = Settings(_env_file=None, offline=False, **settings_for(tiingo))
    return asyncio.run(provider.Tiingo(settings, lambda: now).download(symbol, date(1990, 1, 1)))


def test_symbols_are_spelled_its_way_or_refused():
    spellings = {
        "BRK-B": "BRK-B",
        "SPG-PJ": "SPG-P-J",
        "ETH-BTC": "ethbtc",
        "600519.SS": "600519",
        "000001.SZ": "000001",
    }
    assert {symbol: listing_of(symbol).spelling for symbol in spellings} == spellings
    for symbol in ("BP.L", "^GSPC", "GC=F", "EURUSD=X", "000001.SS", "600519", "A&B-USD"):
        with pytest.raises(BadInput, match="another source"):
            listing_of(symbol)


def test_raw_prices_and_dividends_are_adjusted_for_splits_alone(tiingo):
    splits, dividends = {"2024-03-05": 0.1, "2024-06-10": 4}, {"2024-02-20": 0.5, "2024-06-10": 0.3}
    tiingo.shares["ACME"] = Share(BARS, splits, dividends)
    got = download(tiingo, "ACME")
    assert got.bars.values() == pytest.approx(BARS.values())
    for kind, expected in (("split", splits), ("dividend", dividends)):
        found = {str(one.date): one.value for one in got.actions if one.kind == kind}
        assert found == pytest.approx(expected)
    assert (got.name, got.currency, got.calendar) == ("A company, Inc.", "USD", "XNYS")


def test_a_coin_comes_without_its_unfinished_day(tiingo):
    tiingo.coins["btceur"] = COINS
    got = download(tiingo, "BTC-EUR", datetime(2024, 6, 28, 23, 50, tzinfo=UTC))
    assert got.bars.values().tolist() == COINS[:-1].values().tolist()
    assert (got.currency, got.calendar, got.is_company) == ("EUR", "24/7", False)
    for symbol in ("NOPE-USD", "NOPE"):
        with pytest.raises(ProviderError, match="mistyped"):
            download(tiingo, symbol)


@needs_vendor_data
@pytest.mark.parametrize(
    ("name", "symbol", "closes"),
    [("daily_GOOGL", "GOOGL", [529.55, 519.46]), ("crypto_btcusd", "BTC-USD", [5420.09, 5545.70])],
)
def test_recorded_replies(tiingo, name, symbol, closes):
    tiingo.fault = 200, (DATA / "recorded" / f"tiingo_{name}.json").read_bytes()
    assert download(tiingo, symbol).bars.close == pytest.approx(closes, abs=0.01)


@pytest.mark.parametrize(
    ("fault", "kind", "cause"),
    [
        ((200, OVER_QUOTA), Refused, "quota"),
        ((200, orjson.dumps({"detail": OVER_QUOTA.decode()})), Refused, "quota"),
        ((429, b""), Refused, "quota"),
        ((401, f"{TOKEN} is wrong".encode()), Refused, "TICKCONE_TIINGO_TOKEN"),
        ((302, b""), Refused, "redirect"),
        (HANG, Outage, "could not be reached"),
        ((500, TOKEN.encode()), Outage, "HTTP 500"),
        ((404, b"<html>Not Found</html>"), Outage, "HTTP 404"),
        ((200, b'[{"date": "2024-'), Outage, "not price data"),
        *(
            ((200, orjson.dumps(content)), Outage, "not price data")
            for content in (
                None,
                {"detail": TOKEN},
                [ROW, ROW],
                [ROW | {"close": TOKEN}],
                [ROW | {"date": TOKEN}],
                [ROW | {"splitFactor": 0}],
                [ROW | {"divCash": -1}],
            )
        ),
    ],
)
def test_refusals_and_nonsense(tiingo, monkeypatch, fault, kind, cause):
    monkeypatch.setattr(provider, "SECONDS_PER_REQUEST", 0.3 if fault == HANG else 20)
    tiingo.fault = fault
    with pytest.raises(kind, match=cause) as caught:
        download(tiingo, "ACME")
    assert TOKEN not in str(caught.value)
    assert caught.value.__cause__ is None
    assert len(tiingo.requests) <= (1 if kind is Refused else 2)


def test_a_ticker_moves_only_where_the_prices_agree(start, yahoo, tiingo):
    api, path = start(**settings_for(tiingo)), "/tickers/ACME/refresh"
    yahoo.listings["ACME"] = Listing(BARS[:-2])
    api.result(path)
    assert tiingo.requests == []
    tiingo.shares["ACME"] = Share(scaled(BARS[20:], 1.05))
    assert "Tiingo says" in api.job(path, source="tiingo")["error"]
    ticker = api.read("/tickers/ACME")
    assert (ticker["source"], ticker["bars"], ticker["last_error"]) == ("yahoo", 98, None)

    tiingo.shares["ACME"] = Share(BARS[:-1])
    assert api.result(path, source="tiingo")["inserted"] == 1
    tiingo.shares["ACME"] = Share(scaled(BARS, 0.25), splits={"2024-06-28": 4})
    yahoo.downloads.clear()
    run_night("2024-06-28", api)
    assert api.closes("ACME") == pytest.approx(BARS.close / 4)
    assert (api.read("/tickers/ACME")["provider"], yahoo.downloads) == ("Tiingo", [])

    yahoo.listings["ACME"] = Listing(scaled(BARS[20:], 0.26), splits={"2024-06-28": 4})
    api.result(path, source="yahoo", replace=True)
    assert api.closes("ACME") == pytest.approx(BARS.close * 0.26)
    assert "source=tiingo" in problem(api.post(path, params={"source": "stooq"}), 422)


def test_a_ticker_moves_though_vendors_differ_on_odd_days(start, yahoo, tiingo):
    api, path = start(**settings_for(tiingo)), "/tickers/ACME/refresh"
    yahoo.listings["ACME"] = Listing(BARS, instrument="ETF")
    api.result(path)
    for other_scale in (slice(30, 50), slice(-3, None)):
        tiingo.shares["ACME"] = Share(BARS.merged_with(scaled(BARS[other_scale], 1.02)))
        assert "Tiingo says" in api.job(path, source="tiingo")["error"]
    theirs = scaled(BARS, 1.0004).merged_with(scaled(BARS[[20, 21, 22, 70, 99]], 0.98))[20:]
    tiingo.shares["ACME"] = Share(theirs)
    api.result(path, source="tiingo")
    assert api.closes("ACME") == [*BARS.close[:20], *theirs.close]


def test_it_needs_a_token(lite):
    refused = lite.post("/tickers/ACME/refresh", params={"source": "tiingo"})
    assert "TICKCONE_TIINGO_TOKEN" in problem(refused, 422)
    assert lite.read("/health")["providers"] == {"yahoo": "Yahoo"}


def test_the_token_is_in_no_log_job_error_or_address(start, tiingo, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    api = start(**settings_for(tiingo, f"wrong-{TOKEN}"))
    assert api.job("/tickers/ACME/refresh", source="tiingo")["state"] == "failed"
    answers = [api.get(path).text for path in ("/jobs", "/health", "/metrics")]
    with pytest.raises(BadInput, match="no token has") as caught:
        Settings(_env_file=None, tiingo_token=f"{TOKEN}\nmore")
    answers.append(str(caught.value))
    assert TOKEN not in str([answers, tiingo.requests, capfd.readouterr(), caplog.text])


def test_a_small_quota_is_spread_over_the_hours(start, tiingo):
    api, symbols = start(**settings_for(tiingo)), list("ABCDE")
    tiingo.shares = dict.fromkeys(symbols, Share(BARS[:-1]))
    for symbol in symbols:
        api.result(f"/tickers/{symbol}/refresh", source="tiingo")
    tiingo.shares, tiingo.quota = dict.fromkeys(symbols, Share(BARS)), 2
    for hours, asked, published in ((0, 3, 2), (1, 3, 4), (2, 1, 5)):
        tiingo.requests.clear()
        tick(NIGHT + hours * HOUR, api)
        assert (len(tiingo.requests), len(next_days(api))) == (asked, published)
        assert len(api.read("/health")["outages"]) == (published < 5)


@pytest.mark.parametrize("stand_by", [None, "tiingo"])
def test_it_stands_in_when_asked_to_and_only_on_the_same_scale(start, yahoo, tiingo, stand_by):
    api = start(**settings_for(tiingo), stand_by=stand_by)
    symbols = ["ACME", "BP.L", "OFF", "SPLIT"]
    yahoo.listings.update(dict.fromkeys(symbols, Listing(BARS[:-1])))
    yahoo.listings["ACME"] = Listing(BARS[:-1], dividends={"2024-06-27": 0.5})
    yahoo.listings["BTC-USD"] = crypto(COINS[:-1])
    api.result("/tickers", {"symbols": list(yahoo.listings)})
    api.settle()
    nearly = replace(BARS, close=BARS.close.round(2))
    nearly.close[-5] += 0.03
    tiingo.coins["btcusd"] = scaled(COINS, 1.0005)
    tiingo.shares = {
        "ACME": Share(nearly, dividends={"2024-06-27": 0.5}),
        "OFF": Share(scaled(BARS, 1.002)),
        "SPLIT": Share(scaled(BARS, 0.5), splits={"2024-06-28": 2}),
    }
    go_out(yahoo)
    (night,) = run_night("2024-06-28", api)
    tick(NIGHT + HOUR, api)
    if not stand_by:
        assert (night["state"], tiingo.requests) == ("failed", [])
        return
    assert (night["state"], len(tiingo.requests)) == ("succeeded", 4)
    assert [row["ticker"] for row in next_days(api) if row["live"]] == ["ACME", "BTC-USD"]
    assert api.closes("ACME") == [*BARS.close[:-1], nearly.close[-1]]
    assert [one["value"] for one in api.read("/tickers/ACME/actions")["actions"]] == [0.5]
    assert all(
        bar["close"] for bar in api.read("/tickers/ACME/prices", total_return=True)["prices"]
    )
    assert api.closes("OFF") == api.closes("SPLIT") == BARS.close[:-1].tolist()
    assert {one["source"] for one in api.read("/tickers")["tickers"]} == {"yahoo"}

    del yahoo.reply
    yahoo.listings.update(dict.fromkeys(symbols, Listing(BARS)), **{"BTC-USD": crypto(COINS)})
    tick(NIGHT + 2 * HOUR, api)
    assert (api.closes("ACME"), api.closes("BTC-USD")) == (list(BARS.close), list(COINS.close))
