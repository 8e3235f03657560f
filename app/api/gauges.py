"""The gauges of tickers and portfolios."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time

from prometheus_client.core import GaugeMetricFamily, Metric

from app.services.figures import MOST_TICKERS, Figures

Sample = tuple[Mapping[str, object], float | None]


def gauge(name: str, meaning: str, value: float | Iterable[Sample]) -> Metric:
    """Of one value, or of one for each set of labels. A value of None is left out."""
    family = GaugeMetricFamily(f"tickcone_{name}", meaning)
    for labels, one in value if isinstance(value, Iterable) else [({}, value)]:
        if one is not None:
            texts = {label: str(text or "") for label, text in labels.items()}
            family.add_sample(family.name, texts, float(one))
    return family


def gauges_of(figures: Figures) -> Iterator[Metric]:
    yield from _watchlist(figures)
    yield from _tickers(figures)
    yield from _portfolios(figures)


def _watchlist(figures: Figures) -> Iterator[Metric]:
    every = figures.tickers
    yield gauge("tickers", "Tracked tickers", len(every))
    yield gauge("stale_tickers", "Tickers that lack a bar", sum(one.stale for one in every))
    failed = sum(bool(one.last_error) for one in every)
    yield gauge("failed_tickers", "Tickers whose last refresh failed", failed)
    ages = [(figures.today - one.last_date).days for one in every if not one.simulated]
    yield gauge("data_age_days", "Age of the oldest last bar", max(ages, default=0))
    yield gauge(
        "forecast_coverage_ratio",
        "The share of published forecasts whose outcome was inside the band",
        (
            ({"horizon": one.horizon, "band": band}, getattr(one, f"cover{band}"))
            for one in figures.record
            for band in (80, 95)
        ),
    )


def _tickers(figures: Figures) -> Iterator[Metric]:
    shown = [({"ticker": one.ticker}, one) for one in figures.tickers[:MOST_TICKERS]]
    yield gauge(
        "ticker_close",
        "The last close",
        ((labels | {"currency": one.currency or ""}, one.last_close) for labels, one in shown),
    )
    yield gauge(
        "ticker_change_ratio", "The last bar's return", ((at, one.change) for at, one in shown)
    )
    yield gauge("ticker_stale", "Whether it lacks a bar", ((at, one.stale) for at, one in shown))
    yield gauge(
        "ticker_failed",
        "Whether its last refresh failed",
        ((labels, bool(one.last_error)) for labels, one in shown),
    )
    yield gauge(
        "ticker_last_bar_timestamp_seconds",
        "The day of its last bar",
        ((labels, _noon(one.last_date)) for labels, one in shown),
    )
    yield gauge(
        "ticker_next_report_timestamp_seconds",
        "The day of its next report",
        ((labels, _noon(one.next_report.date)) for labels, one in shown if one.next_report),
    )
    yield gauge(
        "ticker_forecast_price",
        "The 10-day forecast that was published from its last bar",
        (
            ({"ticker": symbol, "band": band}, price)
            for symbol, bands in figures.forecasts.items()
            for band, price in bands.items()
        ),
    )


def _portfolios(figures: Figures) -> Iterator[Metric]:
    shown = [({"portfolio": one.name, "currency": one.currency}, one) for one in figures.portfolios]
    yield gauge("portfolios", "Saved portfolios", figures.portfolio_count)
    yield gauge("portfolio_value", "Its value", ((at, one.value) for at, one in shown))
    yield gauge("portfolio_change", "Its last day's gain", ((at, one.change) for at, one in shown))
    yield gauge(
        "portfolio_unpriced_holdings",
        "Holdings that are in no figure for want of a price or a rate",
        ((labels, sum(out.kind == "unpriced" for out in one.excluded)) for labels, one in shown),
    )
    meanings = {
        "var95": "The 10-day loss that is passed one time in twenty",
        "var99": "The 10-day loss that is passed one time in a hundred",
        "es95": "The mean 10-day loss in the worst twentieth",
    }
    for name, meaning in meanings.items():
        losses = ((labels, figures.losses.get(one.name, {}).get(name)) for labels, one in shown)
        yield gauge(f"portfolio_{name}", meaning, losses)


def _noon(day: date) -> float:
    """In UTC, which is the same day in nearly every zone."""
    return datetime.combine(day, time(12), UTC).timestamp()
