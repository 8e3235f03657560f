from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.samples import assert_same, walk
from tests.vendor_data import DATA, needs_vendor_data, real_bars
from tickcone.prices.bars import Action, Bars
from tickcone.prices.screening import screen

BARS = walk(120)
NOTHING = Bars.empty()


def scaled(bars, rows, prices, volume=1):
    values = bars.values()
    values[:4, rows] *= prices
    values[4, rows] *= volume
    return Bars(bars.date, *values)


def bare(*closes):
    unknown = np.full(len(closes), np.nan)
    return Bars(
        BARS.date[: len(closes)], unknown, unknown, unknown, np.array(closes, float), unknown
    )


def split(row, ratio):
    return [Action(BARS.date[row].item(), "split", ratio)]


def held_rows(result):
    return np.searchsorted(BARS.date, np.array([day for day, _ in result.held], "M8[D]")).tolist()


def assert_untouched(bars, actions=(), stored=NOTHING):
    result = screen(bars, actions, stored)
    assert (result.held, result.notes) == ([], [])
    assert_same(result.bars, bars)


@given(
    st.integers(0, 999),
    st.integers(1, 110),
    st.integers(1, 5),
    st.sampled_from([0.1, 0.25, 2, 4, 1000]),
)
def test_a_spike_of_a_few_bars_is_held_back(seed, start, length, factor):
    result = screen(scaled(walk(120, seed), slice(start, start + length), factor), [], NOTHING)

    assert held_rows(result) == list(range(start, start + length))
    assert len(result.bars) == 120 - length


@pytest.mark.parametrize("middle", [140, 0])
def test_three_closes_are_enough_to_show_a_bad_print(middle):
    result = screen(bare(35, middle, 35), [], NOTHING)

    assert held_rows(result) == [1]
    assert "screen=false" in result.held[0][1]


def test_a_close_outside_its_own_range_is_held_back_whatever_the_volume():
    bars = scaled(BARS, [50, 51], 1, volume=20)
    bars = replace(bars, close=scaled(bars, 50, 10).close)

    assert held_rows(screen(bars, [], NOTHING)) == [50]


@pytest.mark.parametrize(
    "bars",
    [
        scaled(BARS, slice(60, None), 4),
        scaled(BARS, slice(60, None), 0.01, volume=50),
        scaled(scaled(BARS, 60, 3), [60, 61], 1, volume=30),
        replace(bare(0.01, 0.01, 0.02, 0.01, 0.02), volume=BARS.volume[:5]),
        scaled(BARS, -1, 0.4, volume=10),
        bare(20, 18.3, -37.6, 10, 13.8),
        bare(0.05, 0.01, 0.04, 0, 0.005, 0.03),
        bare(5),
        NOTHING,
    ],
    ids=[
        "stays",
        "collapse",
        "squeeze",
        "one tick",
        "crash today",
        "oil",
        "bill yield",
        "one bar",
        "none",
    ],
)
def test_real_moves_are_left_alone(bars):
    assert_untouched(bars)


def test_a_jump_on_the_last_bar_waits_for_a_later_bar():
    jumped = scaled(BARS, slice(100, None), 4)

    assert held_rows(screen(jumped[100:101], [], BARS[:100])) == [100]
    assert_untouched(jumped[95:102], stored=BARS[:100])
    assert held_rows(screen(scaled(BARS, 100, 4)[100:102], [], BARS[:100])) == [100]


def test_stored_bars_are_trusted():
    spiked = scaled(BARS, 99, 4)

    assert_untouched(spiked[95:101], stored=spiked[:100])


def test_a_feed_that_was_rescaled_since_is_left_for_the_caller_to_judge():
    stored = scaled(BARS, slice(None), 10)[:100]

    assert_untouched(BARS[95:102], split(101, 10), stored)
    assert_untouched(BARS[100:101], split(100, 10), stored)
    assert_untouched(BARS[95:102], [], scaled(BARS, slice(None), 100)[:100])


def test_a_last_close_in_pounds_is_put_in_pence():
    result = screen(bare(243, 244, 2.45), [], NOTHING)

    assert result.bars.close == pytest.approx([243, 244, 245])
    assert "100 times" in result.notes[0]


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("rows", [[0], [50], [119], [*range(30, 60), 70, 71], [*range(90)]])
def test_unit_flips_are_put_on_one_unit(rows, factor):
    result = screen(scaled(BARS, rows, factor), [], NOTHING)

    np.testing.assert_allclose(result.bars.values(), BARS.values())


@pytest.mark.parametrize(
    ("new", "old"), [(slice(10, None), slice(10)), (slice(110), slice(110, None))]
)
def test_the_stored_unit_wins(new, old):
    result = screen(scaled(BARS, new, 0.01)[new], [], BARS[old])

    np.testing.assert_allclose(result.bars.values(), BARS[new].values())


def test_a_flip_inside_a_bar_mends_its_open_too():
    bars = scaled(BARS, 50, 0.01)

    result = screen(replace(bars, open=BARS.open, high=BARS.high), [], NOTHING)

    np.testing.assert_allclose(result.bars.values(), BARS.values())


@pytest.mark.parametrize("ratio", [2, 5, 100, 0.1])
@pytest.mark.parametrize("raw", [slice(100), slice(99), slice(102), slice(95, 100), slice(10, 100)])
def test_a_declared_split_leaves_no_step(raw, ratio):
    result = screen(scaled(BARS, raw, ratio, 1 / ratio), split(100, ratio), NOTHING)

    np.testing.assert_allclose(result.bars.values(), BARS.values())
    assert "split of 2021-07-19" in result.notes[0]


def test_a_split_reported_twice_is_applied_once():
    result = screen(scaled(BARS, slice(100), 20), split(100, 20) + split(99, 20), NOTHING)

    np.testing.assert_allclose(result.bars.close, BARS.close)


def test_adjusted_prices_and_a_real_crash_near_a_split_are_left_alone():
    assert_untouched(BARS, split(100, 2))
    assert_untouched(scaled(BARS, slice(95, None), 0.5, volume=20), split(100, 2))


@needs_vendor_data
def test_nothing_in_the_real_panel_is_touched_even_on_the_night_of_a_great_move():
    paths = list((DATA / "prices").glob("*.csv"))

    assert len(paths) == 30
    for path in paths:
        bars = real_bars(path.stem)
        assert_untouched(bars)
        for row in np.flatnonzero(np.abs(np.diff(np.log(bars.close))) > 0.3) + 1:
            assert_untouched(bars[row : row + 1], stored=bars[:row])
