"""The watchlist with its trends and ranges, in any order."""
