"""The pieces with which a report says how it reads in a terminal."""

from collections.abc import Iterable, Iterator, Sequence

PERCENT = ".1%"
RATIO = ".3f"
_LEFT_OUT_SHOWN = 10


def amount(value: float) -> str:
    """The format of any number that is given no other."""
    return f"{value:,.2f}" if abs(value) >= 10 else f"{value:#.4g}"


def about(ticker: str, remarks: Iterable[str | None]) -> Iterator[str]:
    return (f"{ticker}: {remark}" for remark in remarks if remark)


def left_out(reasons: Sequence[object]) -> Iterator[str]:
    """Each of `reasons` prints as what was left out, and why."""
    yield from (f"Left out {reason}" for reason in reasons[:_LEFT_OUT_SHOWN])
    if (more := len(reasons) - _LEFT_OUT_SHOWN) > 0:
        yield f"{more:,} more were left out. format=json lists them."
