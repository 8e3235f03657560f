"""Every provider of prices. A new one is a module, a line here, and its settings."""

from app.providers.interface import PriceProvider
from app.providers.tiingo.provider import Tiingo
from app.providers.yahoo.provider import Yahoo

PROVIDERS: dict[str, type[PriceProvider]] = {
    Yahoo.name: Yahoo,
    Tiingo.name: Tiingo,
}
# For new symbols and imported ones. Any other ticker stays with its own until it is moved.
DEFAULT_PROVIDER = Yahoo.name
