"""The pooled LSTM: one model of the coming volatility, for all tickers."""
