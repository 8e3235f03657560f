"""The odds of passing a price."""

from datetime import date

from pydantic import Field

from app.schemas.common import Table
from app.schemas.forecasts import Basis, HorizonQuery
from app.schemas.terminal import PERCENT

_CHANCES = ("close_below", "close_above", "touch")


class OddsQuery(HorizonQuery):
    price: float = Field(gt=0, description="In the quoted unit", examples=[100])


class Odds(Basis):
    price: float
    date: date
    horizon: int
    close_below: float = Field(description="The chance that the close on `date` is below the price")
    close_above: float
    touch: float = Field(description="The chance that it trades there on any day up to then")

    def table(self) -> Table:
        columns = ["ticker", "price", "date", "horizon", *_CHANCES, "as_of", "last_close", "model"]
        return Table(columns, [[getattr(self, name) for name in columns]])

    def terminal_table(self) -> Table:
        shown = f"ticker last_close price date {' '.join(_CHANCES)}"
        return self.table().only(shown, **dict.fromkeys(_CHANCES, PERCENT))
