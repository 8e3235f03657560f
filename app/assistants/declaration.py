"""What the declaration of a tool adds to its operation's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, create_model

from app.assistants.sizing import Answer, Keep
from app.operations.declaration import Operation
from app.operations.table import OPERATIONS
from app.schemas.common import PATH_TYPES, Query
from tickcone.errors import BadInput
from tickcone.names import unknown_name

MOST_ROWS = 400
_PATH_ARGUMENTS = {
    "sym": ("ticker", "A tracked symbol, such as AAPL, NESN.SW or BTC-USD"),
    "name": ("portfolio", "The name of a saved portfolio"),
    "id": ("id", "The id that its list gives"),
}
_LIMITS = {
    Keep.FIRST: "How many {} to give",
    Keep.NEWEST: "How many of the newest {} to give",
    Keep.SPREAD: "How many {} to give, evenly spread and always with the last",
}
_ABOUT_CSV = "table"


@dataclass(frozen=True)
class Tool:
    name: str
    operation_id: str
    description: str
    rows: str | None = None  # the answer's main list, which `limit` is about
    keep: Keep = Keep.FIRST
    usual: int = 30  # `limit` by default
    summarise: Callable[[Answer], Answer] | None = None  # before anything is cut
    row_per_ticker: bool = False  # so that only the tickers that are shown need be asked for
    request: type[BaseModel] | None = None  # if the operation declares none
    asks_provider: bool = False

    @cached_property
    def operation(self) -> Operation:
        return next(one for one in OPERATIONS if one.id == self.operation_id)

    @property
    def reads(self) -> bool:
        return self.operation.method == "GET"

    @property
    def request_model(self) -> type[BaseModel] | None:
        return self.request or self.operation.request_model

    @cached_property
    def _own_model(self) -> type[BaseModel]:
        """The arguments that are not the request's: the path's, and those that size the answer."""
        fields: dict[str, Any] = {}
        for parameter in self.operation.path_parameters:
            name, meaning = _PATH_ARGUMENTS[parameter]
            fields[name] = (PATH_TYPES[parameter], Field(description=meaning))
        if self.rows:
            meaning = _LIMITS[self.keep].format(self.rows)
            fields["limit"] = (int, Field(self.usual, ge=1, le=MOST_ROWS, description=meaning))
        if self.rows and self.keep is Keep.FIRST:
            fields["offset"] = (int, Field(0, ge=0, description=f"How many {self.rows} to skip"))
        return create_model(self.name, __base__=Query, **fields)

    @cached_property
    def schema(self) -> dict[str, Any]:
        parts = [one.model_json_schema() for one in (self._own_model, self.request_model) if one]
        properties = {
            name: {key: value for key, value in field.items() if key != "title"}
            for part in parts
            for name, field in part["properties"].items()
            if name != _ABOUT_CSV
        }
        required = [name for part in parts for name in part.get("required", ())]
        closed = {"additionalProperties": False}
        return {"type": "object", "properties": properties, "required": required} | closed

    def checked(self, arguments: dict[str, Any]) -> tuple[list[object], Any, Any]:
        """The path's parameters, the request if it takes one, and `limit` and `offset`."""
        for name in arguments:
            if name not in self.schema["properties"]:
                raise BadInput(unknown_name("argument", name, self.schema["properties"]))
        given = {name: value for name, value in arguments.items() if value is not None}
        own = self._own_model.model_validate(given)
        path = [getattr(own, _PATH_ARGUMENTS[name][0]) for name in self.operation.path_parameters]
        rest = {name: given[name] for name in given if name not in self._own_model.model_fields}
        return path, self.request_model and self.request_model.model_validate(rest), own
