// Forecasts that were written down before their outcome was known.
import { el } from "../dom.js";
import { count, percent, plural } from "../format.js";
import { errorGap, figures, verdictBadge } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { empty } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { coverageChart, gainChart } from "./charts.js";

const held = (level) =>
  numberColumn(`${level}% range held`, (one) => {
    const [low, high] = [one[`cover${level}_low`], one[`cover${level}_high`]];
    return [
      percent(one[`cover${level}`]),
      low !== null && el("small", `could be ${percent(low)} to ${percent(high)}`),
    ];
  });

const COLUMNS = [
  textColumn("Ahead", (one) => plural(one.horizon, "day")),
  numberColumn("Graded", (one) => count(one.count)),
  held(80),
  held(95),
  numberColumn("Error beside baseline", (one) => errorGap(one.loss_vs_baseline)),
  textColumn("Verdict", (one) => verdictBadge(one.verdict)),
];

export function liveRecord(record, label = "Live record") {
  const graded = record.horizons.filter((one) => one.count);
  return [
    el("p.lead", record.summary),
    figures(
      ["Graded", count(record.graded), "Their outcome is known"],
      ["Waiting", count(record.pending), "Their day has not closed yet"],
      ["Late", count(record.late), "Written down too late to count"],
    ),
    graded.length > 0 && [
      el(
        "div.columns",
        coverageChart(
          graded,
          "Each mark should sit on its dashed line. Its stalk shows how far luck could have moved it.",
        ),
        gainChart(
          graded,
          [["Baseline", "loss_vs_baseline"]],
          "Above the dashed line beats the baseline. A stalk that crosses it may be luck.",
        ),
      ),
      table(label, COLUMNS, graded),
    ],
  ];
}

async function load(read) {
  const record = await read("/track-record");
  if (!record.published) return empty(record.summary);
  return [
    liveRecord(record),
    csvLinks(["Scores", "/track-record"], ["Newest forecasts", "/track-record/rows"]),
  ];
}

export function livePanel(route) {
  const about =
    "Forecasts written down each night, before anyone knew the outcome. This is the fairest test.";
  return panel(route, { title: "Live", about, load });
}

export function simulatedPanel(route) {
  const path = "/track-record/simulated";
  return panel(route, {
    title: "Simulated",
    about:
      "What the live record will look like, replayed on the made-up SIM- tickers. None of it enters the real record.",
    async load(read) {
      const record = await read(path);
      return record.graded
        ? [liveRecord(record, "Simulated record"), csvLinks(["Simulated scores", path])]
        : null;
    },
  });
}
