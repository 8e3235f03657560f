"""Reading and importing bars."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "get_prices",
        "GET /tickers/{sym}/prices",
        "Read daily bars",
        service="app.services.prices.reading:prices",
        request="app.schemas.prices:PriceQuery",
        report="app.schemas.prices:Prices",
        errors=(404,),
        command="prices",
    ),
    Operation(
        "get_actions",
        "GET /tickers/{sym}/actions",
        "Read splits and dividends",
        service="app.services.prices.reading:corporate_actions",
        request="app.schemas.common:PeriodQuery",
        report="app.schemas.prices:CorporateActions",
        errors=(404,),
        command="actions",
    ),
    Operation(
        "import_ticker_prices",
        "POST /tickers/{sym}/prices",
        "Import one ticker's CSV, TXT or xlsx file",
        service="app.services.prices.imports:import_one",
        request="app.schemas.prices:ImportOptions",
        report="app.schemas.prices:Imported",
        kind=Kind.PLAIN,
        errors=(404, 409, 413),
        upload="Date,Close\n2024-01-02,101.5\n2024-01-03,102.25\n",
    ),
    Operation(
        "import_prices",
        "POST /prices",
        "Import a file of many tickers, long or wide",
        service="app.services.prices.imports:import_prices",
        request="app.schemas.prices:ImportOptions",
        report="app.schemas.prices:ImportReport",
        kind=Kind.PLAIN,
        errors=(409, 413),
        command="import",
        upload="Date,Ticker,Close\n2024-01-02,ONE,10\n2024-01-02,TWO,20\n",
    ),
]
