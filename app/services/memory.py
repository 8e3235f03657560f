"""Keeps glibc from holding on to freed memory. With any other C library, this does nothing."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before threads start. Each would otherwise keep the most that it ever needed."""
    if _glibc("malloc_trim") and (set_option := _glibc("mallopt")):
        set_option(_M_ARENA_MAX, 1)


def give_back_freed_memory() -> None:
    """By itself, glibc gives back only what lies beyond the last block in use."""
    if trim := _glibc("malloc_trim"):
        trim(0)


@cache
def _glibc(function: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), function, None) if sys.platform == "linux" else None
