"""Holdings as a DataFrame, and from any form in which a caller has them."""

from collections.abc import Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd

from tickcone.errors import BadInput
from tickcone.files import holdings as files
from tickcone.files.holdings import Holdings, Position, Uncovered
from tickcone.files.paths import read_bytes
from tickcone.files.results import Decimal
from tickcone.frames.arguments import one_of, warn
from tickcone.frames.columns import numbers_of, refuse_rows, require_columns
from tickcone.portfolio.rates import parse_currency

HoldingsLike: TypeAlias = (
    "str | PathLike[str] | bytes | Mapping[str, float] | pd.Series[Any] | pd.DataFrame"
)

_SIZES = ["quantity", "amount", "fraction"]
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".xlsx")


def read_holdings(
    source: str | PathLike[str] | bytes,
    *,
    decimal: Decimal | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Reads a broker's export of positions, or typed holdings, as the service does.

    Args:
        source: A file, a file's bytes, or text such as "10 AAPL, KO $500" or "60% KO, 40% PEP".
        decimal: "point" or "comma", for numbers that could be read either way.
        encoding: The text's encoding, such as "cp1252". By default it is detected.

    Returns:
        A row for each `ticker`, sized by its `quantity`, or else its `amount` in `currency`, or
        else its `fraction`. `kind` is "holding", "cash", or what has no prices, such as "option".

    Raises:
        BadInput: A holding can't be read. The message names its line.

    Example:
        >>> tickcone.read_holdings("10 KO, PEP $500, cash 20").kind.tolist()
        ['holding', 'holding', 'cash']
    """
    one_of("decimal", decimal, [*get_args(Decimal), None])
    found = files.read_holdings(_bytes_of(source), decimal=decimal, encoding=encoding)
    warn(found.notes)
    rows: list[tuple[Any, ...]] = [
        (one.symbol, "holding", one.quantity, one.amount, one.fraction, one.currency)
        for one in found.positions
    ]
    rows += [("cash", "cash", None, amount, None, unit) for unit, amount in found.cash.items()]
    rows += [(one.name, one.kind, None, one.value, None, one.currency) for one in found.uncovered]
    frame = pd.DataFrame(rows, columns=["ticker", "kind", *_SIZES, "currency"])
    return frame.astype(dict.fromkeys(_SIZES, float))


def holdings_of(given: HoldingsLike, cash: Mapping[str, float] | None) -> Holdings:
    if isinstance(given, Mapping | pd.Series):
        pairs = [(str(symbol), quantity) for symbol, quantity in given.items()]
        given = pd.DataFrame(pairs, columns=["ticker", "quantity"])
    found = (
        _from_frame(given)
        if isinstance(given, pd.DataFrame)
        else files.read_holdings(_bytes_of(given))
    )
    for code, amount in (cash or {}).items():
        if not isinstance(amount, Real) or not np.isfinite(float(amount)):
            raise BadInput(f"cash must hold amounts, as in {{'USD': 500}}, not {amount!r}.")
        currency = parse_currency(str(code))
        found.cash[currency] = found.cash.get(currency, 0) + amount
    return found


def _bytes_of(source: object) -> bytes:
    if isinstance(source, bytes):
        return source
    if isinstance(source, str) and not source.lower().endswith(_FILE_ENDINGS):
        return source.encode()
    if isinstance(source, str | PathLike):
        return read_bytes(Path(source).expanduser())
    raise BadInput("Give holdings as a file, as text such as '10 KO', or as {'KO': 10}.")


def _from_frame(frame: pd.DataFrame) -> Holdings:
    require_columns("holdings", frame, ["ticker"])
    frame = frame.reindex(columns=["ticker", "kind", *_SIZES, "currency"])
    kinds, sizes = (
        frame.kind.astype(object).fillna("holding"),
        np.array([numbers_of(frame[n]) for n in _SIZES]).T,
    )
    held = (kinds == "holding").to_numpy()
    refuse_rows(
        frame.ticker, held & np.isnan(sizes).all(axis=1), "has no quantity, amount or fraction."
    )
    refuse_rows(
        frame.ticker, held & frame.ticker.duplicated().to_numpy(), "is repeated. Add its rows up."
    )
    found = Holdings([], {}, [], [])
    for name, kind, row, code in zip(
        frame.ticker, kinds, sizes.tolist(), frame.currency, strict=True
    ):
        quantity, amount, fraction = (None if np.isnan(size) else size for size in row)
        currency = None if pd.isna(code) else parse_currency(str(code))
        if kind == "holding":
            found.positions.append(Position(str(name), quantity, amount, fraction, currency))
        elif kind == "cash":
            found.cash[currency] = found.cash.get(currency, 0) + (amount or 0)
        else:
            found.uncovered.append(Uncovered(str(name), str(kind), amount, currency))
    return found
