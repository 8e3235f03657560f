"""Making a simulated ticker."""

from pydantic import Field, field_validator

from app.schemas.common import Body, Seed, Symbol
from tickcone import limits
from tickcone.prices.symbols import SIMULATED_PREFIX, is_simulated, parse_symbol
from tickcone.stats.equation_parameters import EquationParameters


class SimulationRequest(Body):
    symbol: Symbol = Field(description="`SIM-` is put in front if missing", examples=["SIM-TEST"])
    days: int = Field(2520, ge=2, le=limits.SIMULATED_DAYS, description="Weekdays, up to yesterday")
    seed: Seed = 0
    parameters: EquationParameters = Field(
        EquationParameters(), description='Constants of the price equation, as `{"noise": 0.5}`'
    )

    @field_validator("symbol")
    @classmethod
    def _marked_as_simulated(cls, symbol: str) -> str:
        return symbol if is_simulated(symbol) else parse_symbol(SIMULATED_PREFIX + symbol)
