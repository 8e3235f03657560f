"""Cuts an answer to a size that an assistant can take in, and says what was cut."""

import json
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import orjson

Answer = dict[str, Any]
MOST_BYTES = 48_000  # with the protocol's envelope, under 50 kB
_OTHER_LISTS = 20
_LONGEST_TEXT = 1000
_DIGITS = 7
_FOR_PROGRAMS = "advice"  # It only repeats the messages, in the API's terms.


class Keep(Enum):
    FIRST = auto()
    NEWEST = auto()
    SPREAD = auto()


class Rows(NamedTuple):
    """The answer's main list, and how much of it is wanted."""

    field: str
    keep: Keep
    limit: int
    offset: int
    total: int


def as_text(answer: Answer) -> str:
    return orjson.dumps(answer).decode()


def sized(answer: Answer, rows: Rows | None, reword: Callable[[str], str]) -> Answer:
    """`answer` holds the main list from `rows.offset` on. It gains `cut` if anything is."""
    count, others = min(rows.limit, len(answer[rows.field])) if rows else 0, _OTHER_LISTS
    while True:
        cuts: dict[str, int] = {}
        short = dict(answer)
        if rows:
            short[rows.field] = _some(answer[rows.field], count, rows.keep)
        tidy = _Tidier(others, reword, cuts)
        short = {
            name: [tidy(row, name) for row in value]
            if rows and name == rows.field
            else tidy(value, name)
            for name, value in short.items()
            if name != _FOR_PROGRAMS
        }
        notes = [_about_rows(rows, count)] if rows and count < rows.total else []
        notes += [f"`{name}` is cut to {others} of up to {most:,}." for name, most in cuts.items()]
        short |= {"cut": notes} if notes else {}
        # It is sent twice, as text and as structured content.
        size = len(json.dumps([as_text(short), short]))
        if size <= MOST_BYTES or (count <= 1 and not others):
            return short
        if count > 1:
            count = max(1, min(count - 1, count * MOST_BYTES // size))
        else:
            others //= 2


def _some(rows: list[Any], count: int, keep: Keep) -> list[Any]:
    if count >= len(rows) or keep is Keep.FIRST or not count:
        return rows[:count]
    if keep is Keep.NEWEST:
        return rows[-count:]
    return [rows[len(rows) * (step + 1) // count - 1] for step in range(count)]


def _about_rows(rows: Rows, count: int) -> str:
    of = f"of {rows.total:,} `{rows.field}`"
    more = "A higher `limit` gives more." if count == rows.limit else "No more fit in one answer."
    if rows.keep is Keep.SPREAD:
        return (
            f"These are {count} {of}, evenly spread. {more} Any day can be asked for as the last."
        )
    if rows.keep is Keep.NEWEST:
        return f"These are the newest {count} {of}. {more} For earlier ones, set `end`."
    end = rows.offset + count
    rest = f" For the next, set offset={end}." if end < rows.total else ""
    return f"These are {count} {of}, after the first {rows.offset:,}.{rest}"


class _Tidier(NamedTuple):
    """Rounds numbers, rewords texts and shortens lists, noting in `cuts` how long those were."""

    longest_list: int
    reword: Callable[[str], str]
    cuts: dict[str, int]

    def __call__(self, value: Any, name: str) -> Any:
        if isinstance(value, float):
            return round(value, 2) if abs(value) >= 1e5 else float(f"{value:.{_DIGITS}g}")
        if isinstance(value, str):
            return self.reword(value[:_LONGEST_TEXT]) + "…" * (len(value) > _LONGEST_TEXT)
        if isinstance(value, dict):
            return {key: self(part, key) for key, part in value.items() if key != _FOR_PROGRAMS}
        if not isinstance(value, list):
            return value
        if len(value) > self.longest_list:
            self.cuts[name] = max(len(value), self.cuts.get(name, 0))
        keep = Keep.SPREAD if name == "points" else Keep.FIRST
        return [self(part, name) for part in _some(value, self.longest_list, keep)]
