"""What a compute process runs. It imports little, so that it starts fast and stays small."""

import os
import signal
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def prepare(lifeline: Connection, kept_in: list[Path]) -> None:
    """Makes this process exit once the parent's end of `lifeline` closes, as it does on kill -9."""

    def watch() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # Answers come first.
    Thread(target=watch, daemon=True).start()

    from tickcone import kept

    kept.folders[:] = kept_in  # which spares most tasks the import of SciPy


def call(function: Callable[..., Result], *arguments: Any) -> Result:
    use_one_blas_thread()
    return function(*arguments)


@cache
def use_one_blas_thread() -> None:
    """Our matrices are too small to gain from more, and results must not depend on the count."""
    import numpy  # noqa: F401 (only a loaded library can be limited)

    threadpool_limits(1)
