"""The quantity, price and value on each row of a table of holdings."""

import math
from typing import NamedTuple

from tickcone.files.column import Column
from tickcone.files.holdings.money import DOLLAR, Money, read_figures, unit_in, unit_named
from tickcone.files.holdings.sections import Row, Section
from tickcone.files.numbers import evident_decimal, is_number
from tickcone.files.results import Decimal

SIZES = ("quantity", "value", "weight")


class Figures(NamedTuple):
    """`price` and `value` are in `currency`; `quoted_in` is the currency of the listing."""

    quantity: float | None
    price: float | None
    value: float | None
    weight: float | None
    currency: str | None
    quoted_in: str | None


def usual_decimal(rows: list[Row], separator: str) -> Decimal | None:
    cells = [cell.rstrip("% ") for row in rows[:2000] for cell in row.cells]
    evident = evident_decimal(Column.of(list(filter(is_number, cells)) or [""]))
    return evident or ("point" if separator == "," else None)


def figure_text(section: Section, row: Row, role: str) -> str:
    """A figure and its currency may fill two cells under one heading."""
    place = section.places.get(role)
    cell = row.cell(place)
    if place is None or section.header.cell(place + 1):
        return cell
    beside = row.cell(place + 1)
    return f"{cell} {beside}" if unit_named(cell) or unit_named(beside) else cell


def read_rows(section: Section, chosen: Decimal | None, usual: Decimal | None) -> list[Figures]:
    lines = [row.line for row in section.rows]
    is_sized = section.places.keys() & {"quantity", "value"}
    columns: dict[str, list[float | None]] = {
        role: read_figures(
            [figure_text(section, r, role) for r in section.rows], lines, chosen, usual
        )
        if role in section.places and not (role == "weight" and is_sized)
        else [None] * len(lines)
        for role in ("price", *SIZES)
    }
    scale = _weight_scale(section, columns["weight"])
    return [
        _figures(section, row, price, quantity, value, weight and weight / scale)
        for row, price, quantity, value, weight in zip(section.rows, *columns.values(), strict=True)
    ]


def _weight_scale(section: Section, weights: list[float | None]) -> int:
    texts = [section.header.cell(section.places.get("weight")), *section.column("weight")]
    return 100 if "%" in "".join(texts) or any(abs(w or 0) > 1 for w in weights) else 1


def _figures(
    section: Section,
    row: Row,
    price: float | None,
    quantity: float | None,
    value: float | None,
    weight: float | None,
) -> Figures:
    general = unit_named(section.cell(row, "currency"))
    price_unit, value_unit = (_unit(section, row, role, general) for role in ("price", "value"))
    price = None if price is None or math.isnan(price) else price
    price, quoted_in = Money(price, price_unit).in_whole_units()
    value, currency = Money(value, value_unit or price_unit).in_whole_units()
    if quoted_in not in (None, currency):
        price, currency = (price, quoted_in) if value is None else (None, currency)
    if quantity and price and value and currency in ("GBP", "ZAR", "ILS"):
        # One currency is often named for a price in pence and a value in pounds.
        ratio = abs(quantity * price / value)
        price, value = (
            price / (100 if 90 < ratio < 110 else 1),
            value * (100 if ratio < 0.011 else 1),
        )
    return Figures(quantity, price, value, weight, currency, quoted_in or _home(section))


def _unit(section: Section, row: Row, role: str, general: str | None) -> str | None:
    heading = section.heading(section.places.get(role))
    units = [
        unit_in(figure_text(section, row, role)),
        unit_named(section.cell(row, f"{role}_currency")),
        heading.unit if heading else None,
        general,
    ]
    return next((unit for unit in units if unit not in (None, DOLLAR)), None) or (
        DOLLAR if DOLLAR in units else None
    )


def _home(section: Section) -> str | None:
    """LTP, for the last traded price, and CMP are India's terms."""
    heading = section.heading(section.places.get("price"))
    return "INR" if heading and heading.word in ("ltp", "cmp") else None
