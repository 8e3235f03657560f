"""Words compared without regard to case or accents."""

import unicodedata

# Turkish ı, ş and ğ come out as ý, þ and ð in Windows-1252, which has its other letters.
_UNACCENTED = str.maketrans("łøıđýþð", "loidisg")


def fold(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text.casefold().translate(_UNACCENTED))
    return "".join(part for part in parts if not unicodedata.combining(part))
