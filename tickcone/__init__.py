"""Daily prices, quarterly trends and forecast ranges with their evidence."""

__version__ = "0.1.0"
