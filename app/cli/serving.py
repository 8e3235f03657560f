"""The long-running commands: the server and the worker."""

import asyncio
import gc
import os
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from importlib import import_module
from ipaddress import ip_address
from threading import Timer

import stamina
import structlog
import uvicorn

from app.api.connections import ImpatientProtocol
from app.api.server import create_app
from app.db.faults import DatabaseUnreachable
from app.providers.notifier import receivers_of
from app.services.context import Context, open_context
from app.services.keys import generate_key
from app.services.simulations import add_demo_tickers
from app.settings import Settings
from app.worker.loop import working
from app.worker.schedule import keeping_schedule
from tickcone.errors import Unavailable
from tickcone.kept import student_quantiles
from tickcone.prices.calendars import calendar_named
from tickcone.prices.exchanges import NEW_YORK

log = structlog.get_logger()
_EXIT_SECONDS = 5


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """uvicorn would raise the signal again on exit, before jobs were handed back."""
        return nullcontext()


async def serve(settings: Settings, host: str, port: int, *, demo: bool, worker: bool) -> None:
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        has_key = bool(settings.api_key or settings.read_key)
        needs_key = has_key or not ip_address(address).is_loopback
        async with _running(settings, worker=worker) as ctx:
            if needs_key and not settings.api_key:
                await _announce_key(ctx)
            if demo:
                await add_demo_tickers(ctx)
            server = http_server(ctx, needs_key=needs_key)
            _on_stop(ctx, lambda: setattr(server, "should_exit", True))
            log.info("Serving", url=f"http://{f'[{host}]' if ':' in host else host}:{port}")
            asyncio.get_running_loop().run_in_executor(None, _warm_up)
            await server.serve([listener])


def _warm_up() -> None:
    calendar_named(NEW_YORK)  # Most first answers need it, and it takes a moment to build.
    student_quantiles(0.975)
    import_module("scipy.special")  # The same goes for the odds of a touch.
    # A full collection would otherwise walk every imported module, and stall answers for 100 ms.
    gc.freeze()


def http_server(ctx: Context, *, needs_key: bool) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(ctx, needs_key=needs_key),
        lifespan="off",
        http=ImpatientProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=8,
    )
    return _Server(config)


async def work(settings: Settings) -> None:
    async with _running(settings, worker=True) as ctx:
        stopped = asyncio.Event()
        _on_stop(ctx, stopped.set)
        log.info("Working")
        await stopped.wait()


@asynccontextmanager
async def _running(settings: Settings, *, worker: bool) -> AsyncIterator[Context]:
    receivers_of(settings.notify)  # refuses a bad address
    async with AsyncExitStack() as stack:
        async for attempt in stamina.retry_context(
            on=DatabaseUnreachable, attempts=None, timeout=30
        ):
            with attempt:
                ctx = await stack.enter_async_context(open_context(settings))
        if worker:
            await stack.enter_async_context(working(ctx))
            await stack.enter_async_context(keeping_schedule(ctx))
        yield ctx
    leave_within(_EXIT_SECONDS)


def leave_within(seconds: float) -> None:
    """Ends the process even if a thread hangs. Call it once everything is stored and closed.

    At exit Python waits for its process pool's thread, which can wait for ever on a killed child.
    """
    timer = Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(f"Can't listen on {host}:{port}: {error.strerror}. Try --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _announce_key(ctx: Context) -> None:
    # On standard output, apart from the log, and only this once.
    if key := await generate_key(ctx, replace=False):
        print(f"Generated API key (shown once; `tickcone key` replaces it): {key}", flush=True)
    else:
        log.info("The key generated earlier is required; `tickcone key` replaces it")


def _on_stop(ctx: Context, stop: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        ctx.stopping = True
        loop.call_soon_threadsafe(stop)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
