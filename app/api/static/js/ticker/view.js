// One ticker: its quote, and a tab for each analysis.
import { refreshControls, refreshTicker, removeTicker } from "../actions.js";
import { get, tickerPath } from "../api.js";
import { el } from "../dom.js";
import { day, plural, price, unit } from "../format.js";
import { redrawOnChange, tickerLink } from "../route.js";
import { iconButton } from "../ui/controls.js";
import { change } from "../ui/figures.js";
import { reportingFailure } from "../ui/notices.js";
import { explained } from "../ui/remedies.js";
import { empty } from "../ui/states.js";
import { FORECAST_BARS, warnings } from "../ui/ticker-marks.js";
import { factorsTab } from "./factors.js";
import { forecastTab } from "./forecast.js";
import { openMoveSource } from "./move-source.js";
import { pcaTab } from "./pca.js";
import { quartersTab } from "./quarters.js";
import { regressionTab } from "./regression.js";
import { openRemoveDays } from "./remove-days.js";
import { trainingTab } from "./training.js";

const TABS = {
  forecast: { label: "Forecast", build: forecastTab, bars: 1 },
  quarters: { label: "Quarters", build: quartersTab, bars: 2 },
  regression: { label: "Regression", build: regressionTab, bars: 10 },
  pca: { label: "PCA", build: pcaTab, bars: 10 },
  factors: { label: "Factors", build: factorsTab, bars: FORECAST_BARS },
  training: { label: "Training", build: trainingTab, bars: FORECAST_BARS },
};
const SOURCES = {
  file: "from a file",
  simulated: "made up by the price equation",
};
const origin = ({ source, provider }) => SOURCES[source] ?? `from ${provider ?? source}`;

function heading(ticker) {
  const symbol = ticker.ticker;
  const remove = async () => (await removeTicker(symbol)) && location.replace("#/");
  const about = [
    ticker.name,
    `Close of ${day(ticker.last_date)}`,
    `${plural(ticker.bars, "day")} ${origin(ticker)}`,
  ];
  const quote = el(
    "div.quote",
    el("h1", symbol),
    el("span.price", price(ticker.last_close)),
    el("span.muted", unit(ticker.currency)),
    el("strong", change(ticker.change)),
    warnings(ticker),
  );
  return el(
    "div.ticker-heading",
    el("div", quote, el("p.hint", about.filter(Boolean).join(" · "))),
    el(
      "div",
      ticker.provider &&
        iconButton("refresh", `Refresh ${symbol}`, () =>
          reportingFailure(() => refreshTicker(symbol)),
        ),
      !ticker.simulated &&
        iconButton("move", "Change source", () => reportingFailure(() => openMoveSource(ticker))),
      !ticker.simulated &&
        iconButton("removeDays", "Remove wrong days", () => openRemoveDays(ticker)),
      iconButton("remove", `Remove ${symbol}`, () => reportingFailure(remove)),
    ),
  );
}

const lastError = ({ ticker, last_error, last_date }) =>
  el(
    "p.problem",
    "The last refresh had a problem: ",
    explained(last_error, refreshControls(ticker, {}, last_date)),
  );

function tabs(symbol, chosen) {
  const link = ([name, { label }]) =>
    el(
      "a",
      {
        id: `tab-${name}`,
        href: tickerLink(symbol, name),
        "aria-current": name === chosen && "page",
      },
      label,
    );
  return el("nav.tabs", { "aria-label": "Analyses" }, Object.entries(TABS).map(link));
}

export async function view(route) {
  const [, symbol = "", asked] = route.parts;
  const read = () =>
    get(tickerPath(symbol), {}, route.signal).catch((error) => {
      if (error.status !== 404) throw error;
    });
  const ticker = await read();
  redrawOnChange(route, ticker, read);
  if (!ticker?.ticker) {
    return empty(
      `${symbol || "That ticker"} is not on the watchlist.`,
      el("a", { href: "#/" }, "Go to the watchlist"),
    );
  }

  const name = Object.hasOwn(TABS, asked) ? asked : "forecast";
  const { build, bars } = TABS[name];
  return [
    heading(ticker),
    ticker.last_error && lastError(ticker),
    tabs(ticker.ticker, name),
    ticker.bars < bars
      ? empty(`This needs ${bars} days of prices, and ${ticker.ticker} has ${ticker.bars}.`)
      : await build(route, ticker),
  ];
}
