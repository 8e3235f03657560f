"""What counts as a portfolio's name."""

import re
import unicodedata

from tickcone.errors import BadInput

MAX_NAME_LENGTH = 40
# Names enter addresses and unquoted CSV cells, and none may start a spreadsheet's formula.
_NAME = re.compile(r"[^\W_][\w .()'&+-]*")


def parse_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        raise BadInput(
            f"{text[:60]!r} can't name a portfolio. Use up to {MAX_NAME_LENGTH} letters, digits, "
            "spaces and . _ - ( ) ' & +, starting with a letter or digit."
        )
    return name
