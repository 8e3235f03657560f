// The slower figures of the rows in view, each fetched once.
import { get, tickerPath } from "../api.js";
import { monthsBefore, quarterStart } from "../dates.js";

const TYPING_MS = 120;

export class Details {
  #signal;
  #known = new Map();
  #timer;

  constructor(signal) {
    this.#signal = signal;
  }

  /** Promises of the ticker's `forecast` (or why it has none), latest `quarter` and recent `prices`. */
  of(symbol) {
    if (!this.#known.has(symbol)) {
      const start = {};
      const promise = (name) => new Promise((resolve) => (start[name] = resolve));
      const promises = {
        forecast: promise("forecast"),
        quarter: promise("quarter"),
        prices: promise("prices"),
      };
      this.#known.set(symbol, { ...promises, start, asked: false });
    }
    return this.#known.get(symbol);
  }

  /** Waits a moment, so that rows which only flash by under the filter cost nothing. */
  fetchFor(tickers) {
    clearTimeout(this.#timer);
    const fetchNew = () => this.#fetch(tickers.filter(({ ticker }) => !this.of(ticker).asked));
    this.#timer = setTimeout(fetchNew, this.#known.size ? TYPING_MS : 0);
  }

  #fetch(tickers) {
    if (!tickers.length) return;
    const read = (path, params) => get(path, params, this.#signal);
    const all = read("/forecast", { tickers: tickers.map(({ ticker }) => ticker), wait: 0 });
    for (const { ticker, last_date } of tickers) {
      const own = (report) =>
        [...report.forecasts, ...report.skipped].find((one) => one.ticker === ticker);
      const trend = read(tickerPath(ticker, "trend"), { start: quarterStart(last_date) });
      this.of(ticker).asked = true;
      this.of(ticker).start.forecast(all.then(own));
      this.of(ticker).start.quarter(trend.then(({ quarters }) => quarters.at(-1)));
    }
    for (const { ticker, last_date } of tickers) {
      const recent = read(tickerPath(ticker, "prices"), { start: monthsBefore(last_date, 3) });
      this.of(ticker).start.prices(recent.then(({ prices }) => prices));
    }
  }
}
