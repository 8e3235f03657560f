"""Real exports from many vendors."""

import csv

import numpy as np
import pytest

from tests.files.samples import dates, only, read
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.errors import BadInput
from tickcone.files.ticker_list import read_ticker_list
from tickcone.prices.bars import Bars
from tickcone.prices.screening import screen

pytestmark = needs_vendor_data


def export(pattern, folder="exports"):
    [path] = (DATA / folder).glob(pattern)
    return path.read_bytes()


def screened(pattern, folder="exports"):
    series = only(export(pattern, folder))
    return screen(series.bars, series.actions, Bars.empty())


@pytest.mark.parametrize(("folder", "least"), [("exports", 21), ("more_exports", 10)])
def test_each_export_gives_the_expected_bars(folder, least):
    lines = export("expected.tsv", folder).decode().splitlines()
    expected = list(csv.DictReader(lines, delimiter="\t"))

    assert len(expected) >= least
    for row in expected:
        bars = screened(row["file"], folder).bars
        found = len(bars), *bars.date[[0, -1]].astype(str), *bars.close[[0, -1]]
        closes = float(row["first_close"]), float(row["last_close"])
        assert found == (int(row["bars"]), row["first_date"], row["last_date"], *closes), row[
            "file"
        ]


@pytest.mark.parametrize(
    ("pattern", "tickers", "bars"),
    [("*one_day*", 6, 6), ("*quandl*", 3, 2261), ("wide*", 7, 17605)],
)
def test_files_of_many_tickers_load_whole(pattern, tickers, bars):
    series = read(export(pattern)).series

    assert (len(series), sum(len(one.bars) for one in series)) == (tickers, bars)


@pytest.mark.parametrize(
    ("pattern", "count"), [("*commented*", 5), ("*sp500*", 503), ("*view_watch*", 175)]
)
def test_lists_load_whole(pattern, count):
    found = read_ticker_list(export(pattern))

    assert (len(found.symbols), found.skipped) == (count, [])


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("*monthly*", "monthly"), ("*header_only*", "no rows"), ("*botched*", "joined")],
)
def test_unusable_exports_are_refused_with_the_cause(pattern, cause):
    with pytest.raises(BadInput, match=cause):
        read(export(pattern))


@pytest.mark.parametrize(("pattern", "held"), [("*bad_split*", 0), ("*100x*", 0), ("*SAP.DE*", 5)])
def test_faulty_exports_leave_no_false_crash(pattern, held):
    result = screened(pattern)

    assert np.abs(np.diff(np.log(result.bars.close))).max() < 0.25
    assert len(result.held) == held


def test_yields_near_zero_are_left_alone():
    assert screened("*IRX*")[1:3] == ([], [])


def test_bars_stamped_in_the_users_zone_land_on_their_utc_days():
    days = dates(export("tradingview_iso*"))

    assert (days[0], days[-1], len(days)) == ("2015-08-28", "2022-04-22", 2430)
