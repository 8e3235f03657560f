"""Saved portfolios: their holdings, value, risk, backtest and track record."""
