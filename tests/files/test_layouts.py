import numpy as np
import pandas as pd
import pytest

from tests.files.samples import HEADER, assert_same, cells, closes, joined, only, read, walk
from tickcone.errors import BadInput

BARS = walk()
OTHER = walk(seed=1, price=20)


def frame(bars):
    return pd.DataFrame(bars.values().T, pd.Index(bars.date, name="Date"), HEADER[1:])


def by_symbol(text):
    return {series.symbol: series.bars for series in read(text).series}


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Datum;Eröffnung;Hoch;Tief;Schlusskurs;Stücke", "cp1252"),
        ("Fecha;Apertura;Máximo;Mínimo;Último;Vol.", "cp1252"),
        ("Data;Abertura;Máxima;Mínima;Último;Vol.", "cp1252"),
        ("Date;Ouv.; Plus Haut;Plus Bas;Clôture (€);Volume", "cp1252"),
        ("Datum;Öppningskurs;Högsta;Lägsta;Stängningskurs;Volym", "cp1252"),
        ("Date;Opening price;High price;Low price;Closing price (£);Total volume", "cp1252"),
        ("Tarih;Açılış;Yüksek;Düşük;Şimdi;Hac.", "utf-8"),
        ("Дата;Откр.;Макс.;Мин.;Цена;Объём", "utf-8"),
        ("日期;开盘价;最高价;最低价;收盘价;成交量(股)", "gbk"),
        ("日付;始値;高値;安値;終値;出来高", "utf-16"),
        ("날짜;시가;고가;저가;종가;거래량", "utf-8"),
        ("date;1. open;2. high;3. low;4. close;5. volume", "ascii"),
        ("<DTYYYYMMDD>;<OPEN>;<HIGH>;<LOW>;<CLOSE>;<VOL>", "ascii"),
        ("Date;24h Open (USD);24h High (USD);24h Low (USD);Closing Price (USD);Volume", "ascii"),
        ("Date;Open;High;Low;Close Close price adjusted for splits.;Volume", "ascii"),
        ('"Date \n";"OPEN \n";"HIGH \n";"LOW \n";"close \n";"VOLUME \n"', "ascii"),
        ("Dates;PX_OPEN;PX_HIGH;PX_LOW;PX_LAST;PX_VOLUME", "ascii"),
        ("Published;OpenPrice;HighPrice;LowPrice;ClosePrice;Volume", "ascii"),
        ("t;o;h;l;c;v", "ascii"),
    ],
)
def test_headings_are_known_in_many_spellings(header, encoding):
    series = only((header + "\n" + joined(cells(BARS), ";")).encode(encoding))

    assert_same(series.bars, BARS)
    assert series.notes == []


@pytest.mark.parametrize(
    "header",
    ["", "Nap,Nyito,Max,Min,Zaro,Forgalom\n", "Nap,Nyito,Legtobb,Legkisebb,Zaro,Forgalom\n"],
)
@pytest.mark.parametrize("order", [(1, 2, 3, 4), (4, 2, 3, 1), (4, 1, 2, 3), (1, 4, 2, 3)])
def test_unknown_columns_are_told_apart_by_their_values(header, order):
    rows = [[row[0], *(row[place] for place in order), row[5]] for row in cells(BARS)]

    names = header.rstrip().split(",")
    top = [[names[0], *(names[place] for place in order), names[5]]] if header else []

    series = only(joined(top + rows[::-1]))

    assert_same(series.bars, BARS)
    assert f"close in column {order.index(4) + 2}" in series.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-02,12.5",
        "2024-01-02 12.5",
        "Date Close\n2024-01-02 12.5",
        "Date           Adj Close\nJan 2, 2024    12.5",
        "2024-01-02,12.5,90000",
        "2024-01-02,12,13,11,12.5,12.1,90000",
        "ACME,20240102,000000,12,13,11,12.5,90000",
        "Date,S&P 500\n2024-01-02,12.5",
        "sep=;\nDate;Prev Close;Last;Close;Adj Close\n2024-01-02;1;2;12,5;3",
        '"Date","Close"\n"1","2024-01-02",12.5',
        '"Open" "Close"\n"2024-01-02" 12 12.5',
        "Date;Close\n2024-01-02;12.5;999",
        "Date,Stock Price,Volume (millions)\n2024-01-02,12.5,1.5",
        "index,date,close\n0,2024-01-02,12.5",
        "| Date | Close |\n|---|---|\n| 2024-01-02 | 12.5 |",
    ],
)
def test_a_single_row_is_enough(text):
    assert closes(text) == [12.5]


@pytest.mark.parametrize("form", ["long", "ticker on top", "field on top", "tuples", "joined"])
def test_many_tickers_in_each_form_that_pandas_writes(form):
    frames = {"AAA": frame(BARS), "7203.T": frame(OTHER)[5:]}
    wide = pd.concat(frames, axis=1, names=["Ticker", "Price"], sort=True)
    table = {
        "long": pd.concat(frames, names=["Ticker"]).sort_index(level="Date"),
        "ticker on top": wide,
        "field on top": wide.swaplevel(axis=1).sort_index(axis=1),
        "tuples": wide.set_axis([str(pair[::-1]) for pair in wide], axis=1),
        "joined": wide.set_axis([".".join(pair) for pair in wide], axis=1),
    }[form]

    found = by_symbol(table.to_csv())

    assert found.keys() == frames.keys()
    assert_same(found["AAA"], BARS)
    assert_same(found["7203.T"], OTHER[5:])


@pytest.mark.parametrize("header", ["Date,AAPL,C,LOW", "date,aapl,c,low", ",AAPL.US,NYSE:C,LOW"])
def test_tickers_that_look_like_headings_stay_tickers(header):
    found = by_symbol(header + "\n2024-01-02,1.5,2.5,\n2024-01-03,1.6,2.6,3.6\n")

    assert {symbol: bars.close.tolist() for symbol, bars in found.items()} == {
        "AAPL": [1.5, 1.6],
        "C": [2.5, 2.6],
        "LOW": [3.6],
    }


def test_a_named_symbol_is_picked_from_many_or_given_to_the_only_one():
    many = "Date,Symbol,Close\n2024-01-02,BRK.B,1\n2024-01-02,KO,2\n2024-01-03,KO,x\n"

    picked = read(many, symbol="BRK-B")

    assert (picked.series[0].bars.close.tolist(), picked.skipped) == ([1], [])
    assert only("Date,Symbol,Close\n2024-01-02,BTCUSDT,1", symbol="BTC-USD").symbol == "BTC-USD"
    with pytest.raises(BadInput, match="holds BRK-B, KO"):
        read(many, symbol="MSFT")


def test_the_one_spellable_ticker_of_several_is_not_stored_under_another_name():
    with pytest.raises(BadInput, match="holds KO"):
        read("Date,Symbol,Close\n2024-01-02,Apple Inc,1\n2024-01-02,KO,2\n", symbol="AAPL")


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Date,Close\n2024-01-02,$5", None),
        ("Date,Close\n2024-01-02,€5", "EUR"),
        ("Date,Close\n2024-01-02,4050p", "GBp"),
        ("Date,Close (CHF)\n2024-01-02,5", "CHF"),
        ("Date,Close,Currency\n2024-01-02,4050,GBX", "GBp"),
        ("Date,Close\n2024-01-02,€5\n2024-01-03,£5", None),
    ],
)
def test_currency_is_given_only_where_the_file_is_plain(text, currency):
    assert only(text).currency == currency


def spaced(step, count):
    days = np.datetime64("2021-01-04") + np.arange(count) * step
    return "Date,Close\n" + "".join(f"{day},5\n" for day in days)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Date,Open,Close\n", "no rows"),
        (spaced(7, 30), "weekly"),
        (spaced(30, 3), "monthly"),
        ("Date,Close\n2024-01,5\n2024-02,6\n", "monthly"),
        ("Date,Close\n" + "".join(f"2024-01-02 1{h}:30,{h}\n" for h in range(6)), "intraday"),
        ("Date,Close\n" + "".join(f"2024-01-02,{n}\n" for n in range(6)), "several tickers"),
        ("Date,Open,High,Volume\n2024-01-02,1,2,3\n", "closing price"),
        ("Date,High,Low,Value\n2024-01-02,6,5,900000\n", "far outside"),
        ("Date,Close,Close\n2024-01-02,1,2\n", "both headed"),
        ("Date,Close,ticker,Close\n,A,,B\n2024-01-02,1,A,\n2024-01-02,,B,2\n", "ticker column"),
        ("Date,Open,Close\n2024-01-02,1,2\nDate,Close,Open\n2024-01-03,2,1\n", "second header"),
        ("2024-01-02,5,700,60\n", "no header"),
        ("Date,Close\n2024-01-02,12,5\n2024-01-03,12,7\n", "more than 2 cells"),
        ("Date,Close\n2024-01-02,null\n", "no closing price"),
        ("<!DOCTYPE html><p>Too many requests", "web page"),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x81\x8d\xff", "compressed"),
    ],
)
def test_what_is_not_a_daily_price_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_corrections_to_a_few_scattered_days_are_not_taken_for_monthly_prices():
    assert len(closes("Date,Close\n2021-01-05,1\n2021-01-19,2\n2021-03-11,3\n2021-08-02,4\n")) == 4
