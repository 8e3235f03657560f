import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.samples import workbook
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.ticker_list import read_ticker_list


def read(text):
    return read_ticker_list(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "aapl, msft, ko,",
        "AAPL MSFT\nKO",
        "AAPL, Msft, ko",
        "AAPL,MSFT\nKO,aapl\nKO",
        "# mine\nAAPL  # phones\n// later\n$MSFT\n\nKO",
        "Symbol\nAAPL\nMSFT\nKO",
        "Tickers: AAPL, MSFT, KO",
        'Name,Ticker,Sector\n"Apple, Inc.",AAPL,IT\nMicrosoft,MSFT,IT\nCoca-Cola,KO,FOOD',
        "AAPL,Apple Inc.\nMSFT,Microsoft\nKO,COKE",
        "Apple\tAAPL\nMicrosoft\tMSFT\nCoca-Cola\tKO",
        "AAPL;10;150,5\nMSFT;3;400\nKO;1;60",
        "AAPL Apple Inc.\nMSFT - MICROSOFT\nKO COCA COLA COMPANY",
        "AAPL Apple, Inc.\nMSFT Microsoft Corp\nKO 3M rival",
        "AAPL 10\nMSFT 20\nKO 5",
        "###Big tech,NASDAQ:AAPL,NASDAQ:MSFT,###DRINKS,NYSE:KO",
        "1. AAPL\n2. MSFT\n- KO",
        '["AAPL", "MSFT", "KO"]',
        "AAPL US Equity\nMSFT.O\nko.us",
    ],
)
def test_each_kind_of_list_gives_its_symbols_and_nothing_else(text):
    found = read(text)

    assert (found.symbols, found.skipped) == (["AAPL", "MSFT", "KO"], [])


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        *[
            ("LSE:VOD", "VOD.L"),
            ("LSE:BT.A", "BT-A.L"),
            ("LSE:RR.", "RR.L"),
            ("HKEX:700", "0700.HK"),
        ],
        *[("TSE:7203", "7203.T"), ("TSE:RY", "RY.TO"), ("OMXSTO:VOLV_B", "VOLV-B.ST")],
        *[("BRK.B", "BRK-B"), ("NYSE:BRK.B", "BRK-B"), ("BRK/B", "BRK-B"), ("SP:SPX", "^GSPC")],
        *[("FX:EURUSD", "EURUSD=X"), ("COINBASE:BTCUSD", "BTC-USD"), ("VOD:LSE", "VOD.L")],
        *[(same, same) for same in ("VOD.L", "7203.T", "M&M.NS", "^GSPC", "GC=F", "SYM", "NA")],
    ],
)
def test_symbols_are_spelled_as_yahoo_does(written, symbol):
    assert read(written).symbols == [symbol]


@pytest.mark.parametrize("exchange", ["LSE", "XLON", "London"])
def test_an_exchange_column_places_bare_codes(exchange):
    found = read(f"Symbol,Exchange\nVOD,{exchange}\nKO,NYSE\nMC,EURONEXT\nSAP.DE,XETRA\nF,NYQ")

    assert found.symbols == ["VOD.L", "KO", "SAP.DE", "F"]
    assert [skip.line for skip in found.skipped] == [4]


def test_what_cannot_be_used_is_skipped_with_its_line_and_reason():
    found = read("My favourite stocks\nAAPL\nEURONEXT:MC\n../x\n7203\nKO")

    assert found.symbols == ["AAPL", "KO"]
    assert [skip.line for skip in found.skipped] == [1, 3, 4, 5]
    assert "'EURONEXT'" in found.skipped[1].reason


@pytest.mark.parametrize(
    ("typed", "symbols", "explained"),
    [
        ("IBM Jpm XOM WMT PFE", "IBM JPM XOM WMT PFE", []),
        ("PLTR TSLA, GE", "PLTR TSLA GE", []),
        ("PLTR TSLA, GE\nibm xom, F", "PLTR TSLA GE IBM XOM F", []),
        ("IBM Jpm XOM\nWMT Pfe KO", "IBM JPM XOM WMT PFE KO", []),
        ("IBM, Tesla", "IBM TESLA", []),
        ("Tesla IBM", "TESLA IBM", []),
        ("IBM Berkshire Hathaway KO 7203", "IBM KO", ["'Berkshire Hathaway'", "'7203'"]),
        ("KO, Siemens AG, Nestlé", "KO", ["'Siemens AG'", "'Nestlé'"]),
        ("AAPL Apple Inc.", "AAPL", ["'Apple Inc.'"]),
        ("IBM, Tesla\nXOM, Nvidia", "IBM XOM", ["'Tesla', 'Nvidia'"]),
        ("KO\nWatchlist\nF", "F", ["'KO'"]),
    ],
)
def test_every_typed_word_is_a_symbol_or_is_explained(typed, symbols, explained):
    found = read(typed)

    assert found.symbols == symbols.split()
    assert len(found.unused()) == len(explained)
    assert all(text in one.reason for text, one in zip(explained, found.unused(), strict=True))


_WORDS = ["IBM", "Jpm", "xom", "Tesla", "BRK-B", "Nestlé", "Motors", "INC", "12", "NVIDIA"]


@given(
    st.lists(st.sampled_from(_WORDS), min_size=1, unique=True),
    st.lists(st.sampled_from([" ", ", ", "\n", ";", "\t", " - "]), min_size=10, max_size=10),
)
def test_no_word_is_dropped_in_silence(words, separators):
    try:
        found = read("".join(map("".join, zip(words, separators, strict=False))))
        told = " ".join([*found.symbols, *(one.reason for one in found.unused())])
    except BadInput as refusal:
        told = str(refusal)

    told = told.replace("BRK-B, ^GSPC", "")  # a message's own example
    assert [word for word in words if word.upper() not in told.upper()] == []


def test_a_workbook_can_be_a_list():
    assert read_ticker_list(workbook(List=[["Symbol", "Shares"], ["KO", 3]])).symbols == ["KO"]


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "Date,Close\n2024-01-02,5", "Date,Ticker,Close"]
)
def test_a_file_with_no_symbols_is_refused(text):
    with pytest.raises(BadInput):
        read(text)


@pytest.mark.parametrize("separator", ["\n", ",", " "])
def test_the_limit_counts_distinct_symbols(separator):
    names = [f"TICKER{number}.AX" for number in range(limits.SYMBOLS + 1)]

    assert len(read(separator.join([*names[1:], names[1]])).symbols) == limits.SYMBOLS
    with pytest.raises(TooLarge):
        read(separator.join(names))


@given(
    st.lists(st.from_regex(r"[A-Z]{1,4}(\.L|-B|=X)?", fullmatch=True), min_size=1),
    st.sampled_from(["\n", "\r\n", ",", ", ", " ", ";", "\t", ",\n"]),
    st.sampled_from([str.upper, str.lower]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_plain_list_gives_its_symbols_in_order(symbols, separator, case, encoding):
    data = case(separator.join(symbols)).encode(encoding)

    assert read_ticker_list(data).symbols == list(dict.fromkeys(symbols))
