"""Trades to suppose, as people type them, and the portfolio that they would leave."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tickcone.errors import BadInput
from tickcone.files.holdings import Position
from tickcone.files.holdings.summing import summed
from tickcone.files.holdings.typed import read_typed
from tickcone.portfolio.sizing import LARGEST_SIZE, with_quantity
from tickcone.portfolio.valuation import Portfolio, Valuation, value_of

_VERB = re.compile(r"(?:\s(?:and|then|&)\s+)?\b(buy|sell)\s+", re.I)
_SHARES = {"all": "100% ", "half": "50% "}
_SHARE = re.compile(r"\b(all|half)\s+(?=[A-Za-z^]|\d+\.[A-Za-z])")  # ALL is a symbol.
_HOW = "A trade names a ticker, as in 'buy 10 KO, sell $500 AAPL'."


class PartSale(Position):
    """Its `fraction` is of the holding, where another trade's is of the whole value."""


def read_trades(text: str) -> list[Position]:
    """As holdings are typed. "sell" holds for all that follows it, up to a "buy"."""
    first, *rest = _VERB.split(text)
    trades = _read(first, is_sale=False)
    for verb, part in zip(rest[::2], rest[1::2], strict=True):
        trades += _read(part, is_sale=verb.lower() == "sell")
    if not trades:
        raise BadInput(_HOW)
    return trades


def _read(text: str, *, is_sale: bool) -> list[Position]:
    if is_sale and re.search(r"\+\S", text):
        raise BadInput("A plus can't follow 'sell'. Write 'buy' in its place.")
    text = _SHARE.sub(lambda word: _SHARES[word[1]], text) if is_sale else text
    entries = read_typed(text.splitlines(), None, are_shares_of_one=False)
    if len(trades := [one for one in entries if isinstance(one, Position)]) < len(entries):
        raise BadInput(f"{_HOW} Leave out the rest.")
    if not is_sale:
        return summed(list(trades), []).positions
    sales = summed(list(map(_as_sale, trades)), []).positions
    return [PartSale(**vars(one)) if one.fraction else one for one in sales]


def _as_sale(trade: Position) -> Position:
    sizes = (size and -abs(size) for size in (trade.quantity, trade.amount, trade.fraction))
    return Position(trade.symbol, next(sizes), next(sizes), next(sizes), trade.currency)


def after_trades(valuation: Valuation, trades: Iterable[Position]) -> Valuation:
    """Paid from the base currency's cash at the newest prices, so the value stays the same."""
    base, quotes = valuation.currency, valuation.quotes
    quantities = {one.name: one.quantity for one in valuation.positions if not one.is_cash}
    cash = {one.unit: one.quantity for one in valuation.positions if one.is_cash}
    for trade in trades:
        if isinstance(trade, PartSale):
            if not (held := quantities.get(trade.symbol, 0)) > 0:
                raise BadInput(
                    f"The portfolio has no {trade.symbol} to sell a part of. Give a quantity."
                )
            trade = Position(trade.symbol, (trade.fraction or 0) * held)
        elif trade.fraction:
            trade = Position(trade.symbol, amount=trade.fraction * valuation.capital)
        quantity = with_quantity(trade, base, quotes).quantity
        if quantity is None or not (price := quotes.price(trade.symbol, base)):
            alone = value_of(
                Portfolio(base, {trade.symbol: 1}, {trade.currency or base: 1}), quotes
            )
            raise BadInput(f"{trade.symbol} can't be traded. {' '.join(alone.excluded.values())}")
        if not abs(quantity) <= LARGEST_SIZE:
            raise BadInput(
                f"The trade in {trade.symbol} is larger than {LARGEST_SIZE:g}. Check it."
            )
        quantities[trade.symbol] = quantities.get(trade.symbol, 0) + quantity
        cash[base] = cash.get(base, 0) - quantity * price
    return replace(value_of(Portfolio(base, quantities, cash), quotes), excluded=valuation.excluded)
