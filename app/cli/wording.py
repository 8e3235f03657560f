"""Messages name calls and options as the API has them. Here they become the command line's."""

import re
from collections.abc import Collection

from app.operations.table import OPERATIONS
from app.operations.wording import with_calls_as

_COMMANDS = {one.route: f"`tickcone {one.command}`" for one in OPERATIONS if one.command}
_COMMANDS["POST /tickers/{sym}/prices"] = "--ticker"
_OPTION = re.compile(r"(?P<joined>&)?\b(?P<name>[a-z_]+)=(?P<value>true\b|false\b|-?\w)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def in_command_terms(text: str, fields: Collection[str]) -> str:
    """`GET /jobs` becomes `tickcone jobs`, and `replace=true` becomes `--replace`.

    Only the command's own `fields` are rewritten, since a message may quote a file or an address.
    """

    def option(match: re.Match[str]) -> str:
        joined, name, value = match.groups("")
        if name not in fields:
            return match[0]
        switches = {"true": flag(name), "false": flag(f"no_{name}")}
        return (joined and " ") + switches.get(value, f"{flag(name)} {value}".rstrip())

    return _OPTION.sub(option, with_calls_as(_COMMANDS, text))


def printable(text: str, fields: Collection[str]) -> str:
    """Text from files and providers must not be able to steer the terminal."""
    return _CONTROL.sub(" ", in_command_terms(text, fields))
