"""The price equation's factors for real tickers, and the fit of their weights."""
