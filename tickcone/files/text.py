"""An upload as lines of text, whatever its format."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

import chardet

from tickcone import limits
from tickcone.advice import joined
from tickcone.errors import BadInput, TooLarge
from tickcone.files.markup import markup_text
from tickcone.files.parquet import PARQUET_MARK, parquet_text
from tickcone.files.records import json_text
from tickcone.files.remedies import NAME_ENCODING
from tickcone.files.workbook import workbook_texts
from tickcone.files.xls import XLS_MARK, xls_texts

HEAD_LINES = 500  # titles and headers must end within this many lines
_LINE_LENGTH = 4 * limits.MIB
_PADDING = b"\0\x1a"  # left at the end by old programs
_PLAIN = dict.fromkeys("\0\x1a\ufeff\u200b\u200e\u200f", "")
_PLAIN |= dict(zip("０１２３４５６７８９．－", "0123456789.-", strict=True))
_QUOTED_LINES = 30
_QUOTED_CELL = re.compile(r'(?<![^,;\t|])"(?:[^"]|"")*+"(?![^,;\t|])')

# A price file has too few letters to tell all code pages apart, so the rest must be named.
_DETECTED = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_DETECTED += ["cp1252", "gb18030"]
# Python's codecs for host names and source code, of which some take hours over a large file.
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape"}


class Sheet(NamedTuple):
    """`lines[i]` is line i + 1. A text that ends with a line break ends with an empty line."""

    name: str | None
    lines: list[str]
    may_be_garbled: bool = False  # its code page was guessed


def read_sheets(data: bytes, encoding: str | None = None, advice: str = "") -> list[Sheet]:
    """`advice` ends the refusal of bytes that don't decode."""
    if len(data) > limits.UPLOAD_BYTES:
        raise TooLarge(f"The file is over {limits.UPLOAD_BYTES // limits.MIB} MiB. Split it.")
    if data.startswith(b"PK\x03\x04"):
        return [Sheet(name, _lines(text)) for name, text in workbook_texts(data)]
    if data.startswith(XLS_MARK):
        return [Sheet(name, _lines(text)) for name, text in xls_texts(data)]
    if data.startswith(PARQUET_MARK):
        return [Sheet(None, _lines(parquet_text(data)))]
    name = encoding or _detect(data)
    text = _decode(data, name, encoding, advice)
    is_guessed = not encoding and not (name or "").lower().startswith(("utf", "ascii"))
    return [Sheet(None, _lines(json_text(text) or markup_text(text) or text), is_guessed)]


def check_encoding(name: str) -> None:
    with suppress(LookupError, ValueError):
        if codecs.lookup(name).name not in _NOT_FOR_FILES and "0".encode(name):
            return
    raise BadInput(f"The encoding {name[:40]!r} is unknown. Use a name such as utf-8 or cp1251.")


def _decode(data: bytes, name: str | None, encoding: str | None, advice: str) -> str:
    with suppress(UnicodeError):
        if name:
            return data.decode(name).removeprefix("\ufeff")
    cause = (
        f"The file is neither text in {encoding or 'UTF-8, UTF-16, Windows-1252 or GBK'}, nor a "
        "workbook or Parquet. Unpack it if it is compressed, or save it as 'CSV UTF-8'."
    )
    raise BadInput(joined(cause, advice))


def _detect(data: bytes) -> str | None:
    return chardet.detect(
        data.rstrip(_PADDING),
        include_encodings=_DETECTED,
        max_bytes=limits.UPLOAD_BYTES,
        no_match_encoding="gb18030",  # which also keeps a Shift JIS file's cells apart
    )["encoding"]


def refusal_quoting(quoted: str, cause: str) -> BadInput:
    """`cause` quotes the file's words, which a wrong encoding may have garbled."""
    return BadInput(cause if quoted.isascii() else joined(cause, NAME_ENCODING))


def check_row_count(rows: int) -> None:
    if rows > limits.UPLOAD_ROWS:
        raise TooLarge(f"The file has more than {limits.UPLOAD_ROWS:,} rows. Split it.")


def _lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    check_row_count(text.count("\n") - HEAD_LINES)
    for odd, plain in _PLAIN.items():
        text = text.replace(odd, plain)
    lines = text.split("\n")
    if max(map(len, lines)) > _LINE_LENGTH:
        raise TooLarge(
            f"The file has a line of over {_LINE_LENGTH:,} characters. Put each row on a line."
        )
    if '"' in text:
        _join_quoted_breaks(lines)
    return lines


def _join_quoted_breaks(lines: list[str]) -> None:
    """Move a row whose quoted cell holds line breaks onto its first line, and blank the rest."""
    unbalanced = [at for at, line in enumerate(lines) if line.count('"') % 2]
    for first, last in zip(unbalanced[::2], unbalanced[1::2], strict=False):
        if last - first > _QUOTED_LINES:
            continue
        row = " ".join(lines[first : last + 1])
        # Two stray quotes also balance, but they don't enclose a cell.
        if '"' not in _QUOTED_CELL.sub("", row):
            lines[first : last + 1] = [row] + [""] * (last - first)
