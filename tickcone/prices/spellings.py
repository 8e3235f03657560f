"""Other services' spellings of a ticker, turned into the standard one."""

import re
from collections.abc import Callable

from tickcone.errors import BadInput
from tickcone.prices.currencies import CODES

# Each standard suffix, and what TradingView, Google Finance and brokers call that exchange.
_EXCHANGES = {
    "": "NASDAQ NYSE AMEX ARCA NYSEARCA NYSEAMERICAN NYSEMKT BATS CBOE OTC OTCMKTS MUTF US "
    "XNAS XNYS ARCX NASDAQGS NASDAQGM NASDAQCM NMS NGM NCM NYQ PCX ASE BTS PNK XASE PINK",
    ".L": "LSE LON LSIN XLON LONDON LSEETF",
    ".DE": "XETR XETRA ETR IBIS IBIS2 DEX",
    ".F": "FWB FWB2 FRA XFRA FRANKFURT",
    ".PA": "EPA XPAR PARIS SBF",
    ".AS": "AMS XAMS AMSTERDAM AEB",
    ".BR": "EBR XBRU BRUSSELS ENEXT.BE",
    ".LS": "ELI XLIS LISBON",
    ".MI": "MIL BIT XMIL MILAN BVME BVME.ETF",
    ".MC": "BME XMAD MADRID BM",
    ".SW": "SIX SWX XSWX XVTX EBS VIRTX",
    ".VI": "VIE XWBO VIENNA",
    ".ST": "OMXSTO STO XSTO STOCKHOLM SFB",
    ".CO": "OMXCOP CPH XCSE COPENHAGEN",
    ".HE": "OMXHEX HEL XHEL HELSINKI HEX",
    ".OL": "OSL XOSL OSLO",
    ".WA": "GPW WSE XWAR",
    ".IS": "BIST IST",
    ".TA": "TASE TLV",
    ".JO": "JSE",
    ".TO": "TSX XTSE TORONTO TRT",
    ".V": "TSXV TSX-V CVE XTSX VENTURE TRV",
    ".NE": "NEO NEOE",
    ".MX": "BMV",
    ".SA": "BMFBOVESPA BVMF",
    ".T": "TYO XTKS TSEJ TOKYO",
    ".HK": "HKEX HKG XHKG SEHK",
    ".SS": "SSE SHA XSHG SHH SHG",
    ".SZ": "SZSE SHE XSHE SHZ",
    ".TW": "TWSE TPE",
    ".KS": "KRX",
    ".KQ": "KOSDAQ",
    ".NS": "NSE XNSE",
    ".BO": "BSE BOM XBOM",
    ".SI": "SGX XSES",
    ".JK": "IDX",
    ".AX": "ASX XASX",
    ".NZ": "NZX NZE",
}
_SUFFIXES = {prefix: suffix for suffix, names in _EXCHANGES.items() for prefix in names.split()}
_FOREIGN_SUFFIXES = {"US": "", "O": "", "OQ": "", "N": "", "UK": ".L", "JP": ".T"}
# As in TSCO.LON and 600519.XSHG. Shorter names could be some other market's standard suffix.
_FOREIGN_SUFFIXES |= {name: suffix for name, suffix in _SUFFIXES.items() if len(name) > 2}
_CHINA = {"SH": "SS", "SZ": "SZ", "BJ": "BJ"}
_REWRITES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    (re.compile(spelling), standard)
    for spelling, standard in {
        r"([A-Z]+)[./_]([ABC])": lambda found: f"{found[1]}-{found[2]}",
        r"([A-Z]+)\.PR\.?([A-Z])": lambda found: f"{found[1]}-P{found[2]}",
        r"(\d{6})\.SH": lambda found: f"{found[1]}.SS",
        r"(SH|SZ|BJ)\.?(\d{6})": lambda found: f"{found[2]}.{_CHINA[found[1]]}",
        r"(\d{1,5})\.HK|HK\.(\d{5})": lambda found: on_exchange(found[1] or found[2], ".HK"),
        r"(\w+\.[A-Z]{0,2})(\.(?:L|TO|V|NE|ST|CO|HE))": lambda found: on_exchange(*found.groups()),
    }.items()
]
_BLOOMBERG = re.compile(r"(\S+) (US|UN|UW|UQ|LN|GY|FP|NA|SW|JT|JP|HK|CN|AU)(?: EQUITY)?")
_BLOOMBERG_PLACES = {"LN": "LSE", "GY": "XETR", "FP": "EPA", "NA": "AMS", "SW": "SIX", "JT": "TYO"}
_BLOOMBERG_PLACES |= {"JP": "TYO", "HK": "HKEX", "CN": "TSX", "AU": "ASX"}
_INDICES = {
    "^GSPC": "SP:SPX TVC:SPX CBOE:SPX INDEXSP:.INX",
    "^DJI": "DJ:DJI TVC:DJI INDEXDJX:.DJI",
    "^IXIC": "NASDAQ:IXIC TVC:IXIC INDEXNASDAQ:.IXIC",
    "^NDX": "NASDAQ:NDX TVC:NDX",
    "^VIX": "CBOE:VIX TVC:VIX",
    "^RUT": "TVC:RUT",
    "^GDAXI": "XETR:DAX",
    "^NSEI": "NSE:NIFTY",
}
_INDEX_SYMBOLS = {name: symbol for symbol, names in _INDICES.items() for name in names.split()}
_PAIR_MARKETS = {"FX", "FX_IDC", "OANDA", "FOREXCOM", "CURRENCY"}
_PAIR_MARKETS |= {"COINBASE", "BITSTAMP", "KRAKEN", "BINANCE", "BITFINEX", "GEMINI", "CRYPTO"}


def respelled(name: str) -> str:
    """`name` is in capitals. Raises BadInput if it is on an exchange that we can't place."""
    name = name.removeprefix("$")
    if bloomberg := _BLOOMBERG.fullmatch(name):
        name = f"{_BLOOMBERG_PLACES.get(bloomberg[2], 'US')}:{bloomberg[1]}"
    exchange, colon, code = name.partition(":")
    base, slash, quote = name.partition("/")
    stem, dot, suffix = name.rpartition(".")
    if colon:
        if code in _SUFFIXES and exchange not in _SUFFIXES:  # AAPL:NASDAQ
            exchange, code = code, exchange
        name = _INDEX_SYMBOLS.get(name) or _listed(exchange.strip(), code.strip())
    elif slash and quote in CODES:
        name = _pair(base, quote)
    elif dot and suffix in _FOREIGN_SUFFIXES:
        name = on_exchange(stem, _FOREIGN_SUFFIXES[suffix])
    for spelling, standard in _REWRITES:
        if found := spelling.fullmatch(name):
            return standard(found)
    return name


def exchange_suffix(exchange: str, code: str) -> str | None:
    """The suffix on an exchange such as LSE, "Euronext Paris" or "Nasdaq Stockholm", if known."""
    words = exchange.upper().replace("NEW YORK", "NYSE").split()
    if words == ["TSE"]:  # Tokyo at TradingView, Toronto at Google
        return ".T" if code[:1].isdigit() else ".TO"
    known = [_SUFFIXES[word] for word in words if word in _SUFFIXES]
    return next(filter(None, reversed(known)), "") if known else None


def _listed(exchange: str, code: str) -> str:
    if (suffix := exchange_suffix(exchange, code)) is not None:
        return on_exchange(code, suffix)
    if exchange in _PAIR_MARKETS and code[-3:] in CODES and code[:3] not in ("XAU", "XAG"):
        return _pair(code[:-3], code[-3:])
    raise BadInput(
        f"The symbol for {code[:24]!r} on the exchange {exchange[:24]!r} is not known. "
        "Write it with its market's suffix, as in MC.PA or BTC-USD."
    )


def on_exchange(code: str, suffix: str) -> str:
    code = code.rstrip("./").removesuffix(suffix)
    if suffix == ".HK":
        code = code.lstrip("0").zfill(4)
    elif suffix in (".NS", ".BO"):
        return code.replace("M_M", "M&M").replace("_", "-") + suffix
    return re.sub(r"[./_]", "-", code) + suffix


def _pair(base: str, quote: str) -> str:
    return f"{base}{quote}=X" if base in CODES else f"{base}-{quote}"
