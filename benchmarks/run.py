"""Runs each benchmark beside its peer, and prints the ratios as a Markdown table."""

import argparse
import os
from importlib import import_module
from pathlib import Path

BENCHMARKS = [
    "release",
    "lstm_speed",
    "arch",
    "statsforecast",
    "neuralforecast",
    "chronos",
    "skfolio",
    "load",
    "storage",
    "eigen",
    "night",
    "aging",
    "crowding",
    "portfolio_speed",
]
VERDICTS = {True: "met", False: "**missed**", None: ""}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(BENCHMARKS)}")
    parser.add_argument("--prices", type=Path, help="a folder of SYMBOL.csv; by default simulated")
    parser.add_argument("--peer-python", type=Path, default=Path(".venv-peers/bin/python"))
    options = parser.parse_args()
    # Before NumPy loads. Every process on both sides inherits them.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", TICKCONE_OFFLINE="true")

    from threadpoolctl import threadpool_info

    from benchmarks.bench import Bench

    bench = Bench(options.prices, options.peer_python.absolute())
    blas = threadpool_info()[0]
    print(
        f"{blas['internal_api']} {blas['version']}, {blas.get('architecture')} kernel, one thread\n"
    )
    print("| What | tickcone | Peer | Ratio | Target | |\n|---|---|---|---|---|---|")
    for name in options.only or BENCHMARKS:
        for *cells, met in import_module(f"benchmarks.{name}").measure(bench):
            print("|", " | ".join([*cells, VERDICTS[met]]), "|", flush=True)


if __name__ == "__main__":
    main()
