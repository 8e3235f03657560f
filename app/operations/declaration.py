"""What the declaration of an operation says.

It names its service and its models as `module:name`, so that a front end imports only what it
uses: `tickcone --help` nothing, and a command its own service.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

    from app.schemas.common import Report
    from app.services.context import Context


class Kind(Enum):
    """How the front ends treat the service's answer."""

    # A report, or the `Pages` of a long one, as JSON or CSV.
    READ = auto()
    # The same, from a model that may still be training. The service also takes a `Waiting`, and
    # returns (the report or the job that it waits for, any job that will change the report).
    FORECAST = auto()
    # The service queues a job. The API answers with it; a command runs it and prints its result.
    JOB = auto()
    # JSON that is never cached, or no content if there is no report.
    PLAIN = auto()


@dataclass(frozen=True)
class Operation:
    """The service is called as `service(ctx, *path parameters, file, request, waiting)`, less
    whatever this operation doesn't have."""

    id: str
    route: str  # as "GET /tickers/{sym}/trend"
    summary: str
    service: str
    request: str | None = None  # a `Query`, or a `Body` to be sent as JSON
    report: str | None = None  # of a job, its result
    kind: Kind = Kind.READ
    errors: tuple[int, ...] = ()  # statuses besides those that any call may answer with
    # Two operations may share a command, if the path of one has a parameter that the other lacks.
    command: str | None = None
    argument: str | None = None  # a field of the request that the command takes as its argument
    upload: str | None = None  # an example of the CSV file that it takes
    creates: str | None = None  # the address of what it makes, from the report's fields
    cacheable: bool = True  # False if the answer can change while stored data doesn't

    @property
    def method(self) -> str:
        return self.route.split()[0]

    @property
    def path(self) -> str:
        return self.route.split()[1]

    @property
    def path_parameters(self) -> list[str]:
        """Each has its type in `PATH_TYPES`."""
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def request_model(self) -> "type[BaseModel] | None":
        return resolve_name(self.request) if self.request else None

    @property
    def report_model(self) -> "type[Report] | None":
        return resolve_name(self.report) if self.report else None

    async def call(self, ctx: "Context", *arguments: object) -> Any:
        """Arguments that are None are left out."""
        return await resolve_name(self.service)(ctx, *(one for one in arguments if one is not None))
