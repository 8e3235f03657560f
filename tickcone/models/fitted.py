"""A model with all that it needs to forecast, as a file of its own."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Self
from zipfile import BadZipFile

import numpy as np

from tickcone.arrays import NamedArrays
from tickcone.errors import BadInput
from tickcone.models.history import usable_histories
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.models.market import NO_MARKET, Market, market_of
from tickcone.models.table import FORMAT, MODELS
from tickcone.packing import pack, unpack
from tickcone.prices.reports import Report
from tickcone.prices.series import PriceSeries


@dataclass(frozen=True)
class Fitted:
    """`forecasters` has one for each of `symbols` or, if they were pooled, one for any ticker."""

    kind: type[Forecaster]
    options: FitOptions
    symbols: Sequence[str]
    forecasters: Sequence[Forecaster]
    market: Market = NO_MARKET  # of `symbols`, up to the fit
    reports: Mapping[str, Sequence[Report]] = field(default_factory=dict)  # as given to the fit

    def serving(self, symbol: str) -> Forecaster:
        if self.kind.learns_from != "ticker":
            return self.forecasters[0]
        if symbol not in self.symbols:
            raise BadInput(f"This {self.kind.title} was not fitted to {symbol}. Fit it again.")
        return self.forecasters[self.symbols.index(symbol)]

    def markets_for(self, tickers: Sequence[PriceSeries]) -> tuple[dict[str, Market], list[str]]:
        """The market that each ticker reads, by symbol; and the pool's tickers that one lacks.

        Where these tickers don't hold the whole pool, the market of the fit serves while it lasts,
        so that a forecast is the same alone.
        """
        if not self.kind.reads_market:
            return {series.symbol: NO_MARKET for series in tickers}, []
        pool = usable_histories(series for series in tickers if series.symbol in self.symbols)
        absent = [symbol for symbol in self.symbols if symbol not in pool]
        kept = {
            series.symbol: self.market
            for series in tickers
            if absent
            and series.calendar.closing_moments(series.bars.date[-1:])[0] < self.market.moments[-1]
        }
        if len(kept) == len(tickers):
            return kept, []
        market = market_of(list(pool.values()))
        return {series.symbol: market for series in tickers} | kept, absent

    def to_bytes(self) -> bytes:
        about = {"format": FORMAT, "model": self.kind.name, "symbols": self.symbols}
        arrays = {name: np.asarray(value) for name, value in (about | vars(self.options)).items()}
        arrays["reports"] = np.frombuffer(json.dumps(self.reports, default=str).encode(), np.uint8)
        arrays |= {f"market/{name}": array for name, array in vars(self.market).items()}
        for number, forecaster in enumerate(self.forecasters):
            arrays |= {f"{number}/{name}": one for name, one in forecaster.to_arrays().items()}
        return pack(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            parts: dict[str, NamedArrays] = defaultdict(dict)
            for path, array in unpack(data).items():
                folder, _, name = path.rpartition("/")
                parts[folder][name] = array
            about = {name: array.tolist() for name, array in parts[""].items()}
            if about["format"] > FORMAT or about["model"] not in MODELS:
                raise BadInput("A newer tickcone saved this model. Upgrade, or fit it again.")
            kind, symbols = MODELS[about["model"]], about["symbols"]
            count = len(symbols) if kind.learns_from == "ticker" else 1
            forecasters = [kind.from_arrays(parts[str(number)]) for number in range(count)]
            options = FitOptions(about["seed"], about["loss"])
            reports = {
                symbol: [Report(date.fromisoformat(day), *rest) for day, *rest in own]
                for symbol, own in json.loads(bytes(about["reports"])).items()
            }
            return cls(kind, options, symbols, forecasters, Market(**parts["market"]), reports)
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
            raise BadInput("The file is damaged, or is not a model that tickcone saved.") from None
