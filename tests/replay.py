"""Feeds a server unadjusted files night by night, and keeps what each briefing says."""

from collections import defaultdict

import numpy as np
import pandas as pd

from tests.service import ok

MOVES = ("outside_band", "dividend", "gap")


def as_traded(adjusted, splits, yields):
    """A frame by date, with the splits (ratios) and dividends (shares of the close) put back in."""
    frame = adjusted.assign(Dividend=0.0, Split=1.0)
    prices = ["Open", "High", "Low", "Close"]
    for day, share in yields.items():
        frame.loc[frame.index >= day, prices] /= 1 + share
    for day, ratio in splits.items():
        frame.loc[frame.index < day, prices] *= ratio
        frame.loc[frame.index < day, "Volume"] //= ratio
        frame.loc[day, "Split"] = ratio
    for day, share in yields.items():
        frame.loc[day, "Dividend"] = share * frame.Close[day]
    return frame.round(6)


def beyond_four_deviations(close, window):
    """By pandas, and with none of the product's code. No `window` takes all of `close`."""
    moves = np.log(close).diff()
    deviation = moves.rolling(window).std().shift() if window else moves.std()
    return set(moves.index[moves.abs() > 4 * deviation].strftime("%Y-%m-%d"))


def replay(api, traded, reports, start, nights, *, by_cursor=False):
    """By ticker and kind, each (date of the item, night on which it was told)."""
    rows = pd.concat(traded, names=["Ticker", "Date"]).reset_index()

    def arrive(after, through):
        if len(new := rows[(rows.Date > after) & (rows.Date <= through)]):
            ok(api.post("/prices", content=new.to_csv(index=False)))

    arrive(pd.Timestamp.min, start)
    ok(api.post("/reports", content=reports.to_csv(index=False)))
    told, answer = defaultdict(list), api.read("/briefing")
    for before, night in zip([start, *nights], nights, strict=False):
        arrive(before, night)
        since = {"cursor": answer["cursor"]} if by_cursor else {"since": f"{before:%Y-%m-%d}"}
        answer = api.read("/briefing", **since)
        for item in answer["items"]:
            told[item["ticker"], item["kind"]].append((item["date"], night))
    return told


def days_told(told, symbol, *kinds):
    return [day for kind in kinds for day, _ in told[symbol, kind]]
