// Each quarter's move, split among the price equation's terms.
import { tickerPath } from "../api.js";
import { chart, faded } from "../charts/chart.js";
import { pluck, priceAxis } from "../charts/traces.js";
import { quarterStart } from "../dates.js";
import { el } from "../dom.js";
import { day, inUnit, quarter, significant, withReadableDates } from "../format.js";
import { reasons } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { period } from "../ui/settings.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";

const FACTORS = {
  growth: ["Economic growth", "Economy"],
  inflation: ["Inflation", "Economy"],
  rate: ["Interest rate", "Economy"],
  earnings: ["Earnings a share", "Company"],
  scale: ["Scale of sales", "Company"],
  competition: ["Competition", "Company"],
  momentum: ["Momentum", "Price's own past"],
  volatility: ["Volatility", "Price's own past"],
};
const GUIDE =
  "A weight is what one unit of the factor adds to a day's price change. One that is within two " +
  "standard errors of zero may be chance.";

function contributionsChart({ contributions, currency }, lastClose) {
  const x = pluck(contributions, "quarter").map(quarter);
  const bars = (name, key, color, shape = "") => ({
    type: "bar",
    name,
    x,
    y: contributions.map((one) => (one.supported ? one[key] : null)),
    customdata: contributions.map((one) =>
      key === "noise" ? "" : ` ± ${significant(2 * one[`${key}_error`])}`,
    ),
    hovertemplate: "%{y}%{customdata}",
    marker: { color, pattern: { shape, fillmode: "overlay", size: 5 } },
  });
  const parts = (colours) => [
    bars("Economy (macro)", "macro", colours.up),
    bars("Company (micro)", "micro", colours.down),
    bars("Own past (technical)", "technical", colours.fan, "/"),
    bars("Unexplained (noise)", "noise", faded(colours.muted, 0.3)),
  ];
  const unsplit = (colours) => ({
    type: "bar",
    name: "Can't be split",
    x,
    y: contributions.map((one) => (one.supported ? null : one.price_change)),
    marker: { color: colours.surface, line: { color: colours.muted, width: 1 } },
    hoverinfo: "skip",
  });
  const isWhole = contributions.some((one) => !one.supported);
  const isSplit = contributions.some((one) => one.supported);
  const caption = [
    isSplit &&
      "Parts above zero count towards a rise, and parts below towards a fall. They add up to the diamond. ",
    isWhole && "An empty bar is a quarter whose move can't be split.",
  ];
  return chart(
    { title: `Each quarter's move${inUnit(currency)}`, caption, tall: true },
    (colours, width) => ({
      data: [
        ...(isSplit ? parts(colours) : []),
        ...(isWhole ? [unsplit(colours)] : []),
        {
          type: "scatter",
          mode: "markers",
          name: "Whole move",
          x,
          y: pluck(contributions, "price_change"),
          marker: {
            symbol: "diamond",
            size: Math.min(8, width / x.length / 1.5),
            color: colours.text,
          },
        },
      ],
      layout: {
        barmode: "relative",
        showlegend: true,
        xaxis: { type: "category", tickangle: 0, dtick: Math.ceil((x.length * 80) / width) },
        yaxis: { ...priceAxis(lastClose), zeroline: true },
      },
    }),
  );
}

function weightsTable({ weights, standard_errors: errors, true_weights: truth }) {
  const isClear = (name) => Math.abs(weights[name]) > 2 * errors[name];
  const columns = [
    textColumn("Factor", (name) => [FACTORS[name][0], el("small", FACTORS[name][1])], "wraps"),
    numberColumn("Weight", (name) => significant(weights[name])),
    numberColumn("Standard error", (name) => significant(errors[name])),
    truth && numberColumn("True weight", (name) => significant(truth[name])),
    textColumn("Evidence", (name) =>
      isClear(name) ? "Clear of zero" : el("span.muted", "May be chance"),
    ),
  ];
  return table("Weights", columns.filter(Boolean), Object.keys(weights));
}

export function factorsTab(route, ticker) {
  // The equation's own weights take many years to show through its noise.
  const span = period(route, ["2Y", "5Y", "10Y", "All"], ticker.simulated ? "All" : "5Y");
  const path = tickerPath(ticker.ticker, "factors");
  async function load(read) {
    const from = span.start(ticker.last_date);
    const params = { start: from && quarterStart(from) };
    const report = await read(path, params);
    const absent = report.unavailable.map((name) => [FACTORS[name][0], report.reasons[name]]);
    return [
      el("p.lead", `Fitted from ${day(report.start)} to ${day(report.end)}. ${report.summary}`),
      [report.period_note, report.split_note].map(
        (note) => note && el("p.note", withReadableDates(note)),
      ),
      reasons(
        `${absent.length} of the ${Object.keys(FACTORS).length} factors could not be used`,
        absent,
      ),
      contributionsChart(report, ticker.last_close),
      weightsTable(report),
      el("p.hint", GUIDE),
      csvLinks(["Contributions", path, params], ["Weights", path, { ...params, table: "weights" }]),
    ];
  }
  const about =
    "Each quarter's move, split among the economy, the company and the price's own past.";
  return panel(route, { title: "Factors", about, controls: [span], load });
}
