"""From amounts and percentages to quantities."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tickcone import limits
from tickcone.advice import Advice, Remedy
from tickcone.errors import BadInput, TooLarge
from tickcone.files.holdings import Holdings, Position, Uncovered
from tickcone.portfolio.rates import DOLLAR, whole_currency
from tickcone.portfolio.valuation import Portfolio, Quotes, Valuation, value_of

_GIVE_TOTAL = Remedy("give the whole portfolio's worth", {"value": None})
DEFAULT_TOTAL = 10_000  # what percentages are of, where nothing says
LARGEST_SIZE = 1e15
_FAR = 1.8  # below a split of two, and above the drift since most files were made


@dataclass(frozen=True)
class Sized:
    """Each position has a quantity, or else an amount that waits for a price."""

    currency: str
    positions: list[Position]
    cash: dict[str, float]
    uncovered: list[Uncovered]
    notes: list[str]

    def valued(self, quotes: Quotes) -> Valuation:
        quantities = {p.symbol: p.quantity for p in self.positions if p.quantity is not None}
        valuation = value_of(Portfolio(self.currency, quantities, self.cash), quotes)
        for position in self.positions:
            if position.quantity is None:
                valuation.excluded[position.symbol] = (
                    "It has no price or exchange rate yet, so its amount is not in shares. "
                    "Refresh or import the prices."
                )
        return valuation


@dataclass(frozen=True)
class LeftOut:
    """What is in no figure. `kind` is that of an `Uncovered`, or "unpriced"."""

    ticker: str
    kind: str
    reason: str
    value: float | None  # in the base currency, as the file stated it
    share: float | None  # of the whole value, with all that is left out


def likely_currency(holdings: Holdings) -> str:
    """The one currency that all the money is in; else the dollar."""
    named = {one.currency for one in holdings.positions} | set(holdings.cash)
    known = [currency for currency in named if currency]
    return known[0] if len(known) == 1 else DOLLAR


def sized(holdings: Holdings, currency: str, quotes: Quotes, total: float | None = None) -> Sized:
    """Percentages are of `total`, or of what the other holdings imply. What they leave is cash."""
    if len(holdings.positions) > limits.HOLDINGS:
        raise TooLarge(f"A portfolio has at most {limits.HOLDINGS:,} holdings. Split it.")
    cash: dict[str, float] = defaultdict(float)
    for unit, amount in holdings.cash.items():
        cash[unit or currency] += amount
    by_fraction = [one for one in holdings.positions if _is_fraction(one)]
    others = [
        with_quantity(one, currency, quotes) for one in holdings.positions if not _is_fraction(one)
    ]
    result = Sized(currency, others, dict(cash), holdings.uncovered, list(holdings.notes))
    if by_fraction:
        result = _with_fractions(result, by_fraction, quotes, total)
    elif total is not None:
        raise BadInput("value is what percentages are of, and there are none. Leave it out.")
    sizes = {one.symbol: one.quantity or one.amount or 0 for one in result.positions} | result.cash
    for name, size in sizes.items():
        if not abs(size) <= LARGEST_SIZE:
            raise BadInput(
                f"{name} has a size of {size:g}, and {LARGEST_SIZE:g} is the most. Check it."
            )
    return result


def with_quantity(
    position: Position, base: str, quotes: Quotes, day: date | None = None
) -> Position:
    """An amount becomes shares at the newest prices, or at those of `day`, if there are any."""
    if position.quantity is not None or position.amount is None:
        return position
    amount = quotes.converted(position.amount, position.currency or base, base, day)
    price = quotes.price(position.symbol, base, day)
    return replace(position, quantity=amount / price) if price and amount is not None else position


def _is_fraction(position: Position) -> bool:
    return position.quantity is None and position.amount is None


def _with_fractions(
    rest: Sized, positions: Sequence[Position], quotes: Quotes, total: float | None
) -> Sized:
    valuation = rest.valued(quotes)
    outside = left_out(rest, valuation)
    if unknown := [one.ticker for one in outside if one.value is None]:
        raise BadInput(
            f"{unknown[0]} has no value yet, so percentages can't be set beside it. Give all "
            "holdings as percentages, or all as quantities or amounts."
        )
    known = valuation.value + sum(one.value or 0 for one in outside)
    share, notes = sum(one.fraction or 0 for one in positions), rest.notes
    if total is None and not (rest.positions or rest.cash or rest.uncovered):
        total = DEFAULT_TOTAL
        cause = f"The percentages are of {total:,} {rest.currency}."
        notes = [*notes, Advice("total_assumed", cause, _GIVE_TOTAL)]
    elif total is None:
        if not (known > 0 and share < 0.9999):
            cause = (
                f"The percentages add up to {100 * share:g}%, and the other holdings don't make "
                "up the rest."
            )
            raise BadInput(Advice("total_needed", cause, _GIVE_TOTAL))
        total = known / (1 - share)
    spare = round(total * max(1 - share, 0) - known, 6)
    if spare < -0.005 * total:
        raise BadInput(
            f"The holdings come to {total - spare:,.2f}, which is more than value. Raise it."
        )
    cash = dict(rest.cash)
    if spare > 0:
        cash[rest.currency] = cash.get(rest.currency, 0) + spare
    amounts = (
        Position(one.symbol, amount=total * (one.fraction or 0), currency=rest.currency)
        for one in positions
    )
    bought = [with_quantity(one, rest.currency, quotes) for one in amounts]
    return replace(rest, positions=bought + rest.positions, cash=cash, notes=notes)


def left_out(holdings: Sized, valuation: Valuation) -> list[LeftOut]:
    base = holdings.currency

    def in_base(amount: float | None, unit: str | None) -> float | None:
        return None if amount is None else valuation.quotes.converted(amount, unit or base, base)

    stated = {one.symbol: in_base(one.amount, one.currency) for one in holdings.positions}
    rows = [(name, "unpriced", why, stated.get(name)) for name, why in valuation.excluded.items()]
    rows += [
        (one.name, one.kind, _why_uncovered(one.kind), in_base(one.value, one.currency))
        for one in holdings.uncovered
    ]
    whole = valuation.value + sum(value or 0 for *_, value in rows)
    return [
        LeftOut(name, kind, why, value, value / whole if value is not None and whole > 0 else None)
        for name, kind, why, value in rows
    ]


def doubts(holdings: Sized, quotes: Quotes, day: date | None = None) -> list[str]:
    """Names the holdings whose stated value is far from what their prices made it on that day."""
    base, notes = holdings.currency, []
    for one in (one for one in holdings.positions if one.quantity and one.amount):
        stated = quotes.converted(one.amount or 0, one.currency or base, base, day)
        value = (one.quantity or 0) * (quotes.price(one.symbol, base, day) or 0)
        if stated and value and not 1 / _FAR < value / stated < _FAR:
            notes.append(
                f"{one.symbol} was given as worth {stated:,.2f} {base}, but its quantity and its "
                f"prices make {value:,.2f}. Check the symbol, and whether a split came in between."
            )
    return notes


def _why_uncovered(kind: str) -> str:
    if kind == "unidentified":
        return "The file gives no symbol for it. Add it by its symbol."
    return f"There are no daily prices for a holding of this kind ({kind})."


def currencies_of(holdings: Sized | Holdings, units: Iterable[str | None]) -> set[str]:
    """Every currency that needs a rate, given the units that the positions are quoted in."""
    stated = [one.currency for one in holdings.positions] + [u.currency for u in holdings.uncovered]
    return {whole_currency(unit)[0] for unit in [*units, *stated, *holdings.cash] if unit}
