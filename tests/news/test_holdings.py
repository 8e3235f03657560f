from datetime import date

from tests.portfolio.market import noise, share, ticker, valued
from tickcone.news.holdings import portfolio_news

ONE = share("ONE", 1, end="2024-06-24")
COIN = ticker("COIN", noise(2), calendar="24/7", end="2024-06-24")
FRIDAY, SUNDAY = date(2024, 6, 21), date(2024, 6, 23)


def told(**since):
    return portfolio_news("p", valued([ONE, COIN], {"ONE": 1, "COIN": 1}), since, None, 10).text


def test_a_weekend_that_was_told_is_not_counted_again():
    share_gain, coin_gain = (one.bars.close[-1] - one.bars.close[-2] for one in (ONE, COIN))
    both = told(ONE=FRIDAY, COIN=SUNDAY)
    assert f" {abs(share_gain + coin_gain):.2f} USD" in both
    assert "since the last briefing" in both
    assert f" {abs(coin_gain):.2f} USD" in told(COIN=SUNDAY)
    assert "since 2024-06-23" in told(COIN=SUNDAY)
