// Each quarter, shaded rising or falling, with its trend line.
import { tickerPath } from "../api.js";
import { chart, faded } from "../charts/chart.js";
import { dateAxis, line, pluck, priceAxis } from "../charts/traces.js";
import { daysBetween, quarterStart } from "../dates.js";
import { el } from "../dom.js";
import { capitalised, inUnit, percent, plural, quarter, significant } from "../format.js";
import { change, directed } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { period } from "../ui/settings.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";

const WITH_DIVIDENDS = numberColumn("With dividends", (one) => change(one.total_return, 1));
const COLUMNS = [
  textColumn("Quarter", (one) => [
    quarter(one.quarter),
    one.partial && el("span.muted", " (part)"),
  ]),
  textColumn("Trend line", (one) => directed(one.direction, capitalised(one.direction))),
  numberColumn("Change", (one) => change(one.change, 1)),
  WITH_DIVIDENDS,
  textColumn("Strength", (one) =>
    one.beyond_noise ? "Strong" : el("span.muted", "May be chance"),
  ),
  numberColumn("Slope a day", (one) => significant(one.slope)),
  numberColumn("Fit (R²)", (one) => percent(one.r2)),
];
const GUIDE =
  "A trend is strong if it is steeper than 19 in 20 random walks with the same swings. Change " +
  "runs from the last close of the quarter before, so it can disagree with the line. Fit is how " +
  "much of the price's movement the line follows.";
const UNKNOWN =
  "Change leaves out dividends. What was paid is not known for these prices, or not for all of them.";
const SOME_UNKNOWN = "A dash stands where it is not known what was paid.";

function trendLines(quarters, direction, colour, dash) {
  const chosen = quarters.filter((one) => one.direction === direction);
  const x = chosen.flatMap(({ start, end }) => [start, end, null]);
  const y = chosen.flatMap((one) => [
    one.intercept,
    one.intercept + one.slope * daysBetween(one.start, one.end),
    null,
  ]);
  return { ...line(capitalised(direction), x, y, colour, { width: 2.5, dash }), hoverinfo: "skip" };
}

const quartersChart = (prices, quarters) => (colours) => {
  const tones = { rising: colours.up, falling: colours.down, flat: colours.muted };
  const shade = ({ start, end, direction }) => ({
    type: "rect",
    layer: "below",
    yref: "paper",
    x0: start,
    x1: end,
    y0: 0,
    y1: 1,
    fillcolor: faded(tones[direction], 0.11),
    line: { width: 0 },
  });
  return {
    data: [
      line("Close", pluck(prices, "date"), pluck(prices, "close"), colours.muted, { width: 1.2 }),
      trendLines(quarters, "rising", colours.up, "solid"),
      trendLines(quarters, "falling", colours.down, "6px,3px"),
    ],
    layout: {
      shapes: quarters.map(shade),
      xaxis: dateAxis(),
      yaxis: priceAxis(prices.at(-1).close),
    },
  };
};

function summary(quarters) {
  const counted = (direction) => quarters.filter((one) => one.direction === direction).length;
  const strong = quarters.filter((one) => one.beyond_noise).length;
  return (
    `Of ${plural(quarters.length, "quarter")}, the trend line rose in ${counted("rising")} and fell in ` +
    `${counted("falling")}. ${strong || "None"} of these trends ${strong > 1 ? "were" : "was"} steeper than chance explains.`
  );
}

export function quartersTab(route, ticker) {
  const span = period(route, ["1Y", "2Y", "5Y", "10Y", "All"], "2Y");
  const path = tickerPath(ticker.ticker, "trend");
  async function load(read) {
    const from = span.start(ticker.last_date);
    const params = { start: from && quarterStart(from) };
    const [{ quarters }, { prices }] = await Promise.all([
      read(path, params),
      read(tickerPath(ticker.ticker, "prices"), params),
    ]);
    const known = quarters.filter((one) => one.total_return !== null);
    const paid = known.some((one) => Math.abs(one.total_return - one.change) > 1e-6);
    return [
      el("p.lead", summary(quarters)),
      chart(
        { title: `Closes and trend lines${inUnit(ticker.currency)}`, tall: true },
        quartersChart(prices, quarters),
      ),
      table(
        "Quarters",
        COLUMNS.filter((column) => paid || column !== WITH_DIVIDENDS),
        quarters.toReversed(),
      ),
      el("p.hint", GUIDE),
      known.length < quarters.length && el("p.hint", paid ? SOME_UNKNOWN : UNKNOWN),
      csvLinks(["Quarters", path, params]),
    ];
  }
  const about = "The straight line that best fits each quarter's closes.";
  return panel(route, { title: "Quarterly trends", about, controls: [span], load });
}
