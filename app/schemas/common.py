"""What requests and reports have in common."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.prices.symbols import parse_symbol

Symbol = Annotated[str, AfterValidator(parse_symbol), Field(examples=["AAPL"])]
Seed = Annotated[int, Field(ge=0, lt=2**32, description="The same seed gives the same numbers")]
Wait = Annotated[
    float,
    Field(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for slow work to end"),
]


def split_commas(value: object) -> object:
    """Lets a list be given as `a,b`, as a repeated option, or both."""
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        return value
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _distinct_within_limit(symbols: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(symbols))
    if len(distinct) > limits.SYMBOLS:
        raise TooLarge(f"A list holds at most {limits.SYMBOLS:,} symbols. Shorten it.")
    return distinct


Symbols = Annotated[
    list[Symbol], BeforeValidator(split_commas), AfterValidator(_distinct_within_limit)
]


class Body(BaseModel):
    """A JSON request. A mistyped field is refused, since ignoring it would change the answer."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class TableQuery(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["json", "csv"] = Field("json", description="`csv` gives one row per record")


class WatchlistQuery(TableQuery):
    tickers: Symbols = Field([], description="Only these, as `A,B`; by default all")


class PeriodQuery(TableQuery):
    start: date | None = Field(None, description="The first date, inclusive")
    end: date | None = Field(None, description="The last date, inclusive")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise BadInput(f"start ({self.start}) is after end ({self.end}). Swap them.")
        return self


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


def tabulate(kind: type[BaseModel], records: Iterable[BaseModel], **leading: object) -> Table:
    """Flat records as a table, after constant `leading` columns."""
    fields = attrgetter(*kind.model_fields)
    rows = ((*leading.values(), *fields(record)) for record in records)
    return Table([*leading, *kind.model_fields], rows)


class Report(BaseModel):
    """An answer that also comes as a flat table."""

    def table(self) -> Table:
        raise NotImplementedError


class Problem(BaseModel):
    """An error, as RFC 9457 has it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy")


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings as a sentence or a few."""

    def describe(fault: Mapping[str, Any]) -> str:
        place = [str(part)[:40] for part in fault["loc"] if part not in ("query", "path", "body")]
        return f"{'.'.join(place) or 'The body'}: {fault['msg']}."

    return " ".join(map(describe, faults[:5]))
