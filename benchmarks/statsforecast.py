"""Ranges for each ticker beside statsforecast's GARCH."""

from benchmarks.contest import Side, latest_rows, walk_rows


def measure(bench):
    prices, peer = bench.frame(), Side(bench.peer_python, "statsforecast_garch.py")
    yield from latest_rows("statsforecast", peer, prices, rounds=3)
    yield from walk_rows("statsforecast", peer, prices, refit="never", every=1)
