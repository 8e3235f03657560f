"""What is said about a whole answer before it is cut, and what goes first so that it stays."""

from app.assistants.sizing import Answer

_OF_A_TICKER = ("ticker", "name", "currency", "last_date", "last_close", "change", "stale")


def of_prices(answer: Answer) -> Answer:
    bars = [bar for bar in answer["prices"] if bar["close"] is not None]
    if not bars:
        return answer
    closes = [{"date": bar["date"], "close": bar["close"]} for bar in bars]
    first, last = closes[0], closes[-1]
    summary = {
        "bars": len(bars),
        "first": first,
        "last": last,
        "change": last["close"] / first["close"] - 1 if first["close"] > 0 else None,
        "lowest": min(closes, key=lambda bar: bar["close"]),
        "highest": max(closes, key=lambda bar: bar["close"]),
    }
    return {"summary": summary} | answer


def of_watchlist(answer: Answer) -> Answer:
    tickers = answer["tickers"]
    return {
        "count": len(tickers),
        "stale": [one["ticker"] for one in tickers if one["stale"]],
        "failed": [one["ticker"] for one in tickers if one["last_error"]],
        "tickers": [
            {name: one[name] for name in _OF_A_TICKER}
            | {name: one[name] for name in ("next_report", "last_error", "simulated") if one[name]}
            for one in tickers
        ],
    }


def of_forecasts(answer: Answer) -> Answer:
    """A ticker that has no forecast has a row too, so that `offset` counts tickers."""
    rows = [one | {"points": one["points"][-1:]} for one in answer["forecasts"]]
    rows += [{"ticker": one["ticker"], "skipped": one["reason"]} for one in answer["skipped"]]
    return {"forecasts": sorted(rows, key=lambda one: one["ticker"])}


def of_portfolios(answer: Answer) -> Answer:
    return {"portfolios": [_largest_first(one, "value") for one in answer["portfolios"]]}


def of_risk(answer: Answer) -> Answer:
    return _largest_first(answer, "risk_share")


def of_downloads(answer: Answer) -> Answer:
    return answer | {"tickers": sorted(answer["tickers"], key=lambda one: not one["error"])}


def _largest_first(portfolio: Answer, by: str) -> Answer:
    holdings = sorted(portfolio["holdings"], key=lambda one: -abs(one[by] or 0))
    return portfolio | {"holdings": holdings}
