"""A DataFrame's columns as arrays. A cell that doesn't fit is refused with its column and row."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from tickcone.arrays import Days, Mask, NamedArrays, Vector
from tickcone.errors import BadInput
from tickcone.prices.symbols import standard_label


def plain_name(label: Hashable) -> str:
    """Column names count without regard to case, spaces and underscores."""
    return str(label).lower().replace(" ", "").replace("_", "")


def require_columns(what: str, frame: object, names: Iterable[str]) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"{what} must be a pandas DataFrame, not {type(frame).__name__}.")
    for name in names:
        if (count := list(frame.columns).count(name)) != 1:
            raise BadInput(f"{what} needs one column {name!r}, and has {count}. Rename or add it.")


def refuse_rows(column: "pd.Series[Any]", faulty: Mask, fault: str) -> None:
    if faulty.any():
        at = int(faulty.argmax())
        cell = str(column.iloc[at])[:40]
        raise BadInput(f"Column {column.name!r}, row {column.index[at]}: {cell!r} {fault}")


def numbers_of(column: "pd.Series[Any]") -> Vector:
    """NaN where a cell is missing."""
    if column.dtype.kind in "Mmbc":
        raise BadInput(f"Column {column.name!r} holds {column.dtype} values, not numbers. Drop it.")
    numbers: Vector = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    faulty = ~np.isfinite(numbers) & column.notna().to_numpy()
    refuse_rows(column, faulty, "is not a finite number. Correct it, or drop it.")
    return numbers


def days_of(column: "pd.Series[Any]") -> Days:
    """The day on each stamp's own clock, which for yfinance is the exchange's."""
    stamps = column
    if column.dtype.kind != "M":
        # As text, so that a number is not taken for nanoseconds and offsets may differ.
        text = column.astype(str).str.extract(r"^\s*(\d{4}-\d\d-\d\d|\d{8}$)")
        stamps = pd.to_datetime(text[0], format="ISO8601", errors="coerce")
    refuse_rows(column, stamps.isna().to_numpy(), "is not a date such as 2024-01-31. Convert it.")
    days: Days = stamps.dt.tz_localize(None).to_numpy("datetime64[D]")
    return days


def rows_by_ticker(column: "pd.Series[Any]") -> dict[str, Any]:
    refuse_rows(column, column.isna().to_numpy(), "is no ticker. Fill it in, or drop the row.")
    owners: dict[str, Any] = {}
    for label, rows in column.groupby(column.array).indices.items():
        symbol = standard_label(str(label))
        owners[symbol] = np.union1d(owners[symbol], rows) if symbol in owners else rows
    return owners


def stacked(tables: dict[str, NamedArrays]) -> pd.DataFrame:
    """Each ticker's columns, one below the other, after a `ticker` column."""
    names = list(next(iter(tables.values())))
    counts = [len(table[names[0]]) for table in tables.values()]
    columns = {name: np.concatenate([table[name] for table in tables.values()]) for name in names}
    return pd.DataFrame({"ticker": pd.array(list(tables), "str").repeat(counts), **columns})
