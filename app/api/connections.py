"""Drops clients that stall, which uvicorn would keep for ever."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADERS_SECONDS = 20
READING_SECONDS = 60
CHECK_SECONDS = 2.0


class ImpatientProtocol(HttpToolsProtocol):
    """The guard times a request's body. This times its headers, and the reading of the answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._busy_at = self._read_at = self.loop.time()
        self._unsent = 0
        self._next_check = self.loop.call_later(CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._busy_at = self.loop.time()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._read_at = self.loop.time()
        super().resume_writing()

    def _check(self) -> None:
        now, unsent = self.loop.time(), self.transport.get_write_buffer_size()
        if unsent or (self.cycle and not self.cycle.response_complete):
            self._busy_at = now
        if not unsent or unsent != self._unsent:
            self._read_at, self._unsent = now, unsent
        if now - self._busy_at > HEADERS_SECONDS or now - self._read_at > READING_SECONDS:
            self.transport.abort()
        else:
            self._next_check = self.loop.call_later(CHECK_SECONDS, self._check)
