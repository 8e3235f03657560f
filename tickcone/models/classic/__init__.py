"""The textbook LSTM: one ticker, and the next close as its target."""
