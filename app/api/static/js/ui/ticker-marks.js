// What the watchlist and a ticker's page both say about a ticker.
import { capitalised, day } from "../format.js";
import { certainty } from "../words.js";
import { badge, verdictBadge } from "./figures.js";

export const FORECAST_BARS = 60;

export const warnings = (ticker) => [
  ticker.last_error && badge("Failed", "down", ticker.last_error),
  ticker.stale && badge("Stale", "muted", `No new price since ${day(ticker.last_date)}`),
];

export const reportBadge = (report) =>
  badge(capitalised(certainty(report)), report.confirmed ? "notable" : "muted");

/** A baseline can't be judged against itself. */
export function forecastVerdict({ model, evidence }) {
  const isBaseline = model === evidence.baseline && evidence.verdict !== "too_little_data";
  const mark = isBaseline ? badge("Baseline range") : verdictBadge(evidence.verdict);
  mark.title = evidence.summary;
  return mark;
}
