"""The options that settle what a file leaves open."""

from tickcone.advice import Advice, Remedy

DATE_ORDERS = {
    order: Remedy(f"read the {first} first", {"date_order": order})
    for order, first in {"dmy": "day", "mdy": "month", "ymd": "year"}.items()
}
NAME_ENCODING = Advice(
    "unknown_encoding",
    "The file may be in another encoding, such as cp1252 or cp1251.",
    Remedy("name its encoding", {"encoding": None}),
)


def unclear_decimal(cause: str) -> Advice:
    marks = (Remedy(f"read a decimal {mark}", {"decimal": mark}) for mark in ("point", "comma"))
    return Advice("unclear_decimal", cause, *marks)
