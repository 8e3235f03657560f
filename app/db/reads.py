"""Notes the queries behind an answer, so that it stays cached while they give the same rows."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from typing import Any

from sqlalchemy import Executable

# Past these, asking again costs about as much as answering again.
_MOST_QUERIES = 25
_MOST_ROWS = 1000
_being_noted: "ContextVar[Reads | None]" = ContextVar("reads", default=None)


class Reads:
    def __init__(self) -> None:
        # None if the answer holds for one revision only.
        self.queries: list[tuple[Executable, bytes]] | None = []
        self._rows = 0

    def add(self, query: Executable, rows: Sequence[Sequence[Any]]) -> None:
        self._rows += len(rows)
        if self.queries is None or self._rows > _MOST_ROWS or len(self.queries) == _MOST_QUERIES:
            self.queries = None
        else:
            self.queries.append((query, fingerprint(rows)))


def fingerprint(rows: Sequence[Sequence[Any]]) -> bytes:
    return blake2b(pickle.dumps([tuple(row) for row in rows]), digest_size=16).digest()


@contextmanager
def noting_reads() -> Iterator[Reads]:
    reads = Reads()
    with_reads = _being_noted.set(reads)
    try:
        yield reads
    finally:
        _being_noted.reset(with_reads)


def note_read(query: Executable, rows: Sequence[Sequence[Any]]) -> None:
    if reads := _being_noted.get():
        reads.add(query, rows)


def note_that_any_write_matters() -> None:
    if reads := _being_noted.get():
        reads.queries = None
