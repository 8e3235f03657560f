// The cells of a watchlist row.
import { refreshTicker, removeTicker } from "../actions.js";
import { announceChange } from "../changes.js";
import { drawing, el } from "../dom.js";
import {
  MISSING,
  capitalised,
  day,
  estimate,
  price,
  quarter,
  signedPercent,
  swing,
  unit,
  withReadableDates,
} from "../format.js";
import { tickerLink } from "../route.js";
import { button, iconButton } from "../ui/controls.js";
import { badge, change, directed, verdictBadge } from "../ui/figures.js";
import { reportingFailure } from "../ui/notices.js";
import { warnings } from "../ui/ticker-marks.js";
import { certainty, reportDay } from "../words.js";

const SPARK = { width: 76, height: 22 };
// By the reason's code.
const REFUSALS = {
  yield_near_zero: "A yield near zero",
  not_daily: "Prices are not daily",
  too_little_history: "Too little history",
  rarely_traded: "Rarely traded",
};

/** By the API's name for each column: its heading, and whether the largest come first. */
export const SORTABLE = {
  ticker: ["Ticker", false],
  last_close: ["Last close", true],
  change: ["Change", true],
  three_months: ["Three months", true],
  trend: ["Quarter's trend", true],
  range: ["10-day range", true],
  volatility: ["Volatility", true],
  verdict: ["Verdict", true],
  next_report: ["Next report", false],
};

const name = (ticker) => [
  el("a", { id: `open-${ticker.ticker}`, href: tickerLink(ticker.ticker) }, ticker.ticker),
  warnings(ticker),
  el("small", { title: ticker.name }, ticker.name ?? (ticker.source === "file" && "From a file")),
];

const close = (ticker) => [
  `${price(ticker.last_close)} `,
  el("span.muted", unit(ticker.currency)),
  el("small", day(ticker.last_date)),
];

function sparkline(closes) {
  const [low, high] = [Math.min(...closes), Math.max(...closes)];
  const point = (value, index) =>
    `${(index / (closes.length - 1)) * SPARK.width} ${(high > low ? (high - value) / (high - low) : 0.5) * SPARK.height}`;
  return (
    closes.length > 1 &&
    drawing("spark", `0 0 ${SPARK.width} ${SPARK.height}`, `M${closes.map(point).join("L")}`)
  );
}

const threeMonths = ({ past }) => [
  sparkline(past.closes),
  el("small", signedPercent(past.three_months)),
];

function trend({ past }) {
  if (!past.trend) return el("span.muted", "Too early", el("small", quarter(past.quarter)));
  return [
    directed(past.trend, capitalised(past.trend)),
    el("small", `${quarter(past.quarter)}, ${past.beyond_noise ? "strong" : "may be chance"}`),
  ];
}

/** The reason is too long for a cell. It is on the ticker's page, where touch and keys reach it too. */
function noRange({ ticker, no_outlook: reason }) {
  const short = REFUSALS[reason.code] ?? "See why";
  const why = el("a.muted", { href: tickerLink(ticker), title: withReadableDates(reason) }, short);
  return el("span.muted", "No range", el("small", why));
}

function range(row) {
  if (!row.outlook) return noRange(row);
  const ends = [row.outlook.lo80, row.outlook.hi80];
  return [
    ends.map((end) => estimate(end, row.last_close)).join(" – "),
    el("small", ends.map((end) => signedPercent(end / row.last_close - 1)).join(" to ")),
  ];
}

const volatility = ({ outlook }) => (outlook ? swing(outlook.volatility) : MISSING);

/** A baseline can't be judged against itself. */
const verdict = ({ outlook }) =>
  outlook &&
  (outlook.verdict === "baseline" ? badge("Baseline range") : verdictBadge(outlook.verdict));

const nextReport = ({ next_report: report }) =>
  report
    ? [el("span", { title: reportDay(report) }, day(report.date)), el("small", certainty(report))]
    : el("span.muted", "Not known");

function actions({ ticker, provider }) {
  const refresh = () => reportingFailure(() => refreshTicker(ticker));
  const remove = () =>
    reportingFailure(async () => (await removeTicker(ticker)) && announceChange());
  return [
    provider && iconButton("refresh", `Refresh ${ticker}`, refresh),
    iconButton("remove", `Remove ${ticker}`, remove),
  ];
}

export function columns(sort, sortBy) {
  function sortable(by, kind, cell) {
    const [label, largestFirst] = SORTABLE[by];
    const sorted = { [by]: "ascending", [`-${by}`]: "descending" }[sort];
    const descending = sorted ? sorted === "ascending" : largestFirst;
    const heading = button(label, () => sortBy(`${descending ? "-" : ""}${by}`), "quiet");
    heading.id = `sort-${by}`;
    return { heading, sorted, kind, cell };
  }
  return [
    sortable("ticker", "symbol", name),
    sortable("last_close", "close.number", close),
    sortable("change", "change.number", (row) => change(row.change)),
    sortable("three_months", "path", threeMonths),
    sortable("trend", "trend", trend),
    sortable("range", "range.number", range),
    sortable("volatility", "volatility.number", volatility),
    sortable("verdict", "verdict", verdict),
    sortable("next_report", "report", nextReport),
    { heading: el("span.unseen", "Actions"), kind: "actions", cell: actions },
  ];
}
