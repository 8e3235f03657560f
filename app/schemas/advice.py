"""How a message's code and remedies travel in JSON, beside its text."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, Field, WrapValidator, computed_field, model_validator
from typing_extensions import TypedDict

from tickcone.advice import Advice

# Text that may be `Advice`, of which pydantic would make a plain copy.
Said = Annotated[
    str, WrapValidator(lambda text, check: text if isinstance(text, Advice) else check(text))
]


class RemedyParts(TypedDict):
    purpose: Annotated[str, Field(description="What it would do, fit for a button")]
    options: Annotated[
        dict[str, str | int | bool | list[str] | None],
        Field(description="Null where the user must choose"),
    ]
    call: Annotated[str | None, Field(description="Null for the same request again")]


class AdviceParts(TypedDict):
    code: str
    cause: Annotated[str, Field(description="The text less its remedies")]
    remedies: list[RemedyParts]


class Advised(BaseModel):
    """A model with `Said` fields, or lists or dicts of them."""

    @computed_field(  # type: ignore[prop-decorator]
        description="Of the messages that have a code, by their place, as `error` or `notes.0`",
        exclude_if=lambda found: not found,
        repr=False,
    )
    @property
    def advice(self) -> dict[str, AdviceParts]:
        found: dict[str, Any] = {}
        for name, value in self.__dict__.items():
            if type(value) is Advice:
                found[name] = value.parts()
            elif value and type(value) in (list, dict):
                found |= {f"{name}.{key}": text.parts() for key, text in _advice_in(value)}
        return found

    @model_validator(mode="before")
    @classmethod
    def _restore(cls, given: Any) -> Any:
        """From a job's stored result."""
        if not (isinstance(given, dict) and "advice" in given):
            return given
        fields = dict(given)
        for place, parts in fields.pop("advice").items():
            name, _, key = place.partition(".")
            if key:
                texts = fields[name] = fields[name].copy()
                texts[int(key) if isinstance(texts, list) else key] = Advice.from_parts(parts)
            else:
                fields[name] = Advice.from_parts(parts)
        return fields


def _advice_in(texts: list[Any] | dict[str, Any]) -> Iterator[tuple[int | str, Advice]]:
    pairs = texts.items() if isinstance(texts, dict) else enumerate(texts)
    return ((key, text) for key, text in pairs if type(text) is Advice)
