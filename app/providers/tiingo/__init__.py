"""Daily bars from Tiingo, with the user's own token."""
