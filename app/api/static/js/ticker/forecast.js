// Candles with the forecast's fan, and the evidence for it.
import { tickerPath } from "../api.js";
import { chart } from "../charts/chart.js";
import { fanChart, showsCandles } from "../charts/fan.js";
import { el } from "../dom.js";
import { day, estimate, inUnit, plural, signedPercent, unit } from "../format.js";
import { checkJobsNow } from "../jobs.js";
import { figures } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { menu, period, wholeNumber } from "../ui/settings.js";
import { problem } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { FORECAST_BARS } from "../ui/ticker-marks.js";
import { modelChoices } from "../words.js";
import { evidence } from "./evidence.js";

const MOST_DAYS = 250;
const TRAINING_SECONDS = 30;
const CANDLES = "A hollow blue candle closed above its open, and a solid orange one below. ";
const FAN =
  "The shaded fan shows where the close may be on each coming day: the stronger the colour, the likelier. ";

/** `auto` answers at once with what there is. A named model answers with its job until it is trained. */
async function readForecast(read, path, params) {
  const wait = params.model === "auto" ? 0 : TRAINING_SECONDS;
  if (wait) setTimeout(checkJobsNow, 500);
  for (;;) {
    const answer = await read(path, { ...params, wait });
    if (answer.points) return answer;
  }
}

const between = (point, level, last) =>
  `${estimate(point[`lo${level}`], last)} – ${estimate(point[`hi${level}`], last)}`;

function outlook({ points, last_close: last, currency }) {
  const end = points.at(-1);
  const moves = (level) =>
    ["lo", "hi"].map((side) => signedPercent(end[side + level] / last - 1)).join(" to ");
  return figures(
    [
      `Likely close on ${day(end.date)}`,
      `${between(end, 80, last)} ${unit(currency)}`,
      `${moves(80)}, 8 times in 10`,
    ],
    ["Very likely", between(end, 95, last), `${moves(95)}, 19 times in 20`],
    [
      "Middle",
      estimate(end.median, last),
      end.median === last
        ? "The last close: this model tells how far, not which way"
        : "No tip: the model tells how far, not which way",
    ],
  );
}

function dayByDay({ points, last_close: last }) {
  const columns = [
    textColumn("Day", (point) => day(point.date)),
    numberColumn("Middle", (point) => estimate(point.median, last)),
    ...[50, 80, 95].map((level) =>
      numberColumn(`${level}% range`, (point) => between(point, level, last)),
    ),
  ];
  return el("details", el("summary", "Day by day"), table("Forecast", columns, points));
}

function remarks({ stale, as_of, note, evidence: scores }) {
  // The API's advice to ask again doesn't apply to a page that does so itself.
  const why = note?.includes("still training")
    ? "The LSTM is still training, and will take over when it is done."
    : note;
  return [
    stale &&
      el(
        "p.note",
        `The newest price is from ${day(as_of)}, so this forecast starts there and is out of date.`,
      ),
    scores.verdict === "too_little_data" && el("p.note", scores.summary),
    why && el("p.note", `${why} These ranges come from recent swings.`),
  ];
}

export function forecastTab(route, ticker) {
  const [pricesPath, forecastPath] = ["prices", "forecast"].map((part) =>
    tickerPath(ticker.ticker, part),
  );
  const span = period(route, ["3M", "6M", "1Y", "5Y", "All"], "3M");
  const days = wholeNumber(route, "days", "Days ahead", 10, MOST_DAYS);
  const model = menu(route, "model", "Model", [["auto", "Automatic"], ...modelChoices()]);
  const params = () => ({ days: days.value, model: model.value });
  const hasForecast = ticker.bars >= FORECAST_BARS;

  async function load(read, { reload }) {
    const start = span.start(ticker.last_date);
    const [{ prices }, answer] = await Promise.all([
      read(pricesPath, { start }),
      hasForecast && readForecast(read, forecastPath, params()).catch((error) => error),
    ]);
    const forecast = answer.points ? answer : null;
    const caption = [
      showsCandles(prices) && CANDLES,
      forecast && FAN,
      prices.some((bar) => bar.volume) && "Grey is the volume traded.",
    ];
    return [
      !hasForecast &&
        el(
          "p.note",
          `A forecast needs ${FORECAST_BARS} days of prices, and there are only ${plural(ticker.bars, "day")}.`,
        ),
      answer instanceof Error && problem(answer, reload),
      forecast && [remarks(forecast), outlook(forecast)],
      chart(
        { title: `Daily prices${inUnit(ticker.currency)}`, caption, tall: true },
        fanChart(prices, forecast),
      ),
      forecast && dayByDay(forecast),
      csvLinks(
        ["Prices", pricesPath, { start }],
        forecast && ["Forecast", forecastPath, params()],
        ["Splits and dividends", tickerPath(ticker.ticker, "actions")],
      ),
    ];
  }

  return [
    panel(route, {
      title: "Price and forecast",
      controls: hasForecast ? [span, days, model] : [span],
      load,
    }),
    hasForecast &&
      panel(route, {
        title: "How far to trust it",
        follows: [days, model],
        load: async (read) => evidence(await readForecast(read, forecastPath, params())),
      }),
  ];
}
