// Which of a ticker's columns can be analysed.
import { get, tickerPath } from "../api.js";
import { monthsBefore } from "../dates.js";
import { capitalised } from "../format.js";

/** As options for a control. Files may lack columns, and currencies have a volume of zero. */
export async function usableColumns(ticker, signal) {
  const start = monthsBefore(ticker.last_date, 12);
  const { prices } = await get(tickerPath(ticker.ticker, "prices"), { start }, signal);
  const varies = (name) =>
    new Set(prices.map((bar) => bar[name]).filter((value) => value !== null)).size > 1;
  const names = ["date", ...["open", "high", "low", "close", "volume"].filter(varies)];
  return names.map((name) => [name, capitalised(name)]);
}
