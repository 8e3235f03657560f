"""Price files on disk."""

from pathlib import Path

from tickcone import limits
from tickcone.errors import BadInput, TooLarge

SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet"}


def price_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.UPLOAD_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None
    if len(data) > limits.UPLOAD_BYTES:
        raise TooLarge(f"{path.name} is over {limits.UPLOAD_BYTES // limits.MIB} MiB. Split it.")
    return data
