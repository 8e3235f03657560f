"""Ranges for each ticker beside NeuralForecast's LSTM, whose time includes its search."""

from benchmarks.contest import Side, walk_rows

TRIALS, STEPS = 5, 300


def measure(bench):
    peer = Side(bench.peer_python, "neuralforecast_lstm.py", trials=TRIALS, steps=STEPS)
    yield from walk_rows("NeuralForecast", peer, bench.frame(), refit="never", every=5)
