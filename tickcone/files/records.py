"""JSON that holds a table, as tab-separated text."""

import re
from itertools import chain
from typing import Any

import orjson

from tickcone.errors import BadInput
from tickcone.files.cells import check_extent, text_of
from tickcone.files.dates import is_date
from tickcone.files.headings import role_of
from tickcone.prices.symbols import symbol_or_none

Record = dict[str, Any]

_START = re.compile(r"\s*[\[{]")
_OBJECT = re.compile(r'[\s\[]*\{\s*"')
_DEPTH = 4
_HEADINGS = {"t": "timestamp"}  # beside o, h, l, c and v


def json_text(text: str) -> str | None:
    """None if the text is not JSON, or holds no table."""
    if not _START.match(text):
        return None
    # Parsed JSON takes ten times the room, so it is measured first.
    check_extent((text.count("{") + text.count("[")) // 2, text.count(","))
    document = _parse(text)
    records = _records(document, _DEPTH)
    names: list[str] = list(dict.fromkeys(chain.from_iterable(records)))
    if not names:
        return None
    check_extent(len(records), len(records) * len(names))
    # The date comes first, where a header is looked for.
    names.sort(key=lambda name: role_of(_HEADINGS.get(name) or name) != "date")
    is_headed = names[0] != "0"
    rows = ([_scalar(record.get(name)) for name in names] for record in records)
    header = [[_HEADINGS.get(name, name) for name in names]] if is_headed else []
    return text_of(chain(_cash(document), header, rows))


def _parse(text: str) -> Any:
    if "NaN" in text or "Infinity" in text:  # which Python's own encoder writes
        text = re.sub(r"(?<=[:,\[ ])(?:NaN|-?Infinity)\b", "null", text)
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as fault:
        try:
            lines = [orjson.loads(line) for line in text.splitlines() if line.strip()]
        except orjson.JSONDecodeError:
            if not _OBJECT.match(text):
                return None
            raise BadInput(
                f"The JSON is broken on line {fault.lineno}: {fault.msg}. Correct it, or download "
                "it again, as CSV if you can."
            ) from None
    return lines if all(isinstance(line, dict) for line in lines) else None


def _records(node: Any, depth: int) -> list[Record]:
    if isinstance(node, list):
        if all(isinstance(row, list) for row in node):
            return [{str(place): cell for place, cell in enumerate(row)} for row in node]
        rows = [row for row in node if isinstance(row, dict)]
        if depth and rows and not any(role_of(name) == "date" for name in rows[0]):
            nested = [_records(row, depth - 1) for row in rows] if _nests(rows[0]) else []
            return list(chain.from_iterable(nested)) or rows
        return rows
    if not isinstance(node, dict) or not node or not depth:
        return []
    records = _by_shape(node) or _within(node, depth)
    about = {
        role: value
        for part in (node, *(v for k, v in node.items() if k.lower().startswith("meta")))
        for name, value in (part.items() if isinstance(part, dict) else ())
        if isinstance(value, str) and (role := role_of(name)) in ("symbol", "currency")
    }
    for role in about.keys() - set(map(role_of, records[0] if records else ())):
        for record in records:
            record[role] = about[role]
    return records


def _nests(record: Record) -> bool:
    """As in [{"symbol": "KO", "prices": [...]}], and not as a holding with its lots."""
    has_figures = any(isinstance(value, int | float) for value in record.values())
    return not has_figures and any(isinstance(value, list | dict) for value in record.values())


def _by_shape(node: Record) -> list[Record]:
    """pandas' layouts, and others in which dates or headings are the keys."""
    if all(isinstance(node.get(part), list) for part in ("columns", "data")):
        names = [str(tuple(n) if isinstance(n, list) else n) for n in node["columns"]]
        rows = [dict(zip(names, r, strict=False)) for r in node["data"] if isinstance(r, list)]
        index = node.get("index")
        return _dated(index, rows) if isinstance(index, list) else rows
    if is_date(next(iter(node))):
        rows = [row if isinstance(row, dict) else {"close": row} for row in node.values()]
        return _dated(list(node), rows)
    if all(isinstance(column, dict) and _is_flat(column.values()) for column in node.values()):
        keys = list(dict.fromkeys(chain.from_iterable(node.values())))
        if keys and (is_date(keys[0]) or keys[0].isdecimal()):
            check_extent(len(keys), len(keys) * len(node))
            return _dated(keys, [{name: node[name].get(key) for name in node} for key in keys])
    columns = {k: v for k, v in node.items() if isinstance(v, list) and v and _is_flat(v)}
    if len(columns) < 2 or len(set(map(len, columns.values()))) > 1:
        return []
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _within(node: Record, depth: int) -> list[Record]:
    """The longest table inside, or all of them if their keys are tickers."""
    tables = {key: rows for key, value in node.items() if (rows := _records(value, depth - 1))}
    if tables and all(key == key.upper() and symbol_or_none(key) for key in tables):
        return [{"symbol": key} | record for key, rows in tables.items() for record in rows]
    return max(tables.values(), key=len, default=[])


def _dated(keys: list[Any], rows: list[Record]) -> list[Record]:
    if not keys or not is_date(str(keys[0])):
        return rows
    return [{"date": key} | row for key, row in zip(keys, rows, strict=False)]


def _cash(document: Any) -> list[list[object]]:
    """A portfolio's cash stands beside its table of holdings."""
    cash = document.get("cash") if isinstance(document, dict) else None
    balances = cash if isinstance(cash, dict) else {"": cash}
    return [["Cash", f"{code} {size}e0"] for code, size in balances.items() if _scalar(size)]


def _is_flat(values: Any) -> bool:
    return not any(isinstance(value, list | dict) for value in values)


def _scalar(value: Any) -> object:
    return None if isinstance(value, list | dict) else value
