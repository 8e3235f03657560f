"""Every provider of prices. A new one is a module, a line here, and its settings."""

from app.providers.interface import PriceProvider
from app.providers.yahoo.provider import Yahoo

PROVIDERS: dict[str, type[PriceProvider]] = {
    Yahoo.name: Yahoo,
}
# For new symbols and imported ones. Any other ticker stays with the provider that it came from.
DEFAULT_PROVIDER = Yahoo.name
