"""Messages and their delivery. A destination is known by its place in the setting alone."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.schemas.common import Query, Report, Table, tabulate

MessageKind = Literal["alert", "briefing", "failure"]


class MessageQuery(Query):
    limit: int = Field(50, ge=1, le=1000, description="The newest so many")


class Message(BaseModel):
    id: int
    kind: MessageKind
    ticker: str | None
    created_at: datetime
    title: str
    body: str
    delivered: int = Field(description="To how many destinations")


class Destination(BaseModel):
    number: int = Field(description="Its place in `TICKCONE_NOTIFY`, from 1")
    service: str = Field(description="Its kind, such as `E-Mail`")
    error: str | None = Field(description="Why the latest message failed, if it did")

    def __str__(self) -> str:
        return f"Destination {self.number} ({self.service})"


class Backlog(Destination):
    waiting: int


class Messages(Report):
    messages: list[Message]
    destinations: list[Backlog]

    def table(self) -> Table:
        return tabulate(Message, self.messages)

    def terminal_table(self) -> Table:
        return self.table().only("id created_at title delivered")

    def remarks(self) -> Iterable[str]:
        if not self.destinations:
            yield "TICKCONE_NOTIFY is not set here, so nothing is sent from here."
        for one in self.destinations:
            yield f"{one}: {one.waiting:,} waiting. {one.error or ''}".rstrip()


class Trial(Report):
    destinations: list[Destination]

    def table(self) -> Table:
        return tabulate(Destination, self.destinations)

    def terminal_table(self) -> Table:
        rows = ((one.number, one.service, one.error or "Sent.") for one in self.destinations)
        return Table(["number", "service", "outcome"], rows)

    def has_failures(self) -> bool:
        return any(one.error for one in self.destinations)
