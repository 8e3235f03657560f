// Candles with the forecast's fan and the odds of a price, and the panels that go with them.
import { tickerConditions } from "../alerts/form.js";
import { alertsPanel } from "../alerts/list.js";
import { tickerPath } from "../api.js";
import { chart } from "../charts/chart.js";
import { fanChart, showsCandles } from "../charts/fan.js";
import { el } from "../dom.js";
import { inUnit, plural } from "../format.js";
import { panel } from "../ui/panel.js";
import { explained } from "../ui/remedies.js";
import { period } from "../ui/settings.js";
import { problem } from "../ui/states.js";
import { csvLinks } from "../ui/table.js";
import { FORECAST_BARS } from "../ui/ticker-marks.js";
import { dayByDayPanel } from "./day-by-day.js";
import { evidence } from "./evidence.js";
import { Odds } from "./odds.js";
import { outlook, remarks } from "./outlook.js";
import { Question, isRefusal } from "./question.js";
import { nextReport, reportsPanel } from "./reports.js";

const CANDLES = "A hollow blue candle closed above its open, and a solid orange one below. ";
const FAN =
  "The shaded fan shows where the close may be on each coming day: the stronger the colour, the likelier. ";

/** Trying again would not change a refusal. */
const noForecast = (error, retry) =>
  isRefusal(error)
    ? el("p.note", el("strong", "No forecast. "), explained(error.advice))
    : problem(error, retry);

export function forecastTab(route, ticker) {
  const path = (part) => tickerPath(ticker.ticker, part);
  const span = period(route, ["3M", "6M", "1Y", "5Y", "All"], "3M");
  const question = new Question(route, ticker);
  const hasForecast = ticker.bars >= FORECAST_BARS;

  async function load(read, { signal, reload }) {
    const start = span.start(ticker.last_date);
    const [{ prices }, { reports }, answer] = await Promise.all([
      read(path("prices"), { start }),
      read(path("reports")),
      hasForecast && question.ask("forecast", signal).catch((error) => error),
    ]);
    const forecast = answer.points ? answer : null;
    const odds = forecast && new Odds(route, question, forecast, signal);
    const caption = [
      showsCandles(prices) && CANDLES,
      forecast && FAN,
      prices.some((bar) => bar.volume) && "Grey is the volume traded.",
    ];
    const title = `Daily prices${inUnit(ticker.currency)}`;
    return [
      !hasForecast &&
        el(
          "p.note",
          `A forecast needs ${FORECAST_BARS} days of prices, and there are only ${plural(ticker.bars, "day")}.`,
        ),
      answer instanceof Error && noForecast(answer, reload),
      forecast && [
        remarks(forecast, question.model.value),
        outlook(forecast),
        nextReport(forecast),
      ],
      chart(
        { title, caption, tall: true, overlay: odds?.line, readout: odds?.node },
        fanChart(prices, forecast, reports),
      ),
      csvLinks(["Prices", path("prices"), { start }], ["Splits and dividends", path("actions")]),
    ];
  }

  return [
    panel(route, {
      title: "Price and forecast",
      controls: hasForecast ? [span, ...question.controls] : [span],
      load,
    }),
    alertsPanel(route, { ticker: ticker.ticker }, tickerConditions(ticker)),
    hasForecast && [
      panel(route, {
        title: "How far to trust it",
        follows: question.controls,
        load: (read, { signal }) => question.showing(signal, evidence),
      }),
      dayByDayPanel(route, question),
    ],
    reportsPanel(route, ticker),
  ];
}
