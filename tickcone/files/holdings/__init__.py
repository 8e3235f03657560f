"""Holdings from a broker's file, or typed as people write them."""

from tickcone.files.holdings.reader import read_holdings
from tickcone.files.holdings.results import Holdings, Position, Uncovered

__all__ = ["Holdings", "Position", "Uncovered", "read_holdings"]
