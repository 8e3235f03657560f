// The close fitted to the date and other columns, and how the fit was found.
import { tickerPath } from "../api.js";
import { chart } from "../charts/chart.js";
import { dateAxis, line, pluck, priceAxis } from "../charts/traces.js";
import { el } from "../dom.js";
import { capitalised, count, day, inUnit, percent, price, significant, unit } from "../format.js";
import { figures } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { explained } from "../ui/remedies.js";
import { menu, period, someOf } from "../ui/settings.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { usableColumns } from "./usable-columns.js";

const MOST_STEPS = "10000";
const METHODS = [
  ["700", "Gradient descent, 700 steps"],
  [MOST_STEPS, "Gradient descent, 10,000 steps"],
  ["exact", "Exact"],
];
const MEANINGS = {
  intercept: "The fitted close with every column at zero",
  date: "Added for each calendar day",
  volume: "Added for each unit traded",
};

const fitChart = ({ fitted, currency }) =>
  chart({ title: `Close and fit${inUnit(currency)}`, tall: true }, (colours) => ({
    data: [
      line("Close", pluck(fitted, "date"), pluck(fitted, "close"), colours.up),
      line("Fit", pluck(fitted, "date"), pluck(fitted, "fitted"), colours.down, {
        width: 2,
        dash: "6px,3px",
      }),
    ],
    layout: { xaxis: dateAxis(), yaxis: priceAxis(fitted.at(-1).close) },
  }));

function lossChart({ loss }) {
  if (!loss.length)
    return el("p.note", "The exact method takes one step, so it has no loss curve.");
  const caption =
    "The error left after each step. A curve that has gone flat has little left to gain.";
  return chart({ title: "Loss curve", caption }, (colours) => ({
    data: [
      line(
        "Loss",
        loss.map((_, index) => index + 1),
        loss,
        colours.up,
        { width: 2 },
      ),
    ],
    layout: {
      xaxis: { title: { text: "Step" } },
      yaxis: { rangemode: "tozero", exponentformat: "power", hoverformat: ".4~g" },
    },
  }));
}

function coefficients(report) {
  const columns = [
    textColumn("Term", ([name]) => [
      capitalised(name),
      el("small", MEANINGS[name] ?? `Added for each 1 of the day's ${name}`),
    ]),
    numberColumn("Coefficient", ([, value]) => significant(value)),
  ];
  const terms = Object.entries({ ...report.coefficients, intercept: report.intercept });
  return el(
    "figure.stack.tight",
    el("h3", "The fitted formula"),
    table("Coefficients", columns, terms),
  );
}

export async function regressionTab(route, ticker) {
  const options = (await usableColumns(ticker, route.signal)).filter(([name]) => name !== "close");
  const span = period(route, ["1Y", "5Y", "10Y", "All"], "5Y");
  const features = someOf(route, "features", "Explain the close by", options, ["date"]);
  const method = menu(route, "method", "Method", METHODS);
  const path = tickerPath(ticker.ticker, "regression");

  function moreSteps() {
    const input = method.node.querySelector("select");
    const iterations = () => {
      input.value = MOST_STEPS;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    };
    return method.value === MOST_STEPS ? {} : { iterations };
  }

  async function load(read) {
    const descent = method.value !== "exact" && { method: "gradient", iterations: method.value };
    const params = { start: span.start(ticker.last_date), features: features.value, ...descent };
    const report = await read(path, params);
    return [
      el(report.converged ? "p.lead" : "p.problem", explained(report.summary, moreSteps())),
      figures(
        ["Fit (R²)", percent(report.r2, 1), "How much of the close's movement it follows"],
        [
          "Typical miss",
          `${price(Math.sqrt(report.mse))} ${unit(report.currency)}`,
          "The root of the mean squared error",
        ],
        ["Days used", count(report.observations), `${day(report.start)} to ${day(report.end)}`],
      ),
      fitChart(report),
      el("div.columns", lossChart(report), coefficients(report)),
      csvLinks(
        ["Coefficients", path, params],
        ["Fit", path, { ...params, table: "fitted" }],
        descent && ["Loss", path, { ...params, table: "loss" }],
      ),
    ];
  }
  return panel(route, { title: "Regression", controls: [span, features, method], load });
}
