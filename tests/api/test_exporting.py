from dataclasses import replace

import numpy as np

from app.schemas.pages import joined
from app.schemas.prices import WatchlistPriceQuery
from app.services.prices import exporting
from tests.generated import random_walk
from tests.service import ok, problem


def test_many_tickers_read_as_each_does_and_their_csv_imports_again(start, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_BARS_A_PAGE", 300)
    api, tiny = start(worker=False), random_walk(80, 5, calendar="24/7")
    assert api.read("/prices") == {"tickers": []}
    tiny = replace(tiny, **{n: getattr(tiny, n) / 1e7 for n in ("open", "high", "low", "close")})
    bare = replace(random_walk(90, 6), **dict.fromkeys(["open", "volume"], np.full(90, np.nan)))
    stored = {"A": random_walk(100, 1), "M&M.NS": random_walk(5), "NA": bare, "SHIB-USD": tiny}
    for symbol, bars in (stored | {"^GSPC": random_walk(300, 2)}).items():
        api.upload(symbol, bars)

    whole = api.read("/prices")["tickers"]
    assert whole == [api.read(f"/tickers/{symbol}/prices") for symbol in [*stored, "^GSPC"]]
    period = {"start": "2024-06-01", "end": "2024-06-10", "total_return": True}
    assert api.read("/prices", tickers="A,M&M.NS", **period)["tickers"] == [
        api.read(f"/tickers/{symbol}/prices", **period) for symbol in ("A", "M&M.NS")
    ]
    assert api.get("/prices?start=2030-01-01&format=csv").text.count("\n") == 1
    problem(api.get("/prices?tickers=A,NOPE"), 404)

    other = start(f"sqlite+aiosqlite:///{tmp_path}/other.db", worker=False)
    ok(other.post("/prices", content=api.get("/prices?format=csv").content))
    assert other.read("/prices")["tickers"] == whole

    async def in_a_terminal(ctx):
        return await joined(await exporting.watchlist_prices(ctx, WatchlistPriceQuery()))

    shown = [row[5] for row in api.call(in_a_terminal).terminal_table().rows]
    assert shown == [one["prices"][-1]["close"] for one in whole]
