"""An upload as lines of text, whether it was a text file or a workbook."""

import re
from typing import NamedTuple

from charset_normalizer import from_bytes

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.workbook import workbook_texts

HEAD_LINES = 500  # titles and headers must end within this many lines
_LINE_LENGTH = 4 * limits.MIB
_PLAIN = dict.fromkeys("\0\x1a\ufeff\u200b\u200e\u200f", "")
_PLAIN |= dict(zip("０１２３４５６７８９．－", "0123456789.-", strict=True))
_QUOTED_LINES = 30
_QUOTED_CELL = re.compile(r'(?<![^,;\t|])"(?:[^"]|"")*+"(?![^,;\t|])')

# Left to choose among all code pages, the library misreads short files and is slow on long ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gbk"]


class Sheet(NamedTuple):
    """`lines[i]` is line i + 1. A text that ends with a line break ends with an empty line."""

    name: str | None
    lines: list[str]


def read_sheets(data: bytes, encoding: str | None = None) -> list[Sheet]:
    if len(data) > limits.UPLOAD_BYTES:
        raise TooLarge(f"The file is over {limits.UPLOAD_BYTES // limits.MIB} MiB. Split it.")
    if data.startswith(b"PK\x03\x04"):
        return [Sheet(name, _lines(text)) for name, text in workbook_texts(data)]
    matches = from_bytes(data, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=1.0)
    # The library's ranking can put "â‚¬5" above "€5", though bytes are not UTF-8 by chance.
    decoded = next(
        (m for m in matches if m.encoding == "utf_8" and "\0" not in str(m)), matches.best()
    )
    if decoded is None or "\0\0\0" in str(decoded)[:1000].rstrip("\0"):
        raise BadInput(
            "The file is neither text in UTF-8, UTF-16, Windows-1252 or GBK, nor an xlsx workbook. "
            "Unpack it if it is compressed, or save it as 'CSV UTF-8' or xlsx."
        )
    return [Sheet(None, _lines(str(decoded)))]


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
