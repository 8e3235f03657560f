"""Seeded mutation fuzzing of the price reader, the list reader and screening.

    python benchmarks/fuzz_readers.py [--seconds 600] [--seed 0] [FOLDER]

A case fails on an exception outside tickcone.errors, a warning, broken bars or too much CPU time.
Its number is its seed: `--seed N --seconds 0` runs it again.
"""

import argparse
import io
import itertools
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tickcone.errors import TickconeError
from tickcone.files.reader import read_price_file
from tickcone.files.ticker_list import read_ticker_list
from tickcone.prices.bars import Bars
from tickcone.prices.screening import screen
from tickcone.prices.symbols import parse_symbol

SAMPLE_BYTES = 6000
TOKENS = [
    *(bytes([byte]) for byte in b",;\t|\"' \n\r\0.-:/#%$()eE09\xff\xa0"),
    *b"null NaN inf 1e308 1e-320 1e29 0 -1 100 0.01 4:1 1:0 51.3M 1,234 1.234 Date Close".split(),
    *b"Ticker Split Dividends Name Currency AAPL LSE:VOD ### 0001-01-01 9999-12-31".split(),
    *b"1800-01-01 2199-12-31T23:59:59-14:00 01/02/03 T23:00:00Z 1700000000 45000".split(),
    *(text.encode() for text in ["Adj Close", "9" * 30, "٣²", "€", "\ufeff", "ß", "İ", "５"]),
]
OPTIONS: dict[str, list[str]] = {
    "symbol": ["AAA", "ZZZ"],
    "date_order": ["dmy", "mdy", "ymd"],
    "decimal": ["point", "comma"],
    "timezone": ["Australia/Sydney", "America/New_York", "Nowhere"],
}


@dataclass
class Report:
    cases: int = 0
    accepted: int = 0
    slowest: float = 0
    failures: list[tuple[int, str]] = field(default_factory=list)


def generated_samples() -> list[bytes]:
    close = 100 * np.exp(np.random.default_rng(0).normal(0, 0.02, 30).cumsum()).round(4)
    raw = close * np.where(np.arange(30) < 12, 4, 1)
    columns = {"Open": raw, "High": raw + 1, "Low": raw - 1, "Close": raw, "Volume": 100_000}
    days = pd.bdate_range("2024-01-02", periods=30, name="Date")
    plain = pd.DataFrame(columns, days)
    full = plain.assign(
        **{"Adj Close": close, "Dividends": 0.0, "Split": np.roll([4] + [1] * 29, 12)}
    )
    pair = {"AAA": plain, "BBB": plain / 2}
    texts = [
        plain.to_csv(),
        plain[:2].to_csv(date_format="%d/%m/%y"),
        plain.to_csv(header=False, date_format="%Y%m%d"),
        full.tz_localize("Australia/Sydney").to_csv(),
        "Title\n\n" + full.to_csv(sep=";", decimal=",", date_format="%d %b %Y", quoting=1),
        plain.set_axis(pd.Index(days.to_numpy("M8[s]").astype(int), name="time")).to_csv(sep="\t"),
        pd.concat(pair, names=["Ticker"]).to_csv(),
        pd.concat(pair, axis=1).to_csv(),
        pd.DataFrame({"AAA": close, "BBB": raw}, days).to_csv(),
        "# mine\nSymbol,Name,Exchange\nBRK.B,Berkshire,NYSE\nVOD,Vodafone,LSE\n",
        "###Tech,NASDAQ:AAPL,LSE:VOD,FX:EURUSD\nKO PEP\n",
    ]
    full.to_excel(book := io.BytesIO())
    return [*(text.encode() for text in texts), texts[0].encode("utf-16"), book.getvalue()]


def mutate(data: bytes, rng: random.Random) -> bytes:
    if data.startswith(b"PK") and rng.random() < 0.8:
        return mutate_part(data, rng)
    for _ in range(rng.choice([1, 1, 2, 3, 8, 30])):
        pieces = re.split(rng.choice([rb"([,;\t\n<>\"])", rb"(\n)", rb"(\W)"]), data)
        at, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        match rng.randrange(8):
            case 0 | 1:
                pieces[at - at % 2] = rng.choice(TOKENS)
            case 2:
                pieces[at] += rng.choice(TOKENS) * rng.choice([1, 1, 2, 3000])
            case 3:
                del pieces[at : rng.choice([at + 1, at + 2, other, None])]
            case 4:
                pieces[at], pieces[other] = pieces[other], pieces[at]
            case 5:
                pieces[at:at] = pieces[other : other + 2] * rng.choice([1, 50])
            case 6:
                old, new = pieces[at], rng.choice(TOKENS)
                pieces = [new if piece == old else piece for piece in pieces]
            case 7:
                pieces[at] = rng.randbytes(rng.randrange(4))
        data = b"".join(pieces)[:200_000]
    return data


def mutate_part(data: bytes, rng: random.Random) -> bytes:
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(changed, "w") as target:
        names = source.namelist()
        chosen = rng.choice(names + [name for name in names if "sheet" in name] * 5)
        for name in names:
            content = source.read(name)
            target.writestr(name, mutate(content, rng) if name == chosen else content)
    return changed.getvalue()


def check_bars(bars: Bars) -> None:
    volume = bars.volume[~np.isnan(bars.volume)]
    assert (bars.date[1:] > bars.date[:-1]).all(), "dates out of order"
    assert np.isfinite(bars.close).all(), "a close is not finite"
    assert not np.isinf(bars.values()).any(), "an infinite value"
    assert ((volume >= 0) & (volume <= 2**53) & (volume % 1 == 0)).all(), "a bad volume"


def check_case(data: bytes, rng: random.Random) -> bool:
    """Whether the price reader accepted the file."""
    with suppress(TickconeError):
        symbols = read_ticker_list(data).symbols
        assert symbols == list(dict.fromkeys(symbols)), "a repeated symbol"
    options: dict[str, Any] = {n: rng.choice(v) for n, v in OPTIONS.items() if rng.random() < 0.1}
    try:
        file = read_price_file(data, **options)
    except TickconeError:
        return False
    for series in file.series:
        bars = series.bars
        check_bars(bars)
        assert len(bars) == len(series.lines) > 0, "lines don't match bars"
        assert series.symbol is None or parse_symbol(series.symbol) == series.symbol
        assert all(0 < action.value < np.inf for action in series.actions), "a bad action"
        stored = bars[: rng.choice([0, rng.randrange(len(bars))])]
        incoming = bars[rng.randint(0, len(stored)) :]
        result = screen(incoming, series.actions, stored)
        check_bars(result.bars)
        assert len(result.bars) + len(result.held) == len(incoming), "screening lost a bar"
    return True


def fuzz(seeds: Iterable[int], extra: Sequence[bytes] = (), slow: float = np.inf) -> Report:
    samples, report = [*generated_samples(), *extra], Report()
    for seed in seeds:
        rng = random.Random(seed)
        data = mutate(rng.choice(samples), rng)
        started = time.process_time()
        try:
            with warnings.catch_warnings(action="error"):
                report.accepted += check_case(data, rng)
        except Exception:
            report.failures.append((seed, traceback.format_exc(limit=-2)))
        seconds = time.process_time() - started
        if seconds > slow:
            report.failures.append((seed, f"{len(data)} bytes took {seconds:.1f} s"))
        report.cases, report.slowest = report.cases + 1, max(report.slowest, seconds)
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="more files to mutate")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    files = [path.read_bytes() for path in sorted(args.folder.iterdir())] if args.folder else []
    extra = [data if data.startswith(b"PK") else data[:SAMPLE_BYTES] for data in files]
    end = time.monotonic() + args.seconds
    later = itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(args.seed + 1))
    report = fuzz(itertools.chain([args.seed], later), extra, slow=2)
    for seed, failure in report.failures:
        print(f"Case {seed}: {failure}")
    print(
        f"{report.cases:,} cases, {report.accepted:,} read as prices, "
        f"{len(report.failures)} failures; the slowest took {report.slowest:.2f} s"
    )
    return bool(report.failures)


if __name__ == "__main__":
    sys.exit(main())
