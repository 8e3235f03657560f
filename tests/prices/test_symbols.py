import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickcone.prices.exchanges import NEW_YORK, unit_from_symbol
from tickcone.prices.symbols import parse_symbol, symbol_or_none

SPELLINGS = {
    "BRK-B": "BRK.B brk.b BRK/B BRK_B NYSE:BRK.B BRK.B.US $BRK.B",
    "600519.SS": "600519.SH sh.600519 SH600519 600519.XSHG 600519.SHH SSE:600519",
    "000001.SZ": "sz.000001 000001.XSHE",
    "0700.HK": "700.HK 00700.HK HK.00700 HKEX:700",
    "BT-A.L": "BT.A.L LSE:BT.A BT-A.LON",
    "RR.L": "RR..L RR.UK RR.LSE",
    "REI-UN.TO": "REI.UN.TO",
    "BAC-PL": "BAC.PRL BAC.PR.L",
    "RELIANCE.BO": "RELIANCE.BSE",
}
STANDARD = "DX-Y.NYB GCZ24.CMX NIFTY_FIN_SERVICE.NS HSTECH.HK 89988.HK A.L X.V B.F 6488.TWO SIM-A"


@pytest.mark.parametrize("symbol", [*SPELLINGS, *STANDARD.split()])
def test_every_spelling_is_one_symbol(symbol):
    assert set(map(parse_symbol, [symbol, *SPELLINGS.get(symbol, "").split()])) == {symbol}


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*"..._/:-ABL7", "US", "HK", "SH", "PR", "LSE", "600519"]), max_size=6)
)
def test_a_standard_symbol_stays_as_it_is(pieces):
    symbol = symbol_or_none("".join(pieces))

    assert symbol is None or parse_symbol(symbol) == symbol


def test_an_index_or_a_yield_has_no_currency():
    assert [unit_from_symbol(symbol, NEW_YORK) for symbol in ("^IRX", "KO")] == [None, "USD"]
