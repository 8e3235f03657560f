import pandas as pd
import pytest

import tickcone
from tests.generated import random_walk
from tickcone.errors import BadInput
from tickcone.stats.weights import fractions_of


def fractions(text, units=("USD", "USD")):
    given = dict(zip("AB", text.split(","), strict=True))
    return list(fractions_of(given, dict(zip("AB", units, strict=True))).values())


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("0.3,0.2", [0.3, 0.2]),
        ("1.3,-0.3", [1.3, -0.3]),
        ("0.9,0.6", [0.9, 0.6]),
        ("1,-1", [1, -1]),
        ("30%,20 %", [0.3, 0.2]),
        ("30,20", [0.6, 0.4]),
        ("1,3", [0.25, 0.75]),
        ("13000,-3000", [1.3, -0.3]),
        ("$1.5,$0.5", [0.75, 0.25]),
        ("$1300,-$300", [1.3, -0.3]),
    ],
)
def test_fractions_count_as_given_and_amounts_as_shares_of_their_net_sum(text, used):
    assert fractions(text) == pytest.approx(used)


@pytest.mark.parametrize("units", [("USD", "JPY"), ("GBP", "GBp")])
def test_amounts_are_added_only_in_one_currency(units):
    with pytest.raises(BadInput, match="quoted in"):
        fractions("6000,4000", units)
    for text in ("6000USD,4000usd", "60%,40%", "0.6,0.4"):
        assert fractions(text, units) == [0.6, 0.4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("$60,€40", "mixes"),
        ("60%,40", "mixes"),
        ("500,-500", "net to 0"),
        ("-60,-40", "net to -100"),
    ],
)
def test_weights_that_are_no_shares_of_a_value_are_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        fractions(text)


def test_the_library_takes_weights_too():
    walks = {name: random_walk(100, seed) for seed, name in enumerate(["ONE", "TWO"])}
    closes = pd.DataFrame({name: bars.close for name, bars in walks.items()}, walks["ONE"].date)
    half, whole = (tickcone.pca(closes, weights={"one": n, "TWO": n}) for n in (0.25, 500))
    assert (half.weight[0], whole.weight[0]) == (0.25, 0.5)
    assert whole.portfolio_volatility[0] == pytest.approx(2 * half.portfolio_volatility[0])
