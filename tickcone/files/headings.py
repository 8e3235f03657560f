"""What a column's heading says that it holds, in many languages."""

import re
from functools import lru_cache
from typing import NamedTuple

from tickcone.files.words import fold
from tickcone.prices.currencies import CODES

# Where a file has several headings for one role, the earliest listed here wins.
_HEADINGS = {
    "date": """date tradedate tradingdate exchangedate pricedate dates day tradingday datetime
        datum handelstag fecha data dato dag datedecotation seance tarih tanggal paivamaara ngay
        дата 日期 交易日期 日付 年月日 날짜 일자 timeopen opentime timestamp time gmttime localtime
        unix unixtimestamp observationdate asofdate navdate effectivedate snappedat dtyyyymmdd
        businessdate traddt mdate dlycaldt datadate start 时间""",
    "symbol": """ticker symbol tickersymbol stocksymbol stockticker tckrsymb sym tic ric tscode
        stockcode code simbolo symbole kurzel тикер 股票代码 证券代码 代码 コード
        銘柄コード 종목코드""",
    "name": "stock name instrument security asset company companyname index pair coin isin",
    "open": """open opening first o opn opnpric openpx pxopen prcod eroffnung eroffnungskurs erster
        ersterkurs eroffn apertura abertura ouverture ouv otwarcie openingskoers oppningskurs
        oppning apning abning acilis pembukaan mocua откр открытие 开盘 开盘价 開盤 開盤價 开市 開市
        始値 시가 오픈""",
    "high": """high highest h max maximum dayhigh dailyhigh hghpric pxhigh prchd hoch tageshoch
        hochst hochstkurs maximo maxima massimo plushaut haut najwyzszy maks hoog hoogste hogsta
        hogstakurs hoy yuksek tertinggi cao макс максимум 最高 最高价 最高價 高 高値 고가""",
    "low": """low lowest l min minimum daylow dailylow lwpric pxlow prcld tief tagestief tiefst
        tiefstkurs minimo minima plusbas bas najnizszy laag laagste lagsta lagstakurs lav dusuk
        terendah thap мин минимум 最低 最低价 最低價 低 安値 저가""",
    "close": """close closing closelast clspric closepx officialclose unadjustedclose prccd
        schluss schlusskurs cierre fechamento fecho chiusura cloture clot fermeture zamkniecie
        slot slotkoers stangningskurs slutkurs sluttkurs lukkekurs kapanis penutupan dongcua
        закрытие 收盘 收盘价 收盤 收盤價 收市 終値 종가 c last latest
        shareprice stockprice pxlast lasttraded lasttrade ltp
        letzter letzterkurs zuletzt ultimo ultima dernier ostatnio ostatni laatste senaste siste
        sidste viimeisin simdi son terakhir lancuoi settle settlement price kurs cours precio
        preco prezzo koers цена cotacao 현재가 nav netassetvalue navpershare 单位净值 基準価額 value
        indexvalue indexlevel level rate""",
    "adjusted": """adjclose adjustedclose closeadj closeadjusted adjusted adj adjclosing
        adjustedclosing cierreajustado clotureajustee fechamentoajustado 調整後終値 終値調整値""",
    "volume": """stuck stucke stuecke volume vol v totalvolume
        tradedvolume volumetraded sharevolume sharestraded
        totaltradedquantity tottrdqty ttltradgvol noofshares numberofshares pxvolume cshtrd
        volumen volumi wolumen volym volum hacim hac kl объем 成交量 交易量 成交股數
        出来高 売買高 거래량 volumefrom wol tickvol
        tickvolume quantity""",
    "dividend": "dividends dividend dividendamount exdividend divcash dividende dividendo",
    "capital_gain": "capitalgains capitalgain capgains capgain",
    "split": "stocksplits stocksplit splits split splitratio splitcoefficient splitfactor",
    "currency": "currency ccy wahrung devise moneda divisa valuta waluta",
}
_ROLES = {
    fold(word): (role, rank)
    for role, words in _HEADINGS.items()
    for rank, word in enumerate(words.split())
}
_FILLER = {"price", "prices", "kurs", "cours", "precio", "preco", "prezzo", "de", "di", "in", "rs"}
_FILLER |= {"24h", "daily", "index", "value", "utc", "gmt", "gbx", "usdt"} | {
    code.lower() for code in CODES
}
# What stands in brackets is a unit or a remark, unless it changes the meaning or the scale.
_SIGNIFICANT = r"adj|prev|%|[0-9]|illion|thousand|lakh|\b(?:k|m|mn|mio)\b|手"
_BRACKETS = re.compile(rf"[(\[](?![^)\]]*(?:{_SIGNIFICANT}))[^)\]]*[)\]]")
_JOINT = re.compile(r"""[\s_.,:|/()'"]+""")
_LONGEST = 100

PRICES = ("open", "high", "low", "close")
NUMBERS = (*PRICES, "adjusted", "volume", "dividend", "capital_gain", "split")


class Heading(NamedTuple):
    role: str
    rank: int


@lru_cache(maxsize=4096)
def _read(text: str) -> Heading | None:
    if "%" in text:
        return None
    # Digits belong to a heading (MA50, Close_1), unless they number it ("4. close").
    words = re.findall(r"[^\W_]+", re.sub(r"^\d\w?\. ", "", _BRACKETS.sub(" ", fold(text))))
    if found := _ROLES.get("".join(words)):
        return Heading(*found)
    bare = "".join(word for word in words if word not in _FILLER).removesuffix("price")
    found = _ROLES.get(bare) or _ROLES.get("".join(_less_units(words)))
    return Heading(*found) if found and found[0] in (*NUMBERS, "date") else None


def _less_units(words: list[str]) -> list[str]:
    """The heading in "Price USD", "Volume BTC" and "Close Close price adjusted for splits"."""
    if (
        words[:1] == ["volume"]
        and len(words) == 2
        and words[1].isalpha()
        and len(words[1]) in (3, 4)
    ):
        return words[:1]
    if words[:1] == ["price"] and set(words) <= _FILLER:
        return words[:1]
    if "adjusted for" in " ".join(words) and "close" in words:
        return words[: words.index("close") + 1]
    return []


def read_heading(text: str) -> Heading | None:
    return _read(text.strip()) if len(text) <= _LONGEST else None


def role_of(text: str) -> str | None:
    heading = read_heading(text)
    return heading.role if heading else None


def split_heading(text: str) -> tuple[str, str] | None:
    """The ticker and the heading in AAPL.Close, Adj Close_AAPL or ('Close', 'AAPL')."""
    text = text[:_LONGEST].strip("() '\"")
    joints = [(text[: joint.start()], text[joint.end() :]) for joint in _JOINT.finditer(text)]
    for ticker, heading in joints[:3] + [(right, left) for left, right in joints[:-4:-1]]:
        # One letter is a share class or an exchange, as in 7203.T, not a heading.
        if (
            len(heading) > 2
            and role_of(heading) in NUMBERS
            and ticker.isupper()
            and " " not in ticker
        ):
            return ticker, heading
    return None
