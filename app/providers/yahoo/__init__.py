"""Daily bars from Yahoo Finance, through yfinance."""
