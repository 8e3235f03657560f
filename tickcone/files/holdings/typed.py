"""Holdings as people type them: 10 AAPL, AAPL $6000, 60% AAPL, cash 500."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from tickcone.errors import BadInput
from tickcone.files.column import Column
from tickcone.files.holdings.accounts import names_account, quoted
from tickcone.files.holdings.kinds import Labels, is_cash, is_summary, unpriced_kind
from tickcone.files.holdings.money import Money, read_figures, unit_in
from tickcone.files.holdings.results import Cash, Entry, Position, Uncovered, check_holding_count
from tickcone.files.holdings.summing import check_fractions
from tickcone.files.numbers import evident_decimal
from tickcone.files.results import Decimal
from tickcone.files.table import split_rows
from tickcone.prices import currencies
from tickcone.prices.symbols import parse_symbol

_EXAMPLES = (
    "Write each holding as in '10 AAPL', 'AAPL $6000' or '60% AAPL', or head a table "
    "'Symbol,Quantity'."
)
_LINE_CHARACTERS = 50_000
_REMARK = re.compile(r"(?<!\S)(?:#|//).*|^\s*(?:[-*•]|\d{1,3}[.)])\s+(?=.*\d)|^sep=.$|^[^\d]*:\s*$")
_COST = re.compile(r"(?:@|\bat )\s*[^\s\d]{0,3}\d+(?:[.,]\d+)*")
# A comma between digits belongs to the number, unless a symbol such as 7203.T follows.
_BREAK = re.compile(r"[;|\t]|(?<!\d),|,(?!\d)|,(?=\d+\.[A-Za-z])|\s(?:and|&|\+)\s")
_FILLER = re.compile(
    r"(?<!\S)(?:(?i:shares?|units?|stück|long)|of|in|[-–=:×*])(?!\S)|[:=](?=\s)|[{}\"]"
    r"|(?<=\d) ?[x×](?= +\S)|(?<=\s)[x×](?= ?\d)|(?<=[A-Za-z])[:=](?=[-+$€£]?[\d.,]+%?(?!\S))"
)
_SHORT = re.compile(r"\(?short\)?", re.I)
_AFTER_A_TITLE = re.compile(r":\s*(?:[-$€£]?[\d.,]{1,6}%? [A-Za-z]|[A-Z.-]+ [-$€£]?[\d.,]{1,6}\b)")
_TWO_NUMBERS = re.compile(r"-?\d{1,3} [1-9]\d\d(?:[.,]\d+)?")
_TOKEN = re.compile(
    rf"""(?P<size>\(?[-+−–]?(?:(?:{currencies.MARK})\ ?)?-?
    (?:\d{{1,3}}(?:[ \xa0\u202f]\d{{3}})+|[.,]?\d)[\d.,'’]*(?:e-?\d+|[kKmM])?
    (?:\ ?%|\ ?(?:{currencies.MARK})(?!\ ?\d+(?:[.,]\d+)*\s*$))?\)?)(?!\S)|\S+""",
    re.VERBOSE,
)


class _Token(NamedTuple):
    text: str
    is_size: bool
    part: int
    is_short: bool = False


class _Pair(NamedTuple):
    line: int
    label: str
    size: str
    is_short: bool


def read_typed(
    lines: list[str], decimal: Decimal | None, *, are_shares_of_one: bool = True
) -> list[Entry]:
    pairs, labels = [], set()
    for number, line in enumerate(lines, 1):
        for pair in _pairs(line, number) if line else ():
            pairs.append(pair)
            labels.add(pair.label.upper())
            check_holding_count(max(len(labels) // 2, len(pairs) // 20))
    usual = evident_decimal(Column.of([pair.size.rstrip("% ") for pair in pairs] or [""]))
    entries = [_entry(pair, decimal, usual) for pair in pairs]
    if are_shares_of_one:  # With the cash's, which no entry keeps.
        check_fractions(_size(pair, decimal, usual) / 100 for pair in pairs if "%" in pair.size)
    return entries


def _pairs(line: str, number: int) -> Iterator[_Pair]:
    if len(line) > _LINE_CHARACTERS:
        check_holding_count(line.count(",") // 2)
        raise BadInput(f"Line {number} is too long. Put each holding on a line.")
    line = _COST.sub("", _REMARK.sub("", line)).strip()
    if names_account(line):
        if _AFTER_A_TITLE.search(line):
            raise BadInput(f"Line {number} names an account. Put holdings on lines of their own.")
        return
    parts = _parts(line)
    tokens = _with_shorts([one for at, part in enumerate(parts) for one in _tokens(part, at)])
    tokens.reverse()
    before: tuple[_Token, _Token] | None = None
    while tokens:
        first = tokens.pop()
        if _is_lone_money(first, tokens):
            # As in '10 AAPL $1500', or in the third cell of a row.
            if before and (before[1].part == first.part or before[0].part != before[1].part):
                raise BadInput(
                    f"{quoted(first.text)} on line {number} may be cash, or the holding's value "
                    "or cost. Leave it out, or put 'cash' before it."
                )
            yield _Pair(number, "cash", first.text, first.is_short)
            continue
        if not tokens or tokens[-1].is_size == first.is_size:
            lacks = "symbol" if first.is_size else "quantity, amount or percentage"
            raise BadInput(f"{quoted(first.text)} on line {number} has no {lacks}. {_EXAMPLES}")
        second = tokens.pop()
        size, label = (first, second) if first.is_size else (second, first)
        before = first, second
        labels = Labels(label.text, "", "")
        if is_summary(labels):
            continue
        if second.is_size and _TWO_NUMBERS.fullmatch(size.text) and not is_cash(labels, None):
            raise BadInput(
                f"{quoted(size.text)} on line {number} may be one number, or a quantity and a "
                "price. Write it without the space, or leave out the price."
            )
        yield _Pair(number, label.text, size.text, size.is_short or label.is_short)


def _parts(line: str) -> list[str]:
    """In AAPL,10,150 every comma parts cells, as the first one does."""
    if re.match(r'"?[^\s,]*[A-Za-z]"?,"?[-$\d]', line):
        return split_rows([line], ",")[0]
    return _BREAK.split(line)


def _tokens(part: str, index: int) -> Iterator[_Token]:
    for found in _TOKEN.finditer(_FILLER.sub(" ", part)):
        yield _Token(found[0], bool(found["size"]), index)


def _with_shorts(tokens: list[_Token]) -> list[_Token]:
    """The word marks what follows it; in brackets, or where a part ends with it, what precedes."""
    last_of = {token.part: token.text for token in tokens}
    kept: list[_Token] = []
    is_next_short = False
    for token in tokens:
        if not _SHORT.fullmatch(token.text):
            kept.append(token._replace(is_short=is_next_short))
            is_next_short = False
        elif kept and (token.text[0] == "(" or _SHORT.fullmatch(last_of[token.part])):
            kept[-1] = kept[-1]._replace(is_short=True)
        else:
            is_next_short = True
    return kept


def _is_lone_money(token: _Token, later: list[_Token]) -> bool:
    """As in '10 AAPL, 500 EUR, KO 5'. `later` has the next token last."""
    if not token.is_size or not unit_in(token.text):
        return False
    following = [other for other in later[-2:] if other.part == later[-1].part]
    is_lone_label = len(following) == 1 and not following[0].is_size
    return not later or (later[-1].part != token.part and not is_lone_label)


def _size(pair: _Pair, chosen: Decimal | None, usual: Decimal | None) -> float:
    [size] = read_figures([pair.size], [pair.line], chosen, _likely_mark(pair.size) or usual)
    if size is None or math.isnan(size):
        raise BadInput(f"{quoted(pair.size)} on line {pair.line} is not a number. Correct it.")
    return -abs(size) if pair.is_short else size


def _entry(pair: _Pair, chosen: Decimal | None, usual: Decimal | None) -> Entry:
    size = _size(pair, chosen, usual)
    amount, currency = Money(size, unit_in(pair.size)).in_whole_units()
    is_money = bool(re.search(currencies.MARK, pair.size))
    labels = Labels(pair.label.upper(), "", "")
    if is_cash(labels, None):
        # What the other percentages leave is cash already.
        return Cash(0 if "%" in pair.size else amount or 0, currency or unit_in(labels.symbol))
    if kind := unpriced_kind(labels):
        return Uncovered(labels.symbol, kind, amount if is_money else None, currency)
    symbol = _symbol(pair)
    if "%" in pair.size:
        return Position(symbol, fraction=size / 100)
    return (
        Position(symbol, amount=amount, currency=currency) if is_money else Position(symbol, size)
    )


def _likely_mark(size: str) -> Decimal | None:
    """In 33.333% the mark is a decimal one. In $6.000 and 1,500 it is not."""
    if "%" in size:
        return "comma" if "," in size else "point"
    if re.search(currencies.MARK, size):
        return "point" if "," in size else "comma"
    return "point" if re.search(r",\d\d0\b", size) else None


def _symbol(pair: _Pair) -> str:
    try:
        return parse_symbol(pair.label)
    except BadInput:
        raise BadInput(
            f"{quoted(pair.label)} on line {pair.line} is not a symbol such as AAPL, BRK-B or "
            f"VOD.L. {_EXAMPLES}"
        ) from None
