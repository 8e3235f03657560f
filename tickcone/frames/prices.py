"""Frames of prices in the layouts that people have, turned into series and back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tickcone.arrays import Indices, Mask, NamedArrays
from tickcone.errors import BadInput
from tickcone.files.trading_days import refuse_sparse
from tickcone.frames.arguments import warn
from tickcone.frames.columns import days_of, numbers_of, plain_name, rows_by_ticker, stacked
from tickcone.prices.adjustment import Adjusted, adjust
from tickcone.prices.bars import MAX_VOLUME, Bars
from tickcone.prices.exchanges import calendar_from_dates, unit_from_symbol
from tickcone.prices.payout_columns import (
    ALREADY_HELD,
    EVENT_ROLES,
    HELD,
    RAW,
    Events,
    odds_held_by,
)
from tickcone.prices.payouts import checked_payouts
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import mended_dividends
from tickcone.prices.screening import screen
from tickcone.prices.series import PriceSeries
from tickcone.prices.symbols import standard_label

Prices: TypeAlias = "pd.DataFrame | pd.Series[Any]"

UNNAMED = "UNNAMED"
# In a frame's `attrs`: its bars have been through screening, or the caller declined it.
_AS_GIVEN = "tickcone_as_given"
# Also there: the tickers whose closes alone give their total return, so that no column need say so.
_NOTHING_TO_ADD = "tickcone_nothing_to_add"
_BAR_COLUMNS = ("open", "high", "low", "close", "volume")
_ROLES = {
    **{name: name for name in (*_BAR_COLUMNS, "split")},
    **dict.fromkeys(("dividend", "dividends"), "dividend"),
    **dict.fromkeys(("capitalgain", "capitalgains"), "capital_gain"),
    **dict.fromkeys(("date", "datetime", "timestamp", "ds"), "date"),
    **dict.fromkeys(("ticker", "symbol", "uniqueid"), "ticker"),
    "adjclose": "adjusted",
    "stocksplits": "split",
    "y": "close",
}


def series_of(prices: Prices, *, screened: bool = True) -> list[PriceSeries]:
    """Each ticker that has a close, in the order of the symbols."""
    if isinstance(prices, pd.Series):
        prices = prices.to_frame(prices.name or UNNAMED)
    if not isinstance(prices, pd.DataFrame):
        raise BadInput(
            f"prices must be a pandas DataFrame, not {type(prices).__name__}. "
            "tickcone.read_prices reads a file."
        )
    tables: dict[str, NamedArrays] = {}
    for label, table in _tables(prices) if len(prices) else ():
        if tables.setdefault(symbol := standard_label(label), table) is not table:
            raise BadInput(f"prices has {symbol} twice, once as {label!r}. Drop one.")
    remarks: list[str] = []
    found = [_series(name, table, prices.attrs, remarks) for name, table in sorted(tables.items())]
    warn(remarks)
    if not (tickers := [series for series in found if series]):
        raise BadInput("prices has no row with a date and a close. Check that it was loaded.")
    if empty := sorted(tables.keys() - {series.symbol for series in tickers}):
        warn([f"{symbol} was left out. It has no close." for symbol in empty])
    return screened_series(tickers) if screened and not prices.attrs.get(_AS_GIVEN) else tickers


def screened_series(tickers: Sequence[PriceSeries]) -> list[PriceSeries]:
    """Less their bad prints and unit flips, as an import into the service would store them."""
    results, remarks = [], []
    for series in tickers:
        unit = unit_from_symbol(series.symbol.upper(), series.calendar_name)
        bars, held, notes, _ = screen(series.bars, series.actions, Bars.empty(), unit)
        checked = checked_payouts(bars, mended_dividends(series.actions, series.bars, bars), unit)
        known = series.payouts_known - checked.doubted
        results.append(replace(series, bars=bars, actions=checked.actions, payouts_known=known))
        notes += checked.notes
        notes += [f"The bar of {day} was left out. {reason}" for day, reason in held]
        remarks += [f"{series.symbol}: {note}" for note in notes]
    remedy = "tickcone.read_prices(prices, screen=False)"
    warn([remark.replace("screen=false", remedy) for remark in remarks])
    return results


def frame_of(tickers: Sequence[PriceSeries]) -> pd.DataFrame:
    """The long layout, with a column for splits or dividends only if there are any.

    A dividend is NaN on a day for which it is not known whether one was paid.
    """
    kinds = {action.kind for series in tickers for action in series.actions}
    unknown = {one.symbol: _days_in_doubt(one) for one in tickers}
    if any(days.any() and not days.all() for days in unknown.values()):
        kinds.add("dividend")
    tables = {}
    for series in tickers:
        table: NamedArrays = dict(vars(series.bars))
        for kind in sorted(kinds):
            table[kind] = np.zeros(len(series.bars))
        for day, kind, value in series.actions:
            at = np.searchsorted(series.bars.date, np.datetime64(day))
            table[kind][at : at + 1] += value
        if "dividend" in table:
            table["dividend"][unknown[series.symbol]] = np.nan
        tables[series.symbol] = table
    frame = stacked(tables)
    frame.attrs[_AS_GIVEN] = True
    complete = [symbol for symbol, days in unknown.items() if not days.any()]
    if complete and "dividend" not in kinds:
        frame.attrs[_NOTHING_TO_ADD] = complete
    return frame


def _days_in_doubt(series: PriceSeries) -> Mask:
    unknown = ~series.payouts_known.holds_all_up_to(series.bars.date)
    unknown[0] = unknown[:2].all()  # No return leads to the first bar.
    return unknown


def _role(label: object) -> str | None:
    return _ROLES.get(plain_name(label))


def _tables(frame: pd.DataFrame) -> Iterator[tuple[str, NamedArrays]]:
    if frame.columns.nlevels > 1:
        return _from_two_levels(frame)
    frame = _with_index_as_columns(frame)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise BadInput(f"prices has two columns {repeated!r}. Drop or rename one.")
    # Y and LOW are tickers too, so only a column of tickers or a plain close makes them fields.
    names = set(map(plain_name, frame.columns))
    if names & {"close", "adjclose"} or "ticker" in map(_role, names) or names == {"ds", "y"}:
        return _from_fields(frame)
    if {"open", "high"} <= names:
        raise BadInput("prices has an open and a high but no column 'close'. Rename or add it.")
    (dates,) = (label for label in frame.columns if _role(label) == "date")
    days = days_of(frame[dates])
    return (
        (str(label), {"date": days, "close": numbers_of(frame[label])})
        for label in frame.columns.drop(dates)
    )


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """With exactly one column of dates. The index stays too, so that errors can cite its rows."""
    for level, name in enumerate(frame.index.names):
        values, roles = frame.index.get_level_values(level), set(map(_role, frame.columns))
        role = _role(name) or (None if values.dtype.kind in "iuf" else "date")
        if frame.index.nlevels > 1 and values.dtype.kind != "M":
            role = _role(name) or "ticker"
        if role in ("date", "ticker") and role not in roles:
            frame = frame.assign(**{role: values})
    if (count := list(map(_role, frame.columns)).count("date")) != 1:
        raise BadInput(f"prices needs one column 'date' or an index of dates, and has {count}.")
    return frame


def _from_fields(frame: pd.DataFrame, symbol: str = UNNAMED) -> Iterator[tuple[str, NamedArrays]]:
    labels: dict[str, Any] = {}
    for label in frame.columns:
        if (role := _role(label)) and labels.setdefault(role, label) != label:
            raise BadInput(
                f"Columns {labels[role]!r} and {label!r} both hold the {role}. Drop one."
            )
    odds_held = odds_held_by({role: str(label) for role, label in labels.items()})
    if "close" not in labels and "adjusted" in labels:
        labels["close"], odds_held = labels.pop("adjusted"), HELD
    if "close" not in labels:
        listed = ", ".join(map(str, frame.columns[:12]))
        raise BadInput(f"prices has no column 'close' among {listed}. Rename or add it.")
    owners = labels.pop("ticker", None)
    table: NamedArrays = {
        role: (days_of if role == "date" else numbers_of)(frame[label])
        for role, label in labels.items()
    }
    if odds_held == HELD or labels.keys() & {"adjusted", *EVENT_ROLES}:
        table["odds_held"] = np.full(len(frame), odds_held)
    groups = {symbol: slice(None)} if owners is None else rows_by_ticker(frame[owners])
    for name, rows in groups.items():
        yield name, {role: values[rows] for role, values in table.items()}


def _from_two_levels(frame: pd.DataFrame) -> Iterator[tuple[str, NamedArrays]]:
    """What `yfinance.download` gives: fields over tickers, or tickers over fields."""
    levels = [frame.columns.unique(level) for level in range(frame.columns.nlevels)]
    has_close = [bool({"close", "adjclose"} & set(map(plain_name, labels))) for labels in levels]
    if len(levels) != 2 or sum(has_close) != 1:
        raise BadInput("Columns of several levels need one of tickers and one with 'Close'.")
    level = has_close.index(False)
    for symbol in levels[level]:
        part = pd.DataFrame(frame.xs(symbol, axis=1, level=level))
        yield from _from_fields(_with_index_as_columns(part), str(symbol))


def _series(
    symbol: str, table: NamedArrays, attrs: Mapping[Any, Any], remarks: list[str]
) -> PriceSeries | None:
    missing = np.full(len(table["date"]), np.nan)
    values = np.array([table.get(name, missing) for name in _BAR_COLUMNS])
    values[-1, (values[-1] < 0) | (values[-1] > MAX_VOLUME)] = np.nan
    values[-1] = values[-1].round()
    given, priced = Bars(table["date"], *values), np.flatnonzero(np.isfinite(table["close"]))
    rows = priced[_in_order(symbol, given[priced])]
    if not len(bars := given[rows]):
        return None
    try:
        refuse_sparse(bars.date)
    except BadInput as refusal:
        raise BadInput(f"{symbol}: {refusal}") from None
    read = Adjusted(bars, [], [])
    if "odds_held" in table:
        ours = attrs.get(_AS_GIVEN) and table["odds_held"][0] < 0
        events = Events.of(table["date"], table, RAW if ours else table["odds_held"][0])
        read = adjust(bars, table.get("adjusted", missing)[rows], events)
    known = read.payouts_known
    if "dividend" not in table and symbol in attrs.get(_NOTHING_TO_ADD, []):
        known = Periods.spanning(bars.date)
    remarks += [f"{symbol}: {note}" for note in read.notes if note != ALREADY_HELD]
    calendar = calendar_from_dates(symbol.upper(), bars.date)
    return PriceSeries(symbol, calendar, read.bars, read.actions, payouts_known=known)


def _in_order(symbol: str, bars: Bars) -> Indices:
    """Identical rows on one date count once, as they do in a file."""
    _, first, group = np.unique(bars.date, return_index=True, return_inverse=True)
    if len(first) < len(bars) and (differs := bars.close != bars.close[first[group]]).any():
        raise BadInput(
            f"{symbol} has rows with different closes on {bars.date[differs][0]}. Keep one row a "
            "day, or add a column 'ticker' if these are several tickers."
        )
    return first
