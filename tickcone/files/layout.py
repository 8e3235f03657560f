"""Which column holds what, and for which ticker."""

from collections import defaultdict
from typing import NamedTuple

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.header import Header, Row
from tickcone.files.headings import NUMBERS, PRICES, read_heading, role_of, split_heading
from tickcone.files.lookalikes import fit_their_roles, refuse_returns
from tickcone.files.numbers import is_number
from tickcone.files.results import Options
from tickcone.files.text import refusal_quoting
from tickcone.files.unlabelled import infer_places
from tickcone.prices.symbols import symbol_or_none

Places = dict[str, int]
_BLOCKS_CHECKED = 3


class Layout(NamedTuple):
    """`blocks` has the columns of each ticker that the header names, or one entry under None."""

    headings: Row
    blocks: dict[str | None, Places]
    notes: tuple[str, ...] = ()


def find_layout(header: Header, options: Options) -> Layout:
    rows = [_without(row, header.date) for row in header.rows]
    fields = max(reversed(rows), key=_price_headings, default=[])
    if _price_headings(fields) and not _are_tickers(header, fields, options):
        others = [row for row in reversed(rows) if row is not fields]
        tickers = next((row for row in others if _names_tickers(row, fields)), None)
        return (
            _by_two_rows(header, fields, tickers)
            if tickers
            else _by_fields(header, fields, options)
        )
    labels = [row for row in reversed(rows) if _labels_numbers(row, header)]
    for row in labels:
        if layout := _by_joined_headings(row) or _by_tickers(header, row, options):
            break
    else:
        layout = _by_values(header, labels[0] if labels else [], options)
    for places in list(layout.blocks.values())[:_BLOCKS_CHECKED]:
        heading = "".join(layout.headings[places["close"] : places["close"] + 1])
        refuse_returns(header, places["close"], heading, options)
    return layout


def check_ticker_count(count: int) -> None:
    if count > limits.SYMBOLS:
        raise TooLarge(f"The file names more than {limits.SYMBOLS:,} tickers. Split it.")


def _without(row: Row, place: int) -> Row:
    return [cell if at != place else "" for at, cell in enumerate(row)]


def _price_headings(row: Row) -> int:
    """How many cells are headings of prices; none if most are tickers, as C and LOW can be."""
    roles = [role_of(cell) for cell in row if cell]
    count = sum(role in (*PRICES, "adjusted") for role in roles)
    closes = [cell for cell in row if role_of(cell) in ("close", "adjusted")]
    doubtful = all(map(_may_be_ticker, closes or [c for c in row if role_of(c) in NUMBERS]))
    return 0 if doubtful and None in roles and not set(PRICES) <= set(roles) else count


def _are_tickers(header: Header, fields: Row, options: Options) -> bool:
    """In Date,C,V every heading is a ticker too, so only the numbers can tell."""
    named = {place: cell for place, cell in enumerate(fields) if cell}
    if len(named) < 2 or not all(map(_may_be_ticker, named.values())):
        return False
    places = {role_of(cell) or cell: place for place, cell in named.items()}
    if set(PRICES) <= places.keys() or len(set(named.values())) < len(named):
        return False
    if not places.keys() <= set(NUMBERS):
        return False
    return len(places) < len(named) or not fit_their_roles(header, places, options)


def _may_be_ticker(heading: str) -> bool:
    return len(heading) == 1 or (
        len(heading) < 5 and heading.isupper() and heading not in ("LAST", "NAV", "KURS")
    )


def _numeric(header: Header) -> list[int]:
    places = {at for row in header.sample[:10] for at, cell in enumerate(row) if is_number(cell)}
    return sorted(places - {header.date})


def _labels_numbers(row: Row, header: Header) -> bool:
    """Whether the row has a word above the columns of numbers, as a title would not."""
    places = [place for place in _numeric(header) if place > header.date] or _numeric(header)
    return all(place < len(row) and row[place] for place in places[:3]) and not any(
        is_number(cell) and not cell.isdecimal() for cell in row
    )


def _places(headings: dict[int, str]) -> Places:
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, text in headings.items():
        if heading := read_heading(text):
            ranked[heading.role].append((heading.rank, place))
    places = {role: min(found)[1] for role, found in ranked.items()}
    closes = sorted(ranked["close"])
    if len(closes) > 1 and closes[0][0] == closes[1][0]:
        raise BadInput(
            f"Columns {closes[0][1] + 1} and {closes[1][1] + 1} are both headed "
            f"{headings[closes[0][1]]!r}, with no ticker to tell them apart. Remove one, or put "
            "a row of tickers under the header."
        )
    if not closes and "adjusted" in places:
        places["close"] = places.pop("adjusted")
    return places


def _by_fields(header: Header, fields: Row, options: Options) -> Layout:
    places = _places(dict(enumerate(fields)))
    if "close" not in places:
        # Of a language that we know in part, the close's heading may be the one that we lack.
        inferred = infer_places(header, _numeric(header), options, strict=True) or {}
        agrees = all(places.get(role) == inferred.get(role) for role in places.keys() & PRICES)
        if inferred and agrees and {"high", "low"} <= places.keys() and "open" not in places:
            return Layout(fields, {None: inferred | places}, _explained(inferred))
        raise refusal_quoting(
            _listed(fields),
            f"None of the columns {_listed(fields)} is the closing price. Head that column "
            "'Close'.",
        )
    if places.get("name") in _numeric(header):  # row numbers, or a vendor's own code
        del places["name"]
    return Layout(fields, {None: places})


def _names_tickers(row: Row, fields: Row) -> bool:
    cells = [
        cell
        for cell, field in zip(row, fields, strict=False)
        if cell and (not field or role_of(field) in NUMBERS)
    ]
    closes = sum(role_of(field) == "close" for field in fields)
    repeated = len(set(cells)) < len(cells) or closes > 1 or "" in fields[1:] or len(fields) == 2
    return bool(cells) and repeated and all(symbol_or_none(cell) for cell in cells)


def _by_two_rows(header: Header, fields: Row, tickers: Row) -> Layout:
    width = max(len(fields), len(tickers))
    headings, labels = _spread(fields, width), _spread(tickers, width)
    if len(set(labels) - {""}) > 1 and "symbol" in map(role_of, fields):
        raise BadInput(
            "The file has a ticker column and also a set of price columns for each ticker, as "
            "when downloads with different headers are joined. Export it again with one row for "
            "each ticker and date under one set of columns, or with no ticker column."
        )
    pairs = dict(enumerate(zip(labels, headings, strict=True)))
    pairs.pop(header.date, None)
    return _by_pairs(headings, pairs)


def _spread(row: Row, width: int) -> Row:
    """A merged cell is saved as its text and then empty cells."""
    spread = [*row, *[""] * (width - len(row))]
    for place in range(1, width):
        spread[place] = spread[place] or spread[place - 1]
    return spread


def _by_pairs(headings: Row, pairs: dict[int, tuple[str, str]]) -> Layout:
    """Gather columns that each have a ticker and a heading."""
    grouped: dict[str, dict[int, str]] = defaultdict(dict)
    for place, (label, heading) in pairs.items():
        if role_of(heading) in NUMBERS:
            grouped[symbol_or_none(label) or ""][place] = heading
    grouped.pop("", None)
    check_ticker_count(len(grouped))
    found = {symbol: _places(columns) for symbol, columns in grouped.items()}
    blocks: dict[str | None, Places] = {s: p for s, p in found.items() if "close" in p}
    if not blocks:
        raise BadInput("No ticker in the header has a closing price. Head those columns 'Close'.")
    return Layout(headings, blocks)


def _by_joined_headings(labels: Row) -> Layout | None:
    pairs = {place: pair for place, cell in enumerate(labels) if (pair := split_heading(cell))}
    return _by_pairs(labels, pairs) if pairs else None


def _by_tickers(header: Header, labels: Row, options: Options) -> Layout | None:
    """One column of closes for each ticker."""
    named = {
        place: cell
        for place, cell in enumerate(labels)
        if cell and not cell.lower().startswith("unnamed")
    }
    roles = [role_of(cell) for cell in named.values() if len(cell) > 4]
    if not named or any(roles) or not all(symbol_or_none(cell) for cell in named.values()):
        return None
    # Words may be headings in a language that we don't know.
    if not all(cell.isupper() for cell in named.values()) and (
        len(named) == 1 or infer_places(header, _numeric(header), options, strict=True)
    ):
        return None
    return _by_pairs(labels, {place: (cell, "close") for place, cell in named.items()})


def _by_values(header: Header, labels: Row, options: Options) -> Layout:
    numeric = [place for place in _numeric(header) if place > header.date]
    known = any(role_of(labels[place]) for place in numeric if place < len(labels))
    strict = bool(labels) and (len(numeric) > 1 or known)
    places = infer_places(header, numeric, options, strict)
    if not places:
        found = f"No heading of {_listed(labels)} is known" if labels else "The file has no header"
        raise refusal_quoting(
            _listed(labels),
            f"{found}, and the numbers don't show which column is the close. Put a header such as "
            "'Date,Open,High,Low,Close,Volume' on top, or a ticker above each column of closes.",
        )
    notes = _explained(places)
    for place, cell in enumerate(header.sample[0][: numeric[0]]):
        if place != header.date and cell.isupper() and symbol_or_none(cell):
            places.setdefault("symbol", place)
    return Layout(labels, {None: places}, notes)


def _explained(places: Places) -> tuple[str]:
    order = ", ".join(f"{role} in column {place + 1}" for role, place in places.items())
    return (f"The columns were told apart by their values: {order}.",)


def _listed(headings: Row) -> str:
    return ", ".join(cell[:20] for cell in headings[:12] if cell)
