"""Portfolios: what they are worth, what they could lose, and the record of that forecast."""
