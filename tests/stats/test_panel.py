import numpy as np

from tickcone.stats.panel import Lineup

EVERY_DAY = np.arange("2024-01-01", "2024-03-28", dtype="datetime64[D]")
WEEKDAYS = EVERY_DAY[np.is_busday(EVERY_DAY)]


def return_panel(histories, weekly):
    period = EVERY_DAY[[0, -1]].tolist()
    lineup = Lineup(*period, count=len(histories), longest=len(EVERY_DAY), weekly=weekly)
    for name, (dates, close) in histories.items():
        lineup.add(name, dates, close)
    return lineup.panel()


def history(dates):
    """Every history has the same price on the same date."""
    return dates, 3 + np.sin(dates.astype(float))


def test_a_coins_weekend_goes_into_its_monday():
    histories = {
        "share": history(WEEKDAYS),
        "coin": history(EVERY_DAY),
        "other": history(EVERY_DAY),
    }
    panel = return_panel(histories, weekly=False)
    np.testing.assert_equal(panel.dates, WEEKDAYS[1:])
    np.testing.assert_equal(panel.returns.T, [np.diff(np.log(history(WEEKDAYS)[1]))] * 3)


def test_weeks_end_on_friday_and_an_unfinished_one_is_dropped():
    holiday = WEEKDAYS[np.datetime64("2024-01-12") != WEEKDAYS]
    panel = return_panel({"share": history(holiday), "coin": history(EVERY_DAY)}, weekly=True)
    assert (str(panel.dates[0]), str(panel.dates[-1])) == ("2024-01-12", "2024-03-22")
    thursday_over_friday = np.diff(np.log(history(EVERY_DAY[[4, 10]])[1]))
    assert panel.returns[0, 0] == thursday_over_friday
    np.testing.assert_equal(panel.returns[2:, 0], panel.returns[2:, 1])


def test_an_unusable_history_is_left_out_and_costs_the_others_nothing():
    dates, close = history(WEEKDAYS)
    histories = {"a": (dates, close), "b": (dates, close), "holed": history(dates[::2])}
    histories |= {"oil": (dates, close - 3), "pegged": (dates, 0 * close + 1)}
    panel = return_panel(histories, weekly=False)
    assert (panel.names, len(panel.dates)) == (["a", "b"], len(dates) - 1)
    assert "lacks" in panel.left_out["holed"]
    assert "below zero" in panel.left_out["oil"]
    assert "constant" in panel.left_out["pegged"]
