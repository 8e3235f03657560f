"""Ranges for each ticker beside arch's GARCH: from the newest bar, and walking forward."""

from benchmarks.contest import Side, latest_rows, walk_rows


def measure(bench):
    prices, peer = bench.frame(), Side(bench.peer_python, "arch_garch.py")
    yield from latest_rows("arch", peer, prices, rounds=3)
    yield from walk_rows("arch", peer, prices, refit="yearly", every=1)
