// The cells of a watchlist row.
import { refreshTicker, removeTicker } from "../actions.js";
import { announceChange } from "../changes.js";
import { drawing, el, fill } from "../dom.js";
import { capitalised, day, estimate, price, quarter, signedPercent, unit } from "../format.js";
import { tickerLink } from "../route.js";
import { button, iconButton } from "../ui/controls.js";
import { change, directed } from "../ui/figures.js";
import { reportingFailure } from "../ui/notices.js";
import { forecastVerdict, warnings } from "../ui/ticker-marks.js";
import { certainty, plainly, reportDay } from "../words.js";

const SPARK = { width: 96, height: 30 };
const REFUSALS = [
  ["like a yield", "A yield near zero"],
  ["needs daily", "Prices are not daily"],
  ["more history", "Too little history"],
];

function eventually(promise, show) {
  const node = el("div", { "aria-busy": "true" }, el("span.muted", "…"));
  promise
    .then(show)
    .catch((error) =>
      el("span.muted", { title: error.message }, error.name === "AbortError" ? "…" : "Not loaded"),
    )
    .then((content) => {
      fill(node, content);
      node.ariaBusy = null;
    });
  return node;
}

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

function sparkline(prices) {
  const closes = prices.map((bar) => bar.close);
  const [low, high] = [Math.min(...closes), Math.max(...closes)];
  const point = (value, index) =>
    `${(index / (closes.length - 1)) * SPARK.width} ${(high > low ? (high - value) / (high - low) : 0.5) * SPARK.height}`;
  return (
    closes.length > 1 &&
    drawing("spark", `0 0 ${SPARK.width} ${SPARK.height}`, `M${closes.map(point).join("L")}`)
  );
}

function trend(latest) {
  if (latest.bars < 2) return el("span.muted", "Too early", el("small", quarter(latest.quarter)));
  const strength = latest.beyond_noise ? "strong" : "may be chance";
  return [
    directed(latest.direction, capitalised(latest.direction)),
    el("small", `${quarter(latest.quarter)}, ${strength}`),
  ];
}

/** The reason is too long for a cell. It is on the ticker's page, where touch and keys reach it too. */
function noRange({ ticker, reason }) {
  const short = REFUSALS.find(([words]) => reason.includes(words))?.[1] ?? "See why";
  const why = el("a.muted", { href: tickerLink(ticker), title: plainly(reason) }, short);
  return el("span.muted", "No range", el("small", why));
}

function range(forecast) {
  if (forecast.reason) return noRange(forecast);
  const { points, last_close } = forecast;
  const ends = [points.at(-1).lo80, points.at(-1).hi80];
  return [
    ends.map((end) => estimate(end, last_close)).join(" – "),
    el("small", ends.map((end) => signedPercent(end / last_close - 1)).join(" to ")),
  ];
}

const nextReport = ({ next_report: report }) =>
  report
    ? el("small", { title: reportDay(report) }, `Report ${day(report.date)}, ${certainty(report)}`)
    : el("small", "No report date known");

function actions({ ticker, provider }) {
  const refresh = () => reportingFailure(() => refreshTicker(ticker));
  const remove = () =>
    reportingFailure(async () => (await removeTicker(ticker)) && announceChange());
  return [
    provider && iconButton("refresh", `Refresh ${ticker}`, refresh),
    iconButton("remove", `Remove ${ticker}`, remove),
  ];
}

export function columns(details, order, sortBy) {
  function sortable(by, label) {
    const active = order.by === by;
    const descending = active ? !order.descending : by !== "ticker";
    const heading = button(label, () => sortBy(`${descending ? "-" : ""}${by}`), "quiet");
    heading.id = `sort-${by}`;
    return { heading, sorted: active && (order.descending ? "descending" : "ascending") };
  }
  const later = (part, show) => (row) => eventually(details.of(row.ticker)[part], show);
  const verdict = (forecast) => forecast.evidence && forecastVerdict(forecast);
  return [
    { ...sortable("ticker", "Ticker"), kind: "symbol", cell: name },
    { ...sortable("last_close", "Last close"), kind: "close.number", cell: close },
    { ...sortable("change", "Change"), kind: "change.number", cell: (row) => change(row.change) },
    { heading: "Three months", kind: "path", cell: later("prices", sparkline) },
    { heading: "Quarter's trend", kind: "trend", cell: later("quarter", trend) },
    { heading: "10-day range", kind: "range.number", cell: later("forecast", range) },
    {
      heading: "Verdict and next report",
      kind: "verdict",
      cell: (row) => [later("forecast", verdict)(row), nextReport(row)],
    },
    { heading: el("span.unseen", "Actions"), kind: "actions", cell: actions },
  ];
}
