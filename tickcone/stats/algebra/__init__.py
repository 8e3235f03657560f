"""Householder QR, least squares and the symmetric eigen-solver, on plain NumPy arrays."""
