"""A portfolio's change and risk, in a few sentences."""

from collections.abc import Mapping
from datetime import date

from tickcone.news.wording import News, counted, percent
from tickcone.portfolio.valuation import Valuation


def money(amount: float, currency: str) -> str:
    return f"{amount:,.{0 if abs(amount) >= 1000 else 2}f} {currency}"


def portfolio_news(
    name: str, valuation: Valuation, since: Mapping[str, date], var95: float | None, days: int
) -> News:
    """What today's holdings have gained since each symbol's day. One with none has no news."""
    told = {symbol: since.get(symbol, date.max) for symbol in valuation.quotes.series}
    days_told = {told[one.symbol] for one, _ in valuation.leading} - {date.max}
    when = min(days_told) if len(days_told) == 1 else "the last briefing"
    currency, gains = valuation.currency, valuation.gains_since(told)
    gain = sum(gains.values())
    share = f" ({percent(gain / then)})" if (then := valuation.value - gain) > 0 else ""
    text = (
        f"{name} is worth {money(valuation.value, currency)}, {'down' if gain < 0 else 'up'} "
        f"{money(abs(gain), currency)}{share} since {when}"
    )
    leader = max(gains, key=lambda one: gains[one] * gain, default=None)
    text += f", led by {leader}." if gain and len(gains) > 1 else "."
    if (paid := _dividends(valuation, told)) > 0:
        text += f" Dividends of {money(paid, currency)} come on top."
    if var95:
        text += f" {risk_text(var95, days, currency)}"
    if valuation.excluded:
        text += f" That leaves out {counted(len(valuation.excluded), 'holding')} without prices."
    return News("portfolio", valuation.as_of or min(days_told), text, valuation.gross)


def risk_text(var95: float, days: int, currency: str) -> str:
    return (
        f"One time in twenty it loses more than {money(var95, currency)} over "
        f"{counted(days, 'trading day')}."
    )


def _dividends(valuation: Valuation, since: Mapping[str, date]) -> float:
    """At today's exchange rates."""
    total = 0.0
    for position in (one for one in valuation.moving if not one.is_cash):
        series = valuation.quotes.series[position.name]
        paid = sum(
            one.value
            for one in series.actions
            if one.kind == "dividend" and since[position.name] < one.date <= series.last_date
        )
        total += position.value * paid / float(series.bars.close[-1])
    return total


def is_over_limit(var95: float, limit: float, was_over: bool) -> bool:
    """It has to fall a twentieth below to re-arm, or each new model's estimate could cross anew."""
    return var95 > limit * (0.95 if was_over else 1)
