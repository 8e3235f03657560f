// How the model learned, and its forecasts beside what happened.
import { post } from "../api.js";
import { announceChange } from "../changes.js";
import { chart } from "../charts/chart.js";
import { band, dateAxis, line, pluck, priceAxis } from "../charts/traces.js";
import { el } from "../dom.js";
import { count, day, inUnit, percent, plural, price } from "../format.js";
import { resultOf } from "../jobs.js";
import { MODELS } from "../model-table.js";
import { button, whileBusy } from "../ui/controls.js";
import { errorGap, verdictBadge } from "../ui/figures.js";
import { reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { oneOf, period } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { FORECASTERS, modelChoices } from "../words.js";

const LOSS_POINTS = 25;
const SCORE_COLUMNS = [
  textColumn("Ahead", (one) => plural(one.horizon, "day")),
  textColumn("Verdict", (one) => verdictBadge(one.verdict)),
  numberColumn("Error beside baseline", (one) => errorGap(one.loss_vs_baseline)),
  numberColumn("80% range held", (one) => percent(one.cover80)),
  numberColumn("95% range held", (one) => percent(one.cover95)),
  numberColumn("Forecasts graded", (one) => count(one.windows)),
];

function trainButton(symbol, kind, label = "Train it now") {
  async function train() {
    const isOwn = MODELS.find(({ name }) => name === kind).learnsFrom === "ticker";
    const request = { model: kind, tickers: isOwn ? [symbol] : [] };
    await resultOf(await post("/models", request));
    announceChange();
  }
  const control = button(label, () => reportingFailure(() => whileBusy(control, train)), "primary");
  return control;
}

/**
 * Each step sees a random sample of days, so single ones are mostly noise. The curve's points are
 * even spans of `steps`. Gives [the last step of each block of points, its mean].
 */
function averaged(curve, steps) {
  const blocks = Math.min(curve.length, LOSS_POINTS);
  const edge = (block) => Math.floor((block * curve.length) / blocks);
  const spans = Array.from({ length: blocks }, (_, at) => curve.slice(edge(at), edge(at + 1)));
  return [
    spans.map((_, at) => Math.floor((edge(at + 1) * steps) / curve.length)),
    spans.map((span) => span.reduce((sum, loss) => sum + loss) / span.length),
  ];
}

function lossChart(model) {
  const { steps, validation_steps: earlySteps, validated_from } = model;
  const caption =
    `The error while learning${steps ? `, over ${plural(steps, "step")}` : ""}, with neighbouring steps averaged. ` +
    "The model is trained twice: once on earlier days alone, to be tested on the later ones, and once on all days, to forecast.";
  // Where the number of steps was not stored, the axis is in percent.
  const all = averaged(model.loss_curve, steps ?? 100);
  const early = averaged(model.validation_loss_curve, earlySteps ?? 100);
  return chart({ title: "Training curves", caption }, (colours) => ({
    data: [
      line("All days", ...all, colours.up, { width: 2 }),
      line(`Days before ${day(validated_from)}`, ...early, colours.down, {
        width: 2,
        dash: "6px,3px",
      }),
    ],
    layout: {
      xaxis: { title: { text: steps ? "Training step" : "Percent of the training" } },
      yaxis: { title: { text: "Loss" }, hoverformat: ".4~g" },
    },
  }));
}

function comparisonChart(points, horizon, currency) {
  const x = pluck(points, "date");
  const caption =
    `Each forecast was made ${plural(horizon, "trading day")} earlier, from the price then. That is why the ` +
    "lines look alike, and it shows no skill: judge by whether the price stays inside the range.";
  const labels = points.map(({ lo80, hi80 }) => `${price(lo80)} – ${price(hi80)}`);
  return chart({ title: `Closes${inUnit(currency)}`, caption, tall: true }, (colours) => ({
    data: [
      ...band(
        "80% range",
        x,
        pluck(points, "lo80"),
        pluck(points, "hi80"),
        colours.down,
        0.17,
        labels,
      ),
      line("Predicted", x, pluck(points, "predicted"), colours.down, { dash: "3px,2px" }),
      line("Actual", x, pluck(points, "actual"), colours.up),
    ],
    layout: {
      legend: { tracegroupgap: 0 },
      xaxis: dateAxis(),
      yaxis: priceAxis(points.at(-1).actual),
    },
  }));
}

export function trainingTab(route, ticker) {
  const symbol = ticker.ticker;
  const kind = oneOf(
    route,
    "model",
    "Model",
    modelChoices(({ learnsFrom }) => learnsFrom !== "nothing"),
  );
  const horizon = oneOf(
    route,
    "days",
    "Days ahead",
    ["1", "5", "10", "20"].map((days) => [days, days]),
  );
  const span = period(route, ["6M", "1Y", "5Y", "All"], "1Y");
  const newest = async (read) =>
    (await read("/models", { tickers: symbol })).models.find((one) => one.kind === kind.value);

  async function learning(read) {
    const found = await newest(read);
    if (!found)
      return empty(
        `${FORECASTERS[kind.value]} has not been trained for ${symbol} yet.`,
        trainButton(symbol, kind.value),
      );
    const path = `/models/${found.id}`;
    const model = await read(path, { tickers: symbol });
    const days = model.trained_on.reduce((sum, { bars }) => sum + bars, 0);
    const source = model.ticker ?? plural(model.trained_on.length, "ticker");
    return [
      el(
        "p.lead",
        `Trained on ${day(model.trained_at)}, on ${plural(days, "day")} of prices from ${source}.`,
        model.ticker ? " It serves this ticker alone." : " It serves the whole watchlist.",
      ),
      model.outdated &&
        el(
          "div.note.stack.tight",
          el("p", "This model is out of date: what it learns from has changed since."),
          trainButton(symbol, kind.value, "Train it again"),
        ),
      model.loss_curve.length > 0
        ? lossChart(model)
        : el(
            "p.hint",
            "This model is a formula that is fitted at once, so it has no training curve.",
          ),
      model.validation.length > 0 && [
        el("h3", `Tested on ${symbol} from ${day(model.validated_from)}`),
        table("Test scores", SCORE_COLUMNS, model.validation),
        csvLinks(["Test scores", path, { tickers: symbol }]),
      ],
    ];
  }

  async function comparison(read) {
    const found = await newest(read);
    if (!found) return null;
    const [path, params] = [
      `/models/${found.id}/validation`,
      { ticker: symbol, horizon: horizon.value, start: span.start(ticker.last_date) },
    ];
    const { points } = await read(path, params);
    if (!points.length)
      return empty(`${symbol} has no prices in the period that was kept for testing.`);
    return [
      comparisonChart(points, Number(horizon.value), ticker.currency),
      csvLinks(["Actual against predicted", path, params]),
    ];
  }

  return [
    panel(route, {
      title: "How the model learned",
      about:
        "An LSTM is a small neural network that reads prices in order. The others are textbook formulas for changing swings, fitted to the same prices.",
      controls: [kind],
      load: learning,
    }),
    panel(route, {
      title: "Actual against predicted",
      about: "On days that the model had not seen.",
      controls: [span, horizon],
      follows: [kind],
      load: comparison,
    }),
  ];
}
