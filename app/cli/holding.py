"""The command that saves a portfolio from a file or from typed holdings."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.base import Invocation
from tickcone.errors import TickconeError
from tickcone.files.paths import SUFFIXES, read_bytes

if TYPE_CHECKING:
    from app.schemas.portfolios import Portfolio
    from app.services.context import Context


def hold(
    invocation: Invocation,
    name: Annotated[str, typer.Argument(help="The portfolio, which is made if it is new.")],
    holdings: Annotated[
        list[str], typer.Argument(help="A broker's file, or text such as '10 AAPL, KO $500'.")
    ],
) -> None:
    """Save a portfolio's holdings in place of its old ones, and download any missing prices."""
    from app.cli.progress import finished
    from app.schemas.portfolio_names import parse_name
    from app.services.jobs.queue import get_job
    from app.services.portfolios.saving import import_holdings
    from app.services.portfolios.values import one_portfolio

    async def work(ctx: "Context") -> "Portfolio":
        data = _file_or_text(" ".join(holdings))
        saved = await import_holdings(ctx, parse_name(name), data, invocation.request())
        if not saved.job:
            return saved
        try:
            await finished(ctx, await get_job(ctx, saved.job), "Downloading")
        except TickconeError as error:  # The holdings are kept all the same.
            saved.notes.append(str(error))
        priced = await one_portfolio(ctx, saved.name)
        return priced.model_copy(update={"notes": list(dict.fromkeys(saved.notes + priced.notes))})

    invocation.answer(work)


def _file_or_text(given: str) -> bytes:
    is_file = given.lower().endswith(tuple(SUFFIXES))
    with suppress(OSError):  # Typed holdings may be too long for a file's name.
        is_file = is_file or Path(given).exists()
    return read_bytes(Path(given)) if is_file else given.encode()
