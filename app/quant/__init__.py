"""The NumPy core: arrays in, frozen results out; no tickers, clocks, files or logs."""
