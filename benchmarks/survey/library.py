"""Every public function and method of the library. It fails if one is left out."""

import inspect
import re
import warnings
from functools import partial

import tickcone
from benchmarks.bench import clustered_walk
from tests.generated import as_csv

# Each line may use what the earlier ones named.
LINES = """
prices = tickcone.read_prices(folder / 'files')
reports = tickcone.read_reports(folder / 'dates.csv')
tickcone.trend(prices)
tickcone.pca(prices)
tickcone.briefing(prices)
model = tickcone.fit(prices, reports=reports)
model.forecast(prices)
model.forecast(prices, days=250)
model.odds(prices, price=100)
model.evidence(prices)
model.next_reports(prices)
model.save(folder / 'model.npz')
tickcone.load(folder / 'model.npz')
result = tickcone.backtest(prices, '2024-01-01')
tickcone.score(prices, result.rows)
holdings = tickcone.read_holdings(held)
portfolio = tickcone.Portfolio(prices, holdings)
portfolio.value
portfolio.risk(model)
portfolio.stress()
portfolio.backtest('2024-01-01')
"""


def functions(tickers, bars, folder):
    public = [name for name in tickcone.__all__ if inspect.isfunction(getattr(tickcone, name))]
    for kind in (tickcone.Model, tickcone.Portfolio):
        public += [name for name, one in vars(kind).items() if callable(one) and name[0] != "_"]
    assert {*public} <= {*re.findall(r"\.(\w+)\(", LINES)}

    (folder / "files").mkdir(exist_ok=True)
    symbols = [f"T{seed}" for seed in range(tickers)]
    for old in (folder / "files").iterdir():
        old.unlink()
    for seed, symbol in enumerate(symbols):
        (folder / "files" / f"{symbol}.csv").write_bytes(as_csv(clustered_walk(bars, seed)))
    dates = (f"{symbol},2024-{month:02}-01\n" for symbol in symbols for month in (2, 5, 8, 11))
    (folder / "dates.csv").write_text("ticker,date\n" + "".join(dates))
    names = {"tickcone": tickcone, "folder": folder}
    names["held"] = "\n".join(f"{symbol} $1000" for symbol in symbols[:200])
    warnings.simplefilter("ignore", tickcone.TickconeWarning)
    for line in LINES.strip().splitlines():
        yield line, partial(exec, line, names), False
