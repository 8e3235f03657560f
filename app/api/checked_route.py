"""What every call goes through before its endpoint: its options' names, and its turn."""

import json
from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any, get_args

from fastapi import Request, Response
from fastapi.routing import APIRoute

from app.schemas.common import split_commas
from app.services.callers import FEW_TICKERS, take_turns
from app.services.context import Context
from tickcone.errors import BadInput
from tickcone.names import unknown_name


class CheckedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def check_and_handle(request: Request) -> Response:
            self._refuse_ignored_options(request)
            if request.method == "GET":
                ctx: Context = request.app.state.context
                await take_turns(*ctx.turns.to_read(many_tickers=_is_about_many(request)))
            return await handle(request)

        return check_and_handle

    @cached_property
    def _takes_a_list(self) -> dict[str, bool]:
        """By option. A route has one model for its whole query, or none."""
        models: list[Any] = [one.field_info.annotation for one in self.dependant.query_params]
        options = models[0].model_json_schema()["properties"] if models else {}
        return {name: '"array"' in json.dumps(schema) for name, schema in options.items()}

    def _refuse_ignored_options(self, request: Request) -> None:
        for name in request.query_params:
            if name not in self._takes_a_list:
                raise BadInput(self._about_unknown(name))
            if not self._takes_a_list[name] and len({*request.query_params.getlist(name)}) > 1:
                raise BadInput(f"{name} is given twice, with different values. Give it once.")

    def _about_unknown(self, name: str) -> str:
        body = self.body_field and self.body_field.field_info.annotation
        if any(name in getattr(one, "model_fields", ()) for one in (body, *get_args(body))):
            return f"{name} belongs in the JSON body, not in the address."
        return unknown_name("option", name, self._takes_a_list)


def _is_about_many(request: Request) -> bool:
    if "sym" in request.path_params or request.scope["path"].startswith("/jobs"):
        return False
    named: Any = split_commas(request.query_params.getlist("tickers"))
    return not 0 < len(named) <= FEW_TICKERS
