"""A clean file, saved again in other ways, gives the same bars."""

import csv
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.samples import HEADER, assert_same, cells, closes, only, walk

DATES = [
    *["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"],
    *["%d-%m-%Y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%d%b%Y"],
    *["%A, %B %d, %Y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00+09:00", "%m/%d/%Y 4:00 PM"],
    *["%Y年%m月%d日", "%Y-%m-%dT00:00:00.000Z", "%d/%m/%Y 16.00.00", "%y%m%d"],
]
MARKS = [("", "."), (",", "."), ("", ","), (".", ","), ("'", "."), ("\u202f", ",")]
TITLES = [[], [["Price history"]], [["ACME, Inc."], [], ["Exported", "2024-05-17", "3"], []]]


@settings(max_examples=400)
@given(
    seed=st.integers(0, 999),
    price=st.sampled_from([3.0, 990.0, 45_000.0]),
    day=st.sampled_from(DATES),
    marks=st.sampled_from(MARKS),
    sign=st.sampled_from(["{}", "${}", "{} €"]),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    title=st.sampled_from(TITLES),
    order=st.permutations(range(6)),
    newest_first=st.booleans(),
    gaps=st.lists(st.integers(0, 30), max_size=3),
)
def test_any_way_of_saving_gives_identical_bars(
    seed, price, day, marks, sign, separator, quoting, ending, encoding, case, title, order,
    newest_first, gaps,
):  # fmt: skip
    bars = walk(30, seed, price, np.datetime64("2019-01-01") + seed)
    local = str.maketrans({",": marks[0], ".": marks[1]})
    rows = cells(
        bars,
        day,
        price=lambda value: sign.format(f"{value:,.2f}".translate(local)),
        volume=lambda value: f"{value:,.0f}".translate(local),
    )
    rows = [HEADER, *(rows[::-1] if newest_first else rows)]
    rows = [[case(row[place]) for place in order] for row in rows]
    for gap in gaps:
        rows.insert(gap, [""] * (gap % 2 * 6))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(title + rows)

    assert_same(only(text.getvalue().encode(encoding)).bars, bars)


@given(
    st.lists(st.floats(1e-12, 1e12), min_size=1, max_size=28),
    st.sampled_from(["{!r}", "{:.4f}", "{:.9f}", "{:.15g}", "{:.3E}", "-{:.6f}"]),
)
def test_closes_equal_pythons_reading_of_the_text(values, spelling):
    texts = [spelling.format(value) for value in values]
    rows = "".join(f"2024-01-{day:02},{text}\n" for day, text in enumerate(texts, 1))

    assert closes("Date,Close\n" + rows) == [float(text) for text in texts]
