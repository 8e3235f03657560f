"""A long report, made and written a page at a time."""

import asyncio
from collections.abc import AsyncIterator
from typing import Self

from app.schemas.common import Report
from app.schemas.csv_text import csv_lines, plain_csv_lines, to_csv

# At least one report, all of a kind. Their first field is a list, which continues from page to
# page; the other fields count on the last page alone.
Pages = AsyncIterator[Report]


class BulkPage(Report):
    """A page of what can be millions of rows. Its table has only symbols, dates and numbers."""

    def for_terminal(self) -> Self:
        """The little of it that a terminal shows."""
        raise NotImplementedError


async def text_of(answer: Report | Pages, *, as_csv: bool) -> AsyncIterator[bytes]:
    """Pages give the very bytes that one report with all of their rows would."""
    if isinstance(answer, Report):
        yield await asyncio.to_thread(_whole, answer, as_csv)
        return
    has_begun = False
    async for page in answer:
        if _rows(page):
            yield await asyncio.to_thread(_csv if as_csv else _json, page, has_begun)
            has_begun = True
    if not has_begun:
        yield _whole(page, as_csv)
    elif not as_csv:
        others = page.model_dump_json(exclude={_list_name(page)})[1:-1]
        yield f"]{others and ','}{others}}}".encode()


async def joined(answer: Report | Pages) -> Report:
    """As much of it as a terminal shows."""
    if isinstance(answer, Report):
        return answer
    rows = []
    async for page in answer:
        rows += _rows(page.for_terminal() if isinstance(page, BulkPage) else page)
    return page.model_copy(update={_list_name(page): rows})


def _whole(report: Report, as_csv: bool) -> bytes:
    return (to_csv(report.table()) if as_csv else report.model_dump_json()).encode()


def _csv(page: Report, has_begun: bool) -> bytes:
    table = page.table()
    rows = (
        plain_csv_lines(table.rows)
        if isinstance(page, BulkPage)
        else csv_lines(table.rows).encode()
    )
    return rows if has_begun else csv_lines([table.columns]).encode() + rows


def _json(page: Report, has_begun: bool) -> bytes:
    text = page.model_dump_json(include={_list_name(page)}).encode().removesuffix(b"]}")
    return b"," + text[text.index(b"[") + 1 :] if has_begun else text


def _list_name(page: Report) -> str:
    return next(iter(type(page).model_fields))


def _rows(page: Report) -> list[object]:
    rows: list[object] = getattr(page, _list_name(page))
    return rows
