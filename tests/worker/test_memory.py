import asyncio
import os
import platform
import subprocess
import sys
import time

import psutil
import pytest

from app.services.compute import processes
from tests.service import until

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It concerns glibc")

# Threads take turns to use 40 MiB, and each leaves a block in use behind what it frees.
SCRIPT = """
import sys, threading, psutil
from app.services import memory

def resident():
    return psutil.Process().memory_info().rss / 2**20

def work(done):
    blocks = [b"x" * size for size in [2**16] * 640]
    kept.append(blocks.pop())
    del blocks
    done.set()
    threading.Event().wait()

if "share" in sys.argv:
    memory.share_one_heap()
kept, before = [], resident()
for _ in range(4):
    threading.Thread(target=work, args=(done := threading.Event(),), daemon=True).start()
    done.wait()
if "give back" in sys.argv:
    memory.give_back_freed_memory()
print(resident() - before)
"""


def mebibytes_kept(*measures):
    return float(subprocess.check_output([sys.executable, "-c", SCRIPT, *measures]))


def test_threads_reuse_what_others_freed():
    assert mebibytes_kept("share") < 50 < 120 < mebibytes_kept()


def test_freed_memory_is_given_back():
    assert mebibytes_kept("share", "give back") < 10


def test_compute_processes_end_when_idle_but_not_during_a_task(monkeypatch):
    monkeypatch.setattr(processes, "IDLE_SECONDS", 0.05)

    async def work():
        pool = processes.Processes(1)
        try:
            first = await pool.run(os.getpid)
            await pool.run(time.sleep, 0.2)
            assert await pool.run(os.getpid) == first
            await asyncio.to_thread(until, lambda: not psutil.pid_exists(first))
            assert await pool.run(os.getpid) != first
        finally:
            pool.close()

    asyncio.run(work())
