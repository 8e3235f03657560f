"""Who a piece of work is for: whether they are still there, and whose turn it is."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar

FEW_TICKERS = 20  # A read of more queues with those of the whole watchlist.


class CallerLeft(Exception):
    """Nobody is waiting for the answer any more."""


class Caller:
    """Work checks `has_left` between its steps.

    It is never cancelled, since its threads would go on, and take memory, after their turn.
    """

    def __init__(self) -> None:
        self.has_left = False
        self.is_aside = False
        self._turns: list[asyncio.Semaphore] = []

    async def take(self, *turns: asyncio.Semaphore) -> None:
        for turn in turns:
            await turn.acquire()
            self._turns.append(turn)
        if self.has_left:
            raise CallerLeft

    def give_back(self, keeping: int = 0) -> list[asyncio.Semaphore]:
        given, self._turns = self._turns[keeping:], self._turns[:keeping]
        for turn in given:
            turn.release()
        return given

    async def let_others_go_first(self) -> None:
        """Queues again for every turn but the first, which admitted it."""
        await self.take(*self.give_back(keeping=1))


class Turns:
    """Bounds how many reads run at once, and with that their memory."""

    def __init__(self) -> None:
        self._small = asyncio.Semaphore(8)
        self._begun = asyncio.Semaphore(12)
        # A long answer queues for this again after each page, so a short one needn't wait it out.
        self._computing = asyncio.Semaphore(2)
        self._alone = asyncio.Lock()

    def to_read(self, *, many_tickers: bool) -> list[asyncio.Semaphore]:
        return [self._begun, self._computing] if many_tickers else [self._small]

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """For work that needs much memory. While it waits, it keeps no other from its turn."""
        async with AsyncExitStack() as stack:
            async with standing_aside():
                await stack.enter_async_context(self._alone)
            yield


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def working_for(caller: Caller) -> Iterator[None]:
    with_caller = _caller.set(caller)
    try:
        yield
    finally:
        caller.give_back()
        _caller.reset(with_caller)


async def take_turns(*turns: asyncio.Semaphore) -> None:
    """They are held until the work for this caller ends."""
    if caller := _caller.get():
        await caller.take(*turns)


def stop_if_caller_left() -> None:
    if (caller := _caller.get()) and caller.has_left:
        raise CallerLeft


@asynccontextmanager
async def standing_aside() -> AsyncIterator[None]:
    """Lets others have the caller's turns during a wait."""
    caller = _caller.get() or Caller()
    turns, caller.is_aside = caller.give_back(), True
    try:
        yield
    finally:
        caller.is_aside = False
    await caller.take(*turns)
