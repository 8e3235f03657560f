"""Turns a driver's error into its cause and remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

from tickcone.errors import Unavailable


class DatabaseAway(Unavailable):
    """The same request may work in a moment."""


class DatabaseUnreachable(DatabaseAway):
    """No server answers at that address, perhaps because it is still starting."""


class DatabaseUnusable(DatabaseAway):
    """Waiting won't help: someone must mend what the message names."""


class DatabaseUnwritable(DatabaseUnusable):
    """It still answers reads."""


_ADDRESS = "Check TICKCONE_DATABASE_URL"
# By SQLite's primary result codes, which are names here, and MySQL's error numbers.
_CAUSES: list[tuple[set[str | int], type[DatabaseAway], str]] = [
    ({"FULL", 3, 1021, 1114}, DatabaseUnwritable, "The database's disk is full ({}). Free space."),
    (
        {"IOERR", 1030},
        DatabaseUnwritable,
        "The database's disk refused an operation ({}). Check that it is not full or failing.",
    ),
    (
        {"READONLY", 1036, 1290, 1792, 1836},
        DatabaseUnwritable,
        "The database is read-only ({}). Let tickcone write to it; for SQLite, to its folder too.",
    ),
    (
        {"CANTOPEN", "PERM"},
        DatabaseUnusable,
        f"The database's file can't be opened ({{}}). {_ADDRESS}, and who may write there.",
    ),
    ({"NOTADB"}, DatabaseUnusable, f"That file is no SQLite database ({{}}). {_ADDRESS}."),
    ({"CORRUPT"}, DatabaseUnusable, "The database's file is damaged ({}). Restore a backup."),
    (
        {1045, 1698, 1862, 3118},
        DatabaseUnusable,
        f"The database refused the user or the password ({{}}). {_ADDRESS} and "
        "TICKCONE_DATABASE_PASSWORD_FILE.",
    ),
    (
        {1044, 1130, 1142, 1143},
        DatabaseUnusable,
        "The database's user lacks a privilege ({}). Check the database's name, or grant it.",
    ),
    ({1049}, DatabaseUnusable, "There is no such database ({}). Create it, or check its name."),
    (
        {2002, 2003, 2005, 2013},
        DatabaseUnreachable,
        "The database can't be reached ({}). Check that it runs, and its host and port.",
    ),
]


@contextmanager
def outages_reported() -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        cause = error.orig
        name = getattr(cause, "sqlite_errorname", None)
        code = name.split("_")[1] if name else next(iter(getattr(cause, "args", ())), None)
        for codes, kind, message in _CAUSES:
            if code in codes:
                raise kind(message.format(cause)) from error
        if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.InternalError):
            raise _away(cause) from error
        raise
    except (exc.TimeoutError, TimeoutError, ConnectionError) as error:
        raise _away("it gave no answer") from error


def _away(cause: object) -> DatabaseAway:
    return DatabaseAway(f"The database is not available ({cause}). Try again shortly.")
