"""Messages that programs can act on. Each is a `str`, so it goes wherever text does."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Remedy:
    """One thing to try: a `call`, or with none the same request again, with these `options`.

    An option of None is one whose value only the user knows.
    """

    purpose: str  # as "overwrite the stored prices": the end of a sentence, and a button's label
    options: Mapping[str, str | int | bool | list[str] | None] = field(default_factory=dict)
    call: str | None = None

    def __str__(self) -> str:
        spelled = {True: "true", False: "false", None: ""}
        how = self.call or "&".join(
            f"{name}={spelled[value] if isinstance(value, bool | None) else value}"
            for name, value in self.options.items()
        )
        return f"Use {how} to {self.purpose}." if how else f"Ask again to {self.purpose}."


class Advice(str):
    """The cause, then a sentence for each remedy. The cause names no call or option."""

    code: str
    cause: str
    remedies: tuple[Remedy, ...]

    def __new__(cls, code: str, cause: str, *remedies: Remedy) -> Self:
        advice = super().__new__(cls, " ".join([cause, *map(str, remedies)]))
        advice.code, advice.cause, advice.remedies = code, cause, remedies
        return advice

    def __reduce__(self) -> tuple[Any, ...]:
        return Advice, (self.code, self.cause, *self.remedies)

    def parts(self) -> dict[str, Any]:
        return {"code": self.code, "cause": self.cause, "remedies": [*map(asdict, self.remedies)]}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Self:
        return cls(parts["code"], parts["cause"], *(Remedy(**one) for one in parts["remedies"]))


def joined(*parts: str | Remedy | None, code: str | None = None) -> str:
    """Sentences as one message. Unlike an f-string, it keeps their remedies and the first code."""
    causes: list[str] = []
    remedies: list[Remedy] = []
    for part in filter(None, parts):
        if isinstance(part, Advice):
            code = code or part.code
            causes.append(part.cause)
            remedies += [one for one in part.remedies if one not in remedies]
        elif isinstance(part, Remedy):
            remedies.append(part)
        else:
            causes.append(part)
    cause = " ".join(causes)
    return Advice(code or "note", cause, *remedies) if code or remedies else cause
