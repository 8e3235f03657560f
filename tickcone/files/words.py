"""Words compared without regard to case or accents."""

import unicodedata

_UNACCENTED = str.maketrans("łøıđ", "loid")


def fold(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text.casefold().translate(_UNACCENTED))
    return "".join(part for part in parts if not unicodedata.combining(part))
