import pytest

from tests.files.samples import assert_same, cells, closes, joined, only, read, walk
from tickcone.errors import BadInput
from tickcone.files.ticker_list import read_ticker_list

RUSSIAN = "Дата;Цена;Откр.\n2024-01-02;5,5;6,5\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(("cell", "currency"), [("€5", "EUR"), ("5\xa0€", "EUR"), ("£5", "GBP")])
def test_one_sign_in_a_short_file_is_enough(encoding, cell, currency):
    assert only(f"Date,Close\n2024-01-02,{cell}".encode(encoding)).currency == currency


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_sign_may_come_at_the_end_of_a_long_file(encoding):
    text = "Date,Close\n" + "2024-01-02,5\n" * 30_000 + "2024-01-03,€6\n"

    assert only(text.encode(encoding)).currency == "EUR"


@pytest.mark.parametrize("padding", ["\x1a", "\0" * 500])
def test_padding_at_the_end_is_ignored(padding):
    assert closes("Date,Close\n2024-01-02,5\n" + padding) == [5]


def test_garbled_headings_need_the_option():
    with pytest.raises(BadInput, match="encoding="):
        read(RUSSIAN.encode("cp1251"))
    assert closes(RUSSIAN.encode("cp1251"), encoding="Windows-1251") == [5.5]


def test_an_encoding_that_does_not_fit_is_refused():
    with pytest.raises(BadInput, match=r"text in utf-8.*encoding="):
        read(RUSSIAN.encode("cp1251"), encoding="utf-8")


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13", "punycode", "undefined", "\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(BadInput, match=r"encoding .* is unknown"):
        read(RUSSIAN, encoding=name)


def test_a_ticker_lists_refusal_names_no_option():
    with pytest.raises(BadInput, match="neither text") as refusal:
        read_ticker_list(b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x81\x8d\xff")

    assert "encoding=" not in str(refusal.value)


HEADINGS = {
    "cp1251": "Дата Открытие Максимум Минимум Закрытие Объем Тикер",
    "cp1254": "Tarih Açılış Yüksek Düşük Kapanış Hacim Ticker",
    "cp932": "日付 始値 高値 安値 終値 出来高 銘柄コード",
    "cp949": "날짜 시가 고가 저가 종가 거래량 종목코드",
}


@pytest.mark.parametrize("encoding", HEADINGS)
@pytest.mark.parametrize("order", ["012345", "041235", "0423", "04", "045", "014", "054", "604"])
def test_other_code_pages_are_read_or_refused_naming_the_option(encoding, order):
    rows = [[*row, "KO"] for row in cells(walk())]
    rows += [[*row, "F"] for row in cells(walk(seed=1))] if "6" in order else []
    text = joined([row[int(at)] for at in order] for row in [HEADINGS[encoding].split(), *rows])
    expected = read(text).series

    try:
        found = read(text.encode(encoding)).series
    except BadInput as refusal:
        found = (
            "encoding=" in str(refusal) and read(text.encode(encoding), encoding=encoding).series
        )

    for one, other in zip(found, expected, strict=True):
        assert_same(one.bars, other.bars)
