from datetime import UTC, datetime

import numpy as np

from tests.generated import bars_of


def test_news_is_ranked_and_a_quiet_ticker_has_none(lite):
    lite.now = datetime(2024, 6, 29, 12, tzinfo=UTC)
    wiggle = 100 * (1 + 0.005 * (-1) ** np.arange(100)) + 0.1 * np.arange(100)
    lite.upload("QUIET", bars_of([*wiggle[:-1], wiggle[-2]]))
    lite.upload("DROP", bars_of([*wiggle[:-1], wiggle[-2] * 0.9]))
    lite.upload("FLIP", bars_of([*np.linspace(100, 100.01, 29), 99]))
    lite.upload("OLD", bars_of([*wiggle[:-1], wiggle[-2] * 0.9], end="2024-06-03"))
    items = lite.read("/briefing")["items"]
    assert [(item["ticker"], item["kind"]) for item in items] == [
        ("DROP", "outside_band"),
        ("DROP", "volatility"),
        ("FLIP", "trend_flip"),
        ("OLD", "stale"),
    ]
    assert "fell 10.0% on 2024-06-28, outside the day's 95% range" in items[0]["text"]
    assert "from rising to falling" in items[2]["text"]
    assert lite.read("/briefing", tickers="QUIET")["items"] == []
