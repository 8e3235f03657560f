"""Training, forecasts, backtests and the track record."""
