"""Messages name calls as the API has them, and each other front end has its own names."""

import re
from collections.abc import Mapping

_CALL = re.compile(r"\b(GET|POST|PUT|DELETE) /[\w/{}-]+")


def with_calls_as(names: Mapping[str, str], text: str) -> str:
    """`names` are by route."""
    return _CALL.sub(lambda call: names.get(call[0], call[0]), text)
