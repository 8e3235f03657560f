"""Ranges for each ticker beside Chronos-2, on as many origins as a core manages in two minutes."""

from benchmarks.bench import Row
from benchmarks.contest import Side, latest_rows, walk_rows

CONTEXT, EVERY = 512, 40


def measure(bench):
    peer = Side(bench.peer_python, "chronos_2.py")
    if refusals := peer.run("fetch").result.refusal.tolist():
        yield Row("Chronos-2", "", f"Not measured, for want of its weights: {refusals[0]}", "")
        return
    prices, peer = bench.frame(), peer.given(context=CONTEXT)
    yield from latest_rows("Chronos-2", peer, prices, rounds=1)
    yield from walk_rows("Chronos-2", peer, prices, refit="never", every=EVERY)
