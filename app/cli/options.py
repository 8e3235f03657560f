"""A command's options, made from the fields of a request model."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from inspect import Parameter
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from app.cli.wording import flag, in_command_terms

_METAVARS = {"integer": "INTEGER", "number": "NUMBER", "date": "DATE", "object": "JSON"}


@dataclass(frozen=True)
class Field:
    """Values stay text for the model to check, so a command refuses just what the API does."""

    name: str
    schema: dict[str, Any]  # its JSON schema, with references resolved
    required: bool

    @property
    def is_list(self) -> bool:
        return self.schema.get("type") == "array"

    def option(self, note: str = "") -> Parameter:
        """Its value is None unless the user gave it, so that defaults stay in the model."""
        names = flag(self.name)
        details: dict[str, Any] = {"help": self._help(note), "show_default": False}
        if self.schema.get("type") == "boolean":
            if self.schema.get("default") is not False:
                names += f"/{flag(f'no_{self.name}')}"
            return parameter(self.name, bool | None, typer.Option(names, **details))
        details["metavar"] = _metavar(self.schema)
        if details["metavar"] == "JSON":
            details["parser"] = json.loads
        # As in an address, a list may be given in several options.
        kind = list[str] | None if self.is_list and "parser" not in details else str | None
        option = typer.Option(names, **details)
        return parameter(self.name, kind, option, required=self.required)

    def argument(self) -> Parameter:
        if self.is_list:
            argument = typer.Argument(metavar=self.name, help=f"The same as {flag(self.name)}.")
            return parameter("listed", list[str] | None, argument)
        argument = typer.Argument(help=self._help())
        return parameter(self.name, str | None, argument, required=self.required)

    def _help(self, note: str = "") -> str:
        sentences = [note, in_command_terms(self.schema.get("description", ""), ["format"])]
        default = self.schema.get("default")
        if isinstance(default, list):
            default = ",".join(map(str, default)) or None
        if default is not None and not isinstance(default, bool | dict):
            sentences.append(f"By default {default}")
        return " ".join(f"{text.rstrip('.')}." for text in sentences if text)


def fields_of(model: type[BaseModel] | None) -> Iterator[Field]:
    whole = model.model_json_schema() if model else {}

    def resolved(schema: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in schema:  # a value, or null
            return resolved(schema["anyOf"][0]) | schema
        if "$ref" in schema:
            return dict(whole["$defs"][schema["$ref"].rpartition("/")[2]] | schema)
        return schema | {"items": resolved(schema["items"])} if "items" in schema else schema

    for name, schema in whole.get("properties", {}).items():
        yield Field(name, resolved(schema), name in whole.get("required", ()))


def parameter(name: str, kind: object, details: object, *, required: bool = False) -> Parameter:
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        annotation=Annotated[kind, details],
        default=Parameter.empty if required else None,
    )


def _metavar(schema: dict[str, Any]) -> str:
    if "items" in schema:
        item = _metavar(schema["items"])
        return item if item == "JSON" else f"{item},..."
    if "enum" in schema:
        return "|".join(schema["enum"])
    return _METAVARS.get(schema.get("format", schema.get("type", "")), "TEXT")
