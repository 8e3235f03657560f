// How the portfolio's forecast has done: on unseen days, in a backtest, and live.
import { post } from "../api.js";
import { announceChange } from "../changes.js";
import { monthsBefore } from "../dates.js";
import { el, fill } from "../dom.js";
import { MISSING, count, day, percent, plural } from "../format.js";
import { resultOf } from "../jobs.js";
import { liveRecord } from "../record/live.js";
import { field, whileBusy } from "../ui/controls.js";
import { badge, errorGap, figures, reasons, verdictBadge } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { problem } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { FORECASTERS } from "../words.js";
import { RIVALS } from "./saved.js";

const fitBadge = (fits) => (fits ? badge("Fits 5%", "up") : badge("Does not fit 5%", "down"));

const BREACHES = [
  textColumn("Forecast", (one) => RIVALS[one.forecaster] ?? FORECASTERS[one.forecaster], "wraps"),
  textColumn("Ahead", (one) => plural(one.horizon, "day")),
  numberColumn("Lost more than the 95% value at risk", (one) => [
    percent(one.rate, 1),
    el("small", `${count(one.breaches)} of ${count(one.windows)}`),
  ]),
  textColumn("Allowing for luck", (one) => fitBadge(one.fits)),
  numberColumn("The model's error beside it", (one) => errorGap(one.model_loss_ratio)),
  textColumn("The model", (one) => (one.model_verdict ? verdictBadge(one.model_verdict) : MISSING)),
];

export const breachTable = (breaches) => table("Breaches", BREACHES, breaches);

function recent({ evidence, model }) {
  return [
    el("p.row", verdictBadge(evidence.verdict), el("span.muted", `Model: ${FORECASTERS[model]}`)),
    el("p.lead", evidence.summary),
    evidence.verdict !== "too_little_data" &&
      figures(
        ["Value at risk passed", percent(evidence.breach_rate, 1), fitBadge(evidence.breaches_fit)],
        ["The 80% range held", percent(evidence.cover80), "Of past outcomes; 80% is ideal"],
        [
          "Error of the ranges",
          errorGap(evidence.loss_vs_baseline),
          `Beside the better baseline: ${RIVALS[evidence.baseline]}`,
        ],
      ),
  ];
}

export function trustPanel(route, question) {
  async function load(read) {
    const path = question.path("track-record");
    const [risk, record] = await Promise.all([question.ask(), read(path)]);
    if (!risk.points?.length) return null;
    return [
      recent(risk),
      el("h3", "Written down each night"),
      record.published
        ? [liveRecord(record), csvLinks(["Scores", path])]
        : el("p.hint", "Nothing yet. The nightly run does this for portfolios of real tickers."),
    ];
  }
  return panel(route, { title: "How far to trust it", follows: question.controls, load });
}

function backtestForm(portfolio, question) {
  const value = monthsBefore(portfolio.as_of ?? new Date().toISOString().slice(0, 10), 36);
  const start = el("input", { type: "date", name: "start", required: true, value });
  const [submit, outcome] = [el("button", "Run a backtest"), el("div")];

  async function run() {
    const say = (text) => fill(outcome, el("p.hint", text));
    say("Starting…");
    const horizons = [1, Number(question.days.value)];
    const job = await post("/backtests", { portfolio: portfolio.name, start: start.value, horizons });
    const result = await resultOf(job, ({ progress }) => say(`${percent(progress)} done.`));
    say(result ? "" : "The backtest was cancelled.");
    announceChange();
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, run).catch((error) => fill(outcome, problem(error)));
  };
  return [el("form.controls", { onsubmit }, field("Test from", start), submit), outcome];
}

export function backtestPanel(route, question, portfolio) {
  async function load(read) {
    const { backtests } = await read("/backtests");
    const newest = backtests.find((one) => one.portfolio === portfolio.name);
    if (!newest) return el("p.hint", "No backtest of this portfolio has been run yet.");
    const path = `/backtests/${newest.id}`;
    const { breaches, notes, start, created_at } = await read(path);
    return [
      el("p", `From ${day(start)}, with the weights held on ${day(created_at)}.`),
      breachTable(breaches),
      reasons(
        plural(notes.length, "note"),
        notes.map((note) => ["", note]),
      ),
      csvLinks(["Scores", path], ["Every forecast", `${path}/rows`]),
    ];
  }
  const about = "Today's weights, bought on each past day and held, beside the usual methods.";
  const section = panel(route, { title: "Backtest", about, load });
  section.append(...backtestForm(portfolio, question));
  return section;
}
