"""What a heading in a broker's file says that its column holds."""

import re
from functools import lru_cache
from typing import NamedTuple

from tickcone.files.words import fold
from tickcone.prices.currencies import CODES

# Where a table has several headings for one role, the earliest listed here wins. Costs and gains
# are absent on purpose: they look like prices and values.
_HEADINGS = {
    "symbol": """yahoosymbol yahooticker symbol ticker tickersymbol stocksymbol stockticker
        equitysymbol tradingsymbol securitysymbol instrumentsymbol symbolticker tickers symbols
        symbolcusip symbolisin symboolisin simboloisin tickerisin codeisin symbole symbool simbolo
        kurzel mnemo mnemonique epic tidm slice stockcode asxcode securitycode scrip code
        financialinstrument 证券代码 股票代码 銘柄コード コード 종목코드 тикер""",
    "isin": "isin isincode isinnumber wknisin isinwkn securityid",
    "code": "cusip sedol wkn valor",
    "name": """securitydescription equitydescription description securityname investmentname
        stockname fundname companyname instrumentname productname scripname holdingname name
        instrument security stock investment product fund company asset coin wertpapiername
        wertpapierbezeichnung bezeichnung wertpapier produkt libelle nom produit designation
        producto nombre prodotto titolo nome naam namn navn 证券名称 銘柄名 銘柄 종목명""",
    "quantity": """quantity qty shares units unitsheld sharesheld sharesowned quantityheld
        ownedquantity totalquantity openquantity openqty netqty netquantity quantityavailable
        availunits numberofshares noofshares numberofunits noofunits sharecount currentquantity
        sharesquantity quantityshares stucknominale stucknominal stucknom stuckzahl stuck stucke
        stueck anzahl menge bestand nominal quantite qte cantidad titulos quantita quantidade
        aantal antal antall ilosc 持仓数量 股票余额 保有数量 数量 보유수량 количество""",
    "value": """localvalue lokalewaarde valorlocal marketvalue mktval mktvalue currentvalue curval
        currentval positionvalue totalvalue presentvalue closingvalue holdingvalue valuation value
        equity balance kurswert marktwert aktuellerwert gesamtwert wert valorisation
        valeurdemarche montant valeur valordemercado controvalore valore waarde marknadsvarde
        varde verdi 市值 評価額 평가금액""",
    "amount": "amount",
    "holding": "position positions pos holding holdings",
    "weight": """weight weighting allocation percent percentage fraction percentofaccount
        percentofportfolio ofaccount ofportfolio portfolio targetweight gewicht gewichtung anteil
        poids""",
    "price": """currentprice lastprice marketprice mktprice markprice latestprice ltp cmp last
        closeprice closingprice previousclosingprice closing close shareprice unitprice price nav
        aktuellerkurs aktkurs bewertungskurs schlusskurs kurs derniercours cours slotkoers koers
        precio prezzo""",
    "currency": """currency currencyprimary ccy curr tradingcurrency instrumentcurrency
        marketcurrency wahrung devise moneda divisa valuta waluta""",
    "price_currency": "marketpricecurrency pricecurrency",
    "value_currency": "marketvaluecurrency valuecurrency valuationcurrency",
    "exchange": """mic listingexchange listingexch primaryexchange exchange exch market venue
        borse handelsplatz place marche bourse beurs mercado""",
    "type": """securitytype assettype instrumenttype assetcategory assetclass holdingtype
        producttype investmenttype sectype gattung type typ art""",
    "side": "positiondirection longshort direction side",
    "level": "datadiscriminator levelofdetail",
    "account": """accountnumber accountno accountid clientaccountid fundaccountnumber plannumber
        accountnamenumber account acct depotnummer depot konto kontonummer compte numerodecompte""",
    "lot": "purchaseprice",
    "acquired": "dateacquired acquired acquisitiondate acquireddate opendate purchasedate",
    "strike": "strike strikeprice",
    "as_of": "reportdate cobdate asofdate asof",
    "action": """transactiontype transcode action buysell activity activitytype transaction
        tradetype transaktion transaktionsart geschaftsart operation sens""",
    "trade": """tradedate transactiondate settledate settlementdate activitydate rundate orderid
        tradeid transactionid tradeprice proceeds executiondate buchungstag ausfuhrungsdatum
        dateoperation datedoperation""",
}
_ROLES = {
    fold(word): (role, rank)
    for role, words in _HEADINGS.items()
    for rank, word in enumerate(words.split())
}
_UNITS = {code.lower(): code for code in CODES} | {"£": "GBP", "€": "EUR", "₹": "INR", "$": "$"}
_UNITS |= {"pence": "GBp", "gbx": "GBp", "p": "GBp", "rs": "INR", "euro": "EUR"}
_JOINING = {"in", "en", "em", "i"}
_BRACKETS = re.compile(r"\(.*?\)")
_CURRENT = re.compile(r"current|market|mkt|last|latest")
_LONGEST = 60


class Heading(NamedTuple):
    role: str
    rank: int
    unit: str | None  # the currency in "Value (£)"
    word: str

    @property
    def is_current(self) -> bool:
        """Whether it speaks of today's worth, as no list of trades does."""
        return self.role in ("price", "value") and bool(_CURRENT.match(self.word))


def read_heading(text: str) -> Heading | None:
    return _read(text) if len(text) <= _LONGEST else None


@lru_cache(maxsize=4096)
def _read(text: str) -> Heading | None:
    text = fold(text)
    unit = next((_UNITS[word] for word in _words(text) if word in _UNITS), None)
    for spelling in (text, _BRACKETS.sub(" ", text)):
        word = "".join(w for w in _words(spelling) if w not in _UNITS and w not in _JOINING)
        role, rank = _ROLES.get(word, ("", 0))
        if "%" in text:
            role = "weight" if role == "weight" or not word else ""
        if role:
            return Heading(role, rank, unit, word)
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[£€₹$]", text)
