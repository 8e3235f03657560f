"""GDP growth, inflation and the bill rate, from the agencies that publish them."""

from app.providers.economy.agency import Agency
from app.providers.economy.bea import Bea
from app.providers.economy.bls import Bls
from app.providers.economy.treasury import Treasury

AGENCIES: tuple[type[Agency], ...] = (Bea, Bls, Treasury)
