"""Keeping account numbers out of results and messages."""

import re

from tickcone.files.holdings.sections import Section

_ACCOUNT_WORD = re.compile(
    r"\b(?:account|acct|client|depot|konto|compte|cuenta|rekening)(?:nummer|number)?\b", re.I
)
_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*")
_HIDDEN = "…"
_DIGITS = 5  # fewer make a year, a strike or a quantity


def quoted(text: str) -> str:
    """For a message, without anything that could be an account number."""
    return repr(without_long_numbers(text[:200])[:40])


def without_long_numbers(text: str) -> str:
    return _WORD.sub(lambda word: _HIDDEN if _is_long(word[0]) else word[0], text)


def names_account(text: str) -> bool:
    """As "Account 2" and "Joint account …123" do, and "Home Depot" does not."""
    word = _ACCOUNT_WORD.search(text)
    return bool(word and (word.start() == 0 or re.search(r"\d{3}", text[word.end() :])))


def account_numbers(sections: list[Section]) -> set[str]:
    """Those in a column of accounts, and in the titles that speak of one."""
    texts = {section.cell(row, "account") for section in sections for row in section.rows}
    for section in sections:
        for row in section.rows:
            filled = list(filter(None, row.cells))
            if len(filled) < 3 and names_account(" ".join(filled)):
                texts.update(filled)
    return {word for text in texts for word in _WORD.findall(text) if _is_long(word)}


def without(numbers: set[str], text: str) -> str:
    return _WORD.sub(lambda word: _HIDDEN if word[0] in numbers else word[0], text)


def _is_long(word: str) -> bool:
    return sum(map(str.isdigit, word)) >= _DIGITS
