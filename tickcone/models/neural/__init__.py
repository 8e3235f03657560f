"""An LSTM with a linear head, and its training, on plain NumPy arrays."""
