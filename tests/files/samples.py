"""Generated bars, and the files that hold them."""

import io

import numpy as np
import openpyxl

from tickcone.files.reader import read_price_file
from tickcone.prices.bars import Bars

HEADER = ["Date", "Open", "High", "Low", "Close", "Volume"]


def walk(count=40, seed=0, price=100.0, start="2021-03-01"):
    rng = np.random.default_rng(seed)
    close = price * np.exp(np.cumsum(rng.normal(0, 0.015, count)))
    opening = np.append(price, close[:-1]) * np.exp(rng.normal(0, 0.002, count))
    high = np.maximum(opening, close) * rng.uniform(1.002, 1.01, count)
    low = np.minimum(opening, close) * rng.uniform(0.99, 0.998, count)
    days = np.busday_offset(start, np.arange(count), roll="forward")
    volume = rng.integers(1_000_000, 2_000_000, count).astype(float)
    return Bars(days, *np.round([opening, high, low, close], 2), volume)


def cells(bars, day="%Y-%m-%d", price="{:.2f}".format, volume="{:.0f}".format):
    return [
        [date.strftime(day), *map(price, values[:4]), volume(values[4])]
        for date, values in zip(bars.date.tolist(), bars.values().T, strict=True)
    ]


def joined(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def read(content, **options):
    return read_price_file(content.encode() if isinstance(content, str) else content, **options)


def only(content, **options):
    [series] = read(content, **options).series
    return series


def dates(content, **options):
    return only(content, **options).bars.date.astype(str).tolist()


def closes(content, **options):
    return only(content, **options).bars.close.tolist()


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual.date, expected.date)
    np.testing.assert_array_equal(actual.values(), expected.values())
