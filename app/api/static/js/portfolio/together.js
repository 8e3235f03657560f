// What moves the holdings, or the whole watchlist, together.
import { explainedChart, loadingsHeatMap, readings } from "../charts/components.js";
import { el } from "../dom.js";
import { count, day, listed, percent, plural } from "../format.js";
import { tickerLink } from "../route.js";
import { figures, reasons, skippedTickers } from "../ui/figures.js";
import { card, panel } from "../ui/panel.js";
import { menu, period, text } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks } from "../ui/table.js";
import { tickerMap } from "./map.js";
import { portfolioPath } from "./saved.js";

const LEAST_BARS = 30;
const FREQUENCIES = [
  ["auto", "Automatic"],
  ["daily", "Daily"],
  ["weekly", "Weekly"],
];
const HOLDINGS =
  "To try weights of your own, give each holding's symbol and its percentage or its value in " +
  "one currency, not its number of shares. What is short of 100% counts as cash. Leave out " +
  "thousands separators, and press Enter.";

/** "AAPL 60%, TLT: 40%" as the API wants it. */
const asWeights = (typed) =>
  listed(typed.replace(/\s+%/g, "%").replace(/([^\s,:;]+)[\s:]+(-?[$€£]?[\d.]+[%A-Za-z]*)(?=[\s,;]|$)/g, "$1:$2"));

const weightsUsed = (weights) =>
  Object.entries(weights)
    .map(([symbol, weight]) => `${symbol} ${percent(weight, 1)}`)
    .join(", ");

/** Real tickers if there are two, and else simulated ones: the API mixes them only on request. */
function comparable(tickers) {
  const long = tickers.filter(({ bars }) => bars >= LEAST_BARS);
  const real = long.filter(({ simulated }) => !simulated);
  return real.length >= 2 ? real : long.filter(({ simulated }) => simulated);
}

async function heldValues(read, name, group) {
  const known = new Set(group.map(({ ticker }) => ticker));
  const { holdings } = await read(portfolioPath(name));
  return holdings.filter(({ ticker }) => known.has(ticker));
}

function headline(report) {
  const step = report.frequency === "weekly" ? "week" : "day";
  const { components, variables, dates, portfolio_volatility: swing } = report;
  return figures(
    [
      "The strongest pattern",
      percent(components[0].explained),
      "Of all movement. The higher, the more these tickers act as one",
    ],
    [
      "Tickers compared",
      count(variables.length),
      `${plural(report.observations, step)}, ${day(dates[0])} to ${day(dates.at(-1))}`,
    ],
    swing !== null && [
      `Your typical ${step}`,
      `±${percent(swing, 1)}`,
      `About two ${step}s in three stay within this`,
    ],
  );
}

function findings(report, params) {
  const link = (symbol) => el("a", { href: tickerLink(symbol) }, symbol);
  return [
    headline(report),
    report.weights && el("p", `Weights used: ${weightsUsed(report.weights)}.`),
    reasons(
      `${plural(report.excluded.length, "ticker")} left out`,
      skippedTickers(report.excluded),
    ),
    readings(report),
    el(
      "div.columns",
      el("div.stack", explainedChart(report), tickerMap(report)),
      loadingsHeatMap(report, "Ticker", link),
    ),
    csvLinks(["Loadings", "/pca", params], ["Scores", "/pca", { ...params, table: "scores" }]),
  ];
}

/** The saved portfolio's values stand in for typed holdings. */
export function togetherPanels(route, name) {
  const span = period(route, ["1Y", "3Y", "5Y", "10Y"], "3Y");
  const frequency = menu(route, "frequency", "Returns", FREQUENCIES);
  const only = text(route, "tickers", "Only these tickers", "All");
  const weights = text(route, "weights", "Your holdings", name ? `Those of ${name}` : "Optional, such as AAPL 60%, KO 40%");

  async function load(read) {
    const { tickers } = await read("/tickers");
    const group = comparable(tickers);
    const held = name && !weights.value && !only.value ? await heldValues(read, name, group) : [];
    const named = held.length > 1 ? held.map(({ ticker }) => ticker) : listed(only.value);
    if ((named.length || group.length) < 2) {
      const text = `Comparing needs two real tickers, or two simulated ones, with ${LEAST_BARS} days of prices each.`;
      return empty(text, el("a", { href: "#/" }, "Add tickers"));
    }
    const simulated = group[0]?.simulated ? group.map(({ ticker }) => ticker) : [];
    const chosen = named.length
      ? tickers.filter(({ ticker }) => named.some((name) => name.toUpperCase() === ticker))
      : group;
    const ends = chosen.map(({ last_date }) => last_date).sort();
    const params = {
      tickers: named.length ? named : simulated,
      start: ends.length ? span.start(ends[Math.floor(ends.length / 2)]) : null,
      frequency: frequency.value,
      weights: asWeights(weights.value),
    };
    const report = await read("/pca", params);
    if (held.length < 2) return findings(report, params);
    const compared = held.filter(({ ticker, value }) => value && report.variables.includes(ticker));
    params.weights = compared.map(({ ticker, value }) => `${ticker}:${value.toPrecision(6)}`);
    return findings(await read("/pca", params), params);
  }

  return [
    card(
      "What to compare",
      HOLDINGS,
      [],
      el("div.controls", span.node, frequency.node, only.node, weights.node),
    ),
    panel(route, {
      title: "What moves together",
      about:
        "PCA finds the few patterns behind many tickers' returns. Tickers that follow the same pattern do little to spread your risk.",
      follows: [span, frequency, only, weights],
      load,
    }),
  ];
}
