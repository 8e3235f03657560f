"""Holdings in the shapes that brokers export and people type. The figures are made up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.samples import workbook
from tests.vendor_data import DATA, needs_vendor_data
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.holdings import Position, Uncovered, read_holdings


def read(text, **options):
    return read_holdings(text.encode() if isinstance(text, str) else text, **options)


def quantities(holdings):
    return {position.symbol: position.quantity for position in holdings.positions}


def kinds(holdings):
    return [(other.kind, other.value) for other in holdings.uncovered]


@pytest.mark.parametrize(
    "text",
    [
        "10 AAPL, 60.5 KO",
        "10 AAPL,60.5 KO",
        "aapl 10\nko 60,5",
        "AAPL 10,KO 60,5",
        "AAPL,10\nKO,60.5",
        'AAPL,10\nKO,"60,5"',
        "AAPL;10\nKO;60,5",
        "AAPL\t10\r\n\r\nKO\t60.5",
        "AAPL: 10; KO=60.5",
        "AAPL:10 KO:60.5",
        "My shares:\n- 10 shares of AAPL @ $150.25  # phones\n- 60.5x KO",
        "1. NASDAQ:AAPL - 10\n2. $KO x 60.5",
        "4 AAPL and 6 AAPL and 60.5 KO\nTotal 70.5",
        "Account 12345678\n10 AAPL 60.5 KO",
        "Account: IRA 12345678\n10 AAPL\n60.5 KO",
        "Symbol,Qty,Date Acquired\nAAPL,10,\nAAPL,4,1/2/2020\nAAPL,6,1/2/2021\nKO,60.5,Various",
        "Symbol,Trade Date,Purchase Price,Quantity\nAAPL,20260102,9,10\nKO,20260105,8,60.5",
        "Symbol,Qty\naapl,10\nKO,60.5\nNumber of holdings:,2",
        "Symbol Shares\nAAPL 10\nKO 60.5",
        "Stock,Position\naapl,10\nko,60.5",
        "Holding;Units\nAAPL;10\nKO;60,5\nExported on Jan 2; 2027",
    ],
)
def test_typed_quantities(text):
    assert read(text).positions == [Position("AAPL", 10), Position("KO", 60.5)]


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("AAPL $6000", Position("AAPL", amount=6000, currency="USD")),
        ("$6,000 in AAPL", Position("AAPL", amount=6000, currency="USD")),
        ("AAPL, $6k", Position("AAPL", amount=6000, currency="USD")),
        ("RY.TO $6000", Position("RY.TO", amount=6000)),
        ("SAP.DE 6.000 €", Position("SAP.DE", amount=6000, currency="EUR")),
        ("CHF 6'000.50 NESN.SW", Position("NESN.SW", amount=6000.5, currency="CHF")),
        ("33.333% KO", Position("KO", fraction=0.33333)),
        ("KO 12,5 %, cash 87,5 %", Position("KO", fraction=0.125)),
        ("Ticker,Weight\nKO,0.4", Position("KO", fraction=0.4)),
        ("Ticker,Weight\nKO,40", Position("KO", fraction=0.4)),
        ("-10 TSLA", Position("TSLA", -10)),
        ("short 10 TSLA", Position("TSLA", -10)),
        ("1,500 brk.b", Position("BRK-B", 1500)),
        ("1 500 M", Position("M", 1500)),
        ("100 7203.T", Position("7203.T", 100)),
        ("0.125 BTC-USD", Position("BTC-USD", 0.125)),
        ("10 X", Position("X", 10)),
        ("KO 1 000", Position("KO", 1000)),
        ("TSLA,10,short", Position("TSLA", -10)),
        ("100 CASH.TO", Position("CASH.TO", 100)),
        ("Asset,Quantity,Value\nBTC,0.5,30000", Position("BTC-USD", 0.5, 30000)),
        ("Asset,Quantity,Value\nBTC,10,400", Position("BTC", 10, 400)),
    ],
)
def test_typed_sizes(text, position):
    assert read(text).positions == [position]


@pytest.mark.parametrize(
    "text", ["10 KO short 5 F", "10 KO 5 F short", "5 F (short) 10 KO", "F short 5 KO 10"]
)
def test_the_word_short_marks_one_holding(text):
    assert quantities(read(text)) == {"KO": 10, "F": -5}


def test_a_typed_coin_is_told_from_the_fund_of_its_name():
    assert "BTC-USD" in read("0.5 BTC").notes[0]


def test_an_option_under_its_shares_symbol_is_not_added_to_them():
    found = read("Symbol,Quantity,Strike,Market Value\nKO,100,0,6000\nKO,-1,70,-210")

    assert (quantities(found), kinds(found)) == ({"KO": 100}, [("option", -210)])


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Description,Quantity,Value\nKO,Coke,5,300\n,Brokerage 99887766,,300",
        "Symbol,Quantity,Value\nKO,5,300\nZ99887766,,300",
        "Account Name/Number,Symbol,Name,Quantity\nX99887766,KO,Coke,5\nX99887766,,X99887766,1",
    ],
)
def test_an_account_number_in_a_name_is_not_kept(text):
    assert "99887766" not in repr(read(text))


def test_typed_cash_and_options():
    found = read(
        "10 AAPL, 500 EUR, KO 5\ncash $1,000\n£20 cash\nCash: 7 500\n2 AAPL270115C00150000"
    )

    assert quantities(found) == {"AAPL": 10, "KO": 5}
    assert found.cash == {"EUR": 500, "USD": 1000, "GBP": 20, None: 7500}
    assert kinds(found) == [("option", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No holding"),
        ("10 AAPL, KO", "'KO' on line 1 has no quantity"),
        ("10 AAPL\n15", "'15' on line 2 has no symbol"),
        ("AAPL,10,150", "'150' on line 1 has no symbol"),
        ("10 A/B/C", "'A/B/C' on line 1 is not a symbol"),
        ("1.2.3 KO", "'1.2.3' on line 1 is not a number"),
        ("1.250 SAP.DE", "decimal=comma"),
        ("Symbol;Qty\nKO;10\nF;1.250", "'1.250' on line 3 may have a decimal mark"),
        ("70% AAPL, 40% KO", "110%"),
        ("60% AAPL, 40% KO, 10% cash", "110%"),
        ("5 KO\nAccount 2: 10 AAPL", "Line 2 names an account"),
        ("AAPL 100 150.25", "a quantity and a price"),
        ("10 AAPL $1500", "may be cash"),
        ("AAPL\t10\t$1500", "may be cash"),
        ("10 AAPL, AAPL $500", "AAPL is given more than once"),
        ("Symbol,Quantity\nAAPL,ten", "quantity 'ten' on line 2"),
        ("Symbol,Quantity\nAAPL,1,000", "Line 2 has more cells"),
        ("Symbol,Amount\nAAPL,10", "shares or money"),
        ("ReportDate,Symbol,Qty\n20260102,KO,5\n20260105,KO,5", "another date"),
        ("Date,Open,Close\n2024-01-02,5,6", "file of prices"),
        ("Date,Action,Symbol,Quantity,Price,Amount\n01/02/2026,Buy,KO,5,60,-300", "transactions"),
        ("Date,Type,Symbol,Shares,Price\n2026-01-02,Market buy,KO,5,60", "transactions"),
        ("Activity Date,Instrument,Trans Code,Quantity\n1/2/2026,KO,CDIV,", "transactions"),
        ("Datum;Produkt;ISIN;Anzahl;Wert;Order-ID\n2.1.26;SAP;DE0007164600;1;-9;a", "transactions"),
        ("Trades,Header,Symbol,Quantity,Proceeds\nTrades,Data,KO,5,-300", "transactions"),
    ],
)
def test_bad_input_names_the_wrong_part(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_the_decimal_mark_can_be_given():
    assert quantities(read("1.250 SAP.DE", decimal="comma")) == {"SAP.DE": 1250}


def test_accounts_are_summed_and_the_trades_below_them_are_not():
    found = read(
        "Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,\n"
        "70012345,TOTAL BOND MARKET ETF,BND,10,70,700,\n"
        "70012345,FEDERAL MONEY MARKET,VMFXX,250,1,250,\n\n"
        "70098765,TOTAL BOND MARKET ETF,BND,5,70,350,\n"
        "70098765,BERKSHIRE CL B,BRK B,2,400,800,\n"
        "70098765,U S TREASURY NOTE 4.5% 11/15/33,null,1000,99.5,995,\n"
        "70098765,Target 2050 Trust 70098765,,3,50,150,\n\n"
        "Account Number,Trade Date,Transaction Type,Investment Name,Symbol,Shares,Net Amount,\n"
        "70012345,2026-03-03,Buy,TOTAL BOND MARKET ETF,BND,10,-700,\n"
    )

    assert found.positions == [
        Position("BND", 15, 1050, price=70),
        Position("BRK-B", 2, 800, price=400),
    ]
    assert (found.cash, kinds(found)) == ({None: 250}, [("bond", 995), ("unidentified", 150)])
    assert "700123" not in repr(found)
    assert "70098765" not in repr(found)


def test_a_message_hides_what_may_be_an_account_number():
    with pytest.raises(BadInput) as refusal:
        read("Z70012345,My IRA,AAPL,10")

    assert "70012345" not in str(refusal.value)


def test_summaries_lots_and_totals_are_not_holdings():
    found = read(
        "Account,Net Account Value,Cash Purchasing Power\nBrokerage -4321,9000,500\n\n"
        "Symbol,Security type(s),Sort by,Sort order,\n,All,Symbol,Asc,\n\n"
        "Symbol,Last Price $,Change %,Quantity,Price Paid $,Value $\n"
        "CASH,80,1.5,10,70,800\n  03/04/2025,80,1.5,10,70,800\n"
        "SOME BANK CD 3.85% 08/24/2027,99.9,--,1000,100,999\n"
        "QQQ Dec 31 '27 $600 Put,14,0,-1,50,-1400\n"
        "CASH,,,,,500,\nTOTAL,,,,9000,899,\nGenerated at Jun 21 2026 03:37 PM ET\n"
    )

    assert found.positions == [Position("CASH", 10, 800, currency="USD", price=80)]
    assert (found.cash, kinds(found)) == ({"USD": 500}, [("cd", 999), ("option", -1400)])


def test_a_statement_gives_its_open_positions_and_closing_cash():
    found = read(
        "Statement,Header,Field Name,Field Value\n"
        "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,"
        "Cost Price,Close Price,Value,Code\n"
        "Open Positions,Data,Summary,Stocks,EUR,SAPd,10,90,100,1000,\n"
        "Open Positions,Data,Lot,Stocks,EUR,SAPd,10,90,100,1000,ST\n"
        "Open Positions,Total,,Stocks,EUR,,,,,1000,\n"
        "Open Positions,Data,Summary,Stocks,CAD,CTC.A,-4,90,150,-600,\n"
        "Open Positions,Data,Summary,Equity and Index Options,USD,KO 18DEC27 70 C,1,2,3,300,\n"
        "Open Dividend Accruals,Header,Currency,Symbol,Quantity,Gross Amount\n"
        "Open Dividend Accruals,Data,EUR,SAPd,10,22\n"
        "Cash Report,Header,Currency Summary,Currency,Total\n"
        "Cash Report,Data,Ending Cash,Base Currency Summary,160\n"
        "Cash Report,Data,Starting Cash,EUR,1\n"
        "Cash Report,Data,Ending Cash,EUR,200\nCash Report,Data,Ending Cash,USD,-50\n"
        "Financial Instrument Information,Header,Asset Category,Symbol,Listing Exch\n"
        "Financial Instrument Information,Data,Stocks,SAPd,IBIS\n"
    )

    assert quantities(found) == {"SAP.DE": 10, "CTC-A.TO": -4}
    assert (found.cash, kinds(found)) == ({"EUR": 200, "USD": -50}, [("option", 300)])


def test_pence_become_pounds_and_cash_may_stand_above_the_table():
    found = read(
        'Client Number:, 7654321\nStock value:,"3,000.00"\nTotal cash:,"250.00"\n\n'
        "Code,Stock,Units held,Price (pence),Value (£),Cost (£)\n"
        'BT.A,BT Group plc,"1,000",150.00,"1,500.00",900\n'
        'MSFT,Microsoft Corp Com Stk,2,"30,000.00",600.00,500\n'
        "B41YBW7,Some Equity Fund Acc,100,700.00,700.00,600\n"
        "TN28,Treasury 0.125% 31/01/2028,200,100.00,200.00,190\n"
        ',Totals,,,"3,000.00",2190\n'.encode("cp1252")
    )

    assert found.positions[0] == Position("BT-A.L", 1000, 1500, currency="GBP", price=1.5)
    assert found.positions[1].symbol == "MSFT"
    assert (found.cash, kinds(found)) == ({"GBP": 250}, [("unidentified", 700), ("bond", 200)])


@pytest.mark.parametrize(
    "text",
    [
        "Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR\n"
        'CASH & CASH FUND (EUR),,,,EUR,"12,50","12,50"\n'
        'SAP SE,DE0007164600,10,"120,50",EUR,"1205,00","1205,00"\n',
        "Depotübersicht vom 02.01.2027\nDepotnummer;8001234567\n\n"
        "ISIN;Wertpapiername;Stück/Nominale;Einstandskurs;Währung;Bewertungskurs;Währung;"
        "Kurswert;Währung\nDE0007164600;SAP SE;10;99,00;EUR;120,50;EUR;1.205,00;EUR\n"
        ";Verrechnungskonto;;;;;;12,50;EUR\n;Depot-Gesamtwert;;;;;;1.217,50;EUR\n",
        "name;isin;quantity;buyingPrice;lastPrice;amount\n"
        'SAP;DE0007164600;10,00;99,00;120,50 €;"1 205,00"\nLiquidités;;;;;12,50 €\n',
    ],
)
def test_a_holding_with_only_an_isin_goes_by_it(text):
    found = read(text)

    assert found.positions == [Position("DE0007164600", 10, 1205, currency="EUR", price=120.5)]
    assert (found.cash, found.uncovered) == ({"EUR": 12.5}, [])
    assert "only ISINs" in found.notes[0]


@pytest.mark.parametrize(
    ("row", "symbol"),
    [
        ("MC,Euronext Paris,EUR,,", "MC.PA"),
        ("MC,Euronext,EUR,FR0000121014,", "MC.PA"),
        ("VOLV B,Nasdaq Stockholm,SEK,,", "VOLV-B.ST"),
        ("RY,TSE,CAD,,", "RY.TO"),
        ("RY,,USD,CA7800871021,", "RY"),
        ("RY.TO,,CAD,,", "RY.TO"),
        ("REI.UN,,CAD,,", "REI-UN.TO"),
        ("RR.,,GBX,,", "RR.L"),
        ("700,SEHK,HKD,,", "0700.HK"),
        ("AAPL,,EUR,US0378331005,", "AAPL"),
        ("APC,Tradegate,EUR,US0378331005,", "US0378331005"),
        ("INFY,,,INE009A01021,", "INFY.NS"),
        ("500325,,INR,,", "500325.BO"),
        ("AAPL_US_EQ,,,,", "AAPL"),
        ("BRK/B,,,,", "BRK-B"),
        ("BTC,,CAD,,Cryptocurrency", "BTC-USD"),
        ("AGG,,,,Fixed Income", "AGG"),
        ("KO,,,,Cash", "KO"),
    ],
)
def test_the_listing_follows_from_the_exchange_currency_or_isin(row, symbol):
    assert quantities(read(f"Symbol,Exchange,Currency,ISIN,Type,Qty\n{row},5")) == {symbol: 5}


def test_a_code_that_may_be_another_companys_is_not_guessed():
    found = read("Symbol,Currency,Qty,Price\nOR,EUR,2,400")

    assert found.uncovered == [Uncovered("OR", "unidentified", 800, "EUR")]


def test_lots_beside_a_current_price_are_netted_and_a_watchlist_is_named():
    found = read(
        "Symbol,Current Price,Date,Trade Date,Purchase Price,Quantity,Transaction Type\n"
        "KO,60,2026/09/18,20241206,50,0.1,BUY\nKO,60,2026/09/18,20241207,50,0.2,BUY\n"
        "KO,60,2026/09/18,20241208,55,0.3,SELL\nF,10,2026/09/18,20241208,9,7,BUY\n"
        "F,10,2026/09/18,20241209,9,2,SELL\nIBM,200,2026/09/18,,,,\n"
    )

    assert (quantities(found), "IBM" in found.notes[0]) == ({"F": 5}, True)


def test_words_and_names_are_neither_symbols_nor_cash():
    found = read("Symbol,Qty,Price,Value\nEquities,,,500\nIDEXX,1,500,500\nswvxx,5,1.0002,5")

    assert (quantities(found), found.cash) == ({"IDEXX": 1}, {None: 5})
    assert kinds(found) == [("unidentified", 500)]


def test_a_short_may_be_marked_in_a_column():
    found = read("Symbol,Quantity,Position Direction,Market Value\nKO,5,SHORT,300")

    assert found.positions == [Position("KO", -5, -300)]


def test_sheets_are_added_up_unless_one_combines_the_others():
    header, first, second = ["Symbol", "Shares"], ["KO", 1.125], ["F", 2]
    sheets = {"IRA": [header, first], "Joint": [header, second]}

    for book in (workbook(**sheets), workbook(**sheets, All=[header, first, second])):
        assert quantities(read(book)) == {"KO": 1.125, "F": 2}


@pytest.mark.parametrize("header", ["", "Symbol,Quantity\n"])
def test_the_limit_counts_holdings_and_not_lots(header):
    rows = [f"T{number}X,1\n" for number in range(40 * limits.HOLDINGS)]

    assert len(read(header + "".join(rows[: limits.HOLDINGS] * 2)).positions) == limits.HOLDINGS
    for count in (limits.HOLDINGS + 1, 3 * limits.HOLDINGS, len(rows)):
        with pytest.raises(TooLarge, match="1,000 holdings"):
            read(header + "".join(rows[:count]))


PIECES = ["Symbol", "Qty", "Value", "Weight", "Header", "KO", "cash", "EUR", "10", "1,5", "1e999"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES, *',,,;\n\n %$-"('])))
def test_any_text_is_read_or_refused(pieces):
    try:
        found = read("".join(pieces))
    except BadInput:
        return
    assert "nan" not in repr(found)


@needs_vendor_data
@pytest.mark.parametrize(
    ("broker", "held", "cash", "uncovered"),
    [
        ("fidelity", {"FXAIX": 10.5, "ABCD": 3, "FFTGX": 100.123, "FDFIX": 30}, 17.5, []),
        ("merrill", {"XYZ": 500}, 3745.51, [("option", -1365), ("option", -6), ("option", -132)]),
        ("schwab", {"BND": 36.8179, "VTI": 48.2304}, 500.21, [("bond", 9979.72)]),
        ("zerodha", {"RELIANCE.NS": 50, "HDFCBANK.NS": 85, "INFY.NS": 55}, None, []),
        (
            "ibkr",
            {"AAPL": 10, "MSFT": 5, "GOOGL": 3, "AMZN": 8, "NVDA": 12}
            | {"OR.PA": 15, "BP.L": 200, "7203.T": 100},
            None,
            [],
        ),
    ],
)
def test_real_exports(broker, held, cash, uncovered):
    [path] = (DATA / "holdings").glob(f"{broker}*")
    found = read(path.read_bytes())

    assert (quantities(found), kinds(found)) == (held, uncovered)
    assert found.cash == ({"USD": cash} if cash else {})
