from dataclasses import replace

import numpy as np
import pytest

from tests.generated import random_walk
from tickcone.prices.fixing import fixed_early

BARS = random_walk(100)
OPENS = {
    "at its own close": BARS.close,
    "at the close before": np.roll(BARS.close, 1),
    "unknown": np.full(len(BARS), np.nan),
}


@pytest.mark.parametrize(
    ("symbol", "opens", "hours"),
    [
        ("EURUSD=X", "at its own close", 24),
        ("EURUSD=X", "unknown", 24),
        ("EURUSD=X", "at the close before", 0),
        ("KO", "at its own close", 0),
    ],
)
def test_the_bars_and_not_their_source_tell_when_a_currency_closes(symbol, opens, hours):
    assert fixed_early(symbol, replace(BARS, open=OPENS[opens])) == np.timedelta64(hours, "h")
