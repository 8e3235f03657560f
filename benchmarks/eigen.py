"""Ten principal components of 500 tickers, the solver alone, beside LAPACK."""

import numpy as np

from benchmarks.bench import Row, ms, timed
from tickcone.stats.algebra.eigen import symmetric_eigen


def measure(_bench):
    rng = np.random.default_rng(0)
    returns = rng.normal(size=(500, 12)) @ rng.normal(size=(12, 750)) + 3 * rng.normal(
        size=(500, 750)
    )
    correlation = np.corrcoef(returns)
    ours = min(timed(symmetric_eigen, correlation, 10) for _ in range(7))
    peer = min(timed(np.linalg.eigh, correlation) for _ in range(7))
    ratio = ours / peer
    yield Row(
        "PCA solver beside numpy.linalg.eigh",
        ms(ours),
        ms(peer),
        f"{ratio:.1f}× the time",
        "within 20×",
        ratio <= 20,
    )
