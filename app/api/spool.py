"""An answer's body, on disk once it is long, for clients that each read at their own pace."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile, gettempdir

from tickcone.errors import Unavailable
from tickcone.limits import MIB


class Spool:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(max_size=MIB)  # noqa: SIM115 (see `close`)
        self.size = 0
        self.forgotten = 0  # how much of its beginning is gone

    @property
    def kept(self) -> int:
        return self.size - self.forgotten

    def append(self, part: bytes) -> None:
        with full_folder_reported():
            self._file.seek(self.kept)
            self._file.write(part)
            self._file.flush()
        self.size += len(part)

    def read(self, position: int, most: int = -1) -> bytes:
        self._file.seek(position - self.forgotten)
        return self._file.read(most)

    def forget(self) -> None:
        self._file.truncate(0)
        self.forgotten = self.size

    def close(self) -> None:
        self._file.close()


@contextmanager
def full_folder_reported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(
            f"Long requests and answers wait in {gettempdir()}, which failed: {error.strerror}. "
            "Free space there, or set TMPDIR."
        ) from error
