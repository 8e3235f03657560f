"""python -m benchmarks.survey [TICKERS BARS] [--database sqlite] [--only calls tools]"""

import argparse
import os
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.update(OPENBLAS_NUM_THREADS="1", TICKCONE_OFFLINE="true")  # before NumPy loads

from benchmarks.bench import DATABASES
from benchmarks.night import after_a_night
from benchmarks.survey import library, service

PARTS = ["calls", "tools", "commands", "library"]


def show(tasks):
    """Each task is a name, a function, and whether it may be done twice."""
    for what, task, repeats in tasks:
        seconds = []
        for _ in range(1 + repeats):
            began = time.perf_counter()
            task()
            seconds.append(time.perf_counter() - began)
        print(f"{what[:70]:<70}", *(f"{1000 * one:>8,.0f}" for one in seconds), flush=True)


def survey(tickers, bars, kinds, parts, folder):
    for kind in kinds if {*parts} - {"library"} else []:
        print(f"\n{kind}, {tickers} tickers of {bars} bars: ms the first time, and again")
        with after_a_night(kind, tickers, bars, folder) as (client, env, *_):
            for part in (one for one in parts if one != "library"):
                scene = service.Scene(client, env, folder, bars)
                with closing(getattr(service, part)(scene)) as tasks:
                    show(tasks)
    if "library" in parts:
        print(f"\nThe library, {tickers} tickers of {bars} bars: ms")
        show(library.functions(tickers, bars, folder))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("size", nargs="*", type=int, help="by default 2 600, and then 500 9000")
parser.add_argument("--database", choices=DATABASES, help="by default, each")
parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
parser.add_argument("--keep", type=Path, help="a folder for filled SQLite databases, to reuse")
options = parser.parse_args()
with TemporaryDirectory() as scratch:
    for size in [options.size] if options.size else [(2, 600), (500, 9000)]:
        kinds = [options.database] if options.database else DATABASES
        survey(*size, kinds, options.only, options.keep or Path(scratch))
