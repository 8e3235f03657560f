"""The briefing."""

from typing import get_args

import pandas as pd

from tickcone.frames.arguments import DateLike, day_of
from tickcone.frames.prices import Prices, series_of
from tickcone.frames.reports import Reports, reports_of, with_reports
from tickcone.news.events import coming_report, is_in_the_coming_week, past_events, weekday_before
from tickcone.news.moves import rare_moves
from tickcone.news.wording import Kind
from tickcone.prices.reports import next_report


def briefing(
    prices: Prices, since: DateLike | None = None, reports: Reports = None
) -> pd.DataFrame:
    """Finds splits, reports and rare moves, by the rules of the service's briefing.

    Args:
        prices: Daily prices, in any layout that `fit` takes.
        since: Tells of all that happened after that day. By default, on the last trading day.
        reports: Report dates, as `fit` takes them. Those of the week after the prices count too.

    Returns:
        A row for each piece of news, most important first: ticker, kind, date, text.

    Raises:
        BadInput: The prices or the reports can't be read.

    Example:
        >>> tickcone.briefing(prices, since="2024-01-01").columns.tolist()
        ['ticker', 'kind', 'date', 'text']
    """
    tickers = with_reports(series_of(prices), reports_of(reports))
    as_of = max(series.last_date for series in tickers)
    after = weekday_before(as_of) if since is None else day_of("since", since)
    found = []
    for series in tickers:
        news = [*past_events(series, after), *rare_moves(series, after)]
        report = next_report(series.reports, series.last_date)
        if report and is_in_the_coming_week(report, as_of):
            news.append(coming_report(series.symbol, report, as_of))
        found += [(one, series.symbol) for one in news]
    found.sort(key=lambda pair: (get_args(Kind).index(pair[0].kind), -pair[0].size))
    rows = [(symbol, one.kind, one.date, one.text) for one, symbol in found]
    frame = pd.DataFrame(rows, columns=["ticker", "kind", "date", "text"])
    return frame.astype({"date": "datetime64[s]"})
