"""What requests and reports have in common."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from app.schemas.advice import RemedyParts
from app.schemas.portfolio_names import parse_name
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.names import unknown_name
from tickcone.prices.symbols import parse_symbol

Symbol = Annotated[str, AfterValidator(parse_symbol), Field(examples=["AAPL"])]
PortfolioName = Annotated[str, AfterValidator(parse_name), Field(examples=["main"])]
Seed = Annotated[int, Field(ge=0, lt=2**32, description="The same seed gives the same numbers")]
Id = Annotated[int, Field(ge=0, lt=2**63, examples=[1])]
# What each `{name}` in an operation's path stands for.
PATH_TYPES: dict[str, Any] = {"sym": Symbol, "id": Id, "name": PortfolioName}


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

    @model_validator(mode="before")
    @classmethod
    def _suggest_a_field(cls, given: object) -> object:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise BadInput(unknown_name("field", str(name), cls.model_fields))
        return given


class Query(BaseModel):
    """A request whose fields are options in the address."""

    model_config = ConfigDict(allow_inf_nan=False)


class WatchlistQuery(Query):
    tickers: Symbols = Field([], description="Only these, as `A,B`; by default all")


class PeriodQuery(Query):
    start: date | None = Field(None, description="The first date, inclusive")
    end: date | None = Field(None, description="The last date, inclusive")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise BadInput(f"start ({self.start}) is after end ({self.end}). Swap them.")
        return self

    def holds(self, day: date) -> bool:
        return (self.start or day) <= day <= (self.end or day)


class Waiting(NamedTuple):
    """How a front end waits for a model."""

    seconds: float
    may_train: bool  # False for a caller who may only read
    # With no server, nothing else would ever bring the model up to date.
    for_newest_model: bool = False


NO_WAITING = Waiting(0, may_train=False)


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]
    formats: Mapping[str, str] = {}  # of numbers in a terminal, by column

    def only(self, columns: str, **formats: str) -> "Table":
        """The columns named, parted by spaces."""
        places = [self.columns.index(name) for name in columns.split()]
        return Table(columns.split(), ([row[at] for at in places] for row in self.rows), formats)


def tabulate(kind: type[BaseModel], records: Iterable[BaseModel], **leading: object) -> Table:
    """Flat records as a table, after constant `leading` columns."""
    fields = attrgetter(*kind.model_fields)
    rows = ((*leading.values(), *fields(record)) for record in records)
    return Table([*leading, *kind.model_fields], rows)


class Report(BaseModel):
    """An answer that also comes as a flat table."""

    def table(self) -> Table:
        """Every column, for CSV."""
        raise NotImplementedError

    def terminal_table(self) -> Table:
        """A terminal is often too narrow for every column."""
        return self.table()

    def remarks(self) -> Iterable[str]:
        """The sentences under the terminal's table: evidence, notes, and what was left out."""
        return ()

    def has_failures(self) -> bool:
        """Whether part of the work failed, which a command's exit code tells."""
        return False


class Problem(BaseModel):
    """An error, as RFC 9457 has it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy")
    code: str = Field(description="The kind of problem, for programs")
    cause: str = Field(description="`detail` less its remedies")
    remedies: list[RemedyParts]


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings as a sentence or a few."""

    def describe(fault: Mapping[str, Any]) -> str:
        place = [str(part)[:40] for part in fault["loc"] if part not in ("query", "path", "body")]
        return f"{'.'.join(place) or 'The body'}: {fault['msg']}."

    return " ".join(map(describe, faults[:5]))
