"""Forecasters of price ranges, and the means to judge them."""
