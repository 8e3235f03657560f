// The principal components of one ticker's columns.
import { tickerPath } from "../api.js";
import { chart } from "../charts/chart.js";
import { explainedChart, loadingsHeatMap, readings } from "../charts/components.js";
import { dateAxis, line } from "../charts/traces.js";
import { el } from "../dom.js";
import { capitalised, percent, plural } from "../format.js";
import { panel } from "../ui/panel.js";
import { period, someOf } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks } from "../ui/table.js";
import { usableColumns } from "./usable-columns.js";

function scoresChart({ dates, components: [first, second] }) {
  const caption = "Each pattern's strength on each day, where zero is the period's average.";
  return chart({ title: "The patterns over time", caption }, (colours) => ({
    data: [
      line("Pattern 2", dates, second.scores, colours.down, { width: 0.8 }),
      line("Pattern 1", dates, first.scores, colours.up, { width: 2 }),
    ],
    layout: {
      legend: { traceorder: "reversed" },
      xaxis: dateAxis(),
      yaxis: { hoverformat: ".2f" },
    },
  }));
}

export async function pcaTab(route, ticker) {
  const options = await usableColumns(ticker, route.signal);
  if (options.length < 2) return empty("The price never moved, so there are no patterns to find.");
  const span = period(route, ["1Y", "5Y", "10Y", "All"], "5Y");
  const columns = someOf(
    route,
    "columns",
    "Columns",
    options,
    options.map(([name]) => name),
    2,
  );
  const path = tickerPath(ticker.ticker, "pca");

  async function load(read) {
    const params = { start: span.start(ticker.last_date), columns: columns.value };
    const report = await read(path, params);
    const kept = `Two patterns keep ${percent(report.retained, 1)} of the movement in these ${report.variables.length} columns`;
    return [
      el("p.lead", `${kept}, over ${plural(report.observations, "day")}.`),
      readings(report),
      el("div.columns", explainedChart(report), loadingsHeatMap(report, "Column", capitalised)),
      scoresChart(report),
      csvLinks(["Loadings", path, params], ["Scores", path, { ...params, table: "scores" }]),
    ];
  }
  const about = "PCA boils columns that move alike down to a few patterns.";
  return panel(route, { title: "Principal components", about, controls: [span, columns], load });
}
