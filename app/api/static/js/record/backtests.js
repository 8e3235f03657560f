// Forecasts replayed through the past.
import { el } from "../dom.js";
import { count, day, percent, plural } from "../format.js";
import { breachTable } from "../portfolio/trust.js";
import { errorGap, reasons, skippedTickers } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { menu } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { FORECASTERS, modelChoices } from "../words.js";
import { coverageChart, gainChart } from "./charts.js";
import { oddsRecord } from "./odds.js";
import { situations } from "./situations.js";

const RIVALS = modelChoices(({ isBaseline }) => isBaseline).map(([name]) => name);
const LUCK = {
  better: ["up", "more than luck"],
  worse: ["down", "more than bad luck"],
  no_better: ["", "may be luck"],
  too_little_data: ["", "too little data"],
};
const GUIDE =
  "The baselines are simple rules: a fixed band around the last price, a band that follows recent " +
  "swings, and textbook models of changing swings, such as GARCH. Error is the pinball loss, which " +
  "punishes ranges both for missing and for being needlessly wide.";

function versus(rival) {
  return numberColumn(`Error beside ${FORECASTERS[rival]}`, (score) => {
    const [tone, words] = LUCK[score[`vs_${rival}_verdict`]] ?? ["", ""];
    return [el(`span.${tone}`, errorGap(score[`vs_${rival}`])), el("small", words)];
  });
}

function results(backtest, symbol) {
  const scores = (symbol ? backtest.scores : backtest.pooled).filter(
    ({ forecaster }) => forecaster === backtest.model,
  );
  if (!scores.length) return empty("No forecast in this period could be graded.");
  const rivals = RIVALS.filter(
    (rival) => rival !== backtest.model && scores.some((score) => score[`vs_${rival}`] !== null),
  );
  const columns = [
    textColumn("Ahead", (score) => plural(score.horizon, "day")),
    numberColumn("Graded", (score) => count(score.windows)),
    numberColumn("80% held", (score) => percent(score.cover80, 1)),
    numberColumn("95% held", (score) => percent(score.cover95, 1)),
    ...rivals.map(versus),
  ];
  return [
    el(
      "div.columns",
      coverageChart(
        scores,
        "Each mark should sit on its dashed line. Below it the ranges were too narrow; above it, too wide.",
      ),
      gainChart(
        scores,
        rivals.map((rival) => [FORECASTERS[rival], `vs_${rival}`]),
        "Above the dashed line, the model beat that baseline.",
      ),
    ),
    table("Backtest scores", columns, scores),
    el("p.hint", GUIDE),
    situations(scores),
  ];
}

const described = ({ id, model, start, tickers, portfolio, refit }) =>
  `${id}: ${FORECASTERS[model]} from ${day(start)}, ${portfolio ?? plural(tickers.length, "ticker")}${refit === "never" ? ", trained once" : ""}`;

export function backtestPanel(route) {
  let shown;
  async function load(read, { reload }) {
    const { backtests } = await read("/backtests");
    if (!backtests.length) return empty("No backtest has been run yet. Start one below.");
    const which = menu(
      route,
      "backtest",
      "Backtest",
      backtests.map((one) => [String(one.id), described(one)]),
    );
    const { tickers, portfolio } = backtests.find(({ id }) => String(id) === which.value);
    // The choice of a ticker belongs to the backtest that it was made for.
    if (portfolio || (shown && shown !== which.value)) route.set("ticker", "");
    shown = which.value;
    const symbol = menu(route, "ticker", "Ticker", [
      ["", "All together"],
      ...tickers.map((name) => [name, name]),
    ]);
    for (const { node } of [which, symbol]) node.addEventListener("setting", reload);
    const [path, params] = [`/backtests/${which.value}`, { tickers: symbol.value }];
    // Naming one ticker spares the scores of all the others; the pooled ones come regardless.
    const backtest = await read(path, { tickers: symbol.value || tickers[0] });
    return [
      el("div.controls", which.node, !backtest.portfolio && symbol.node),
      backtest.portfolio ? breachTable(backtest.breaches) : results(backtest, symbol.value),
      !symbol.value && oddsRecord(route, backtest.odds),
      reasons(
        `${plural(backtest.skipped.length, "ticker")} left out`,
        skippedTickers(backtest.skipped),
      ),
      reasons(
        plural(backtest.notes.length, "note"),
        backtest.notes.map((note) => ["", note]),
      ),
      csvLinks(["Scores", path, params], ["Every forecast", `${path}/rows`, params]),
    ];
  }
  const about =
    "Forecasts replayed through the past, each from only what was known then. Weaker evidence than the live record, since today's tickers are the survivors.";
  return panel(route, { title: "Backtested", about, load });
}
