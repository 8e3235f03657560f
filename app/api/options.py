"""Query options that concern the API alone. No service sees them."""

from functools import cache
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from app.schemas.common import Query
from tickcone import limits

Request = TypeVar("Request", bound=BaseModel)
Format = Literal["json", "csv"]
Wait = Annotated[
    float,
    Field(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for slow work to end"),
]


class FormatOption(Query):
    format: Format = Field("json", description="`csv` gives one row per record")


class WaitOption(Query):
    wait: Wait = 0


class ModelWaitOption(Query):
    wait: Wait = 30


@cache
def with_options(request: type[BaseModel] | None, *options: type[BaseModel]) -> type[BaseModel]:
    """One model of a whole query, since FastAPI takes no more than one."""
    return create_model("WholeQuery", __base__=(request, *options) if request else options)


def own_part(request: type[Request], query: BaseModel) -> Request:
    """The request within a query that was checked as a whole."""
    return request.model_construct(**{name: getattr(query, name) for name in request.model_fields})
