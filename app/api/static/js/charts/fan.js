// Prices and volume, running on into the forecast's ranges.
import { day, estimate, month, price } from "../format.js";
import { faded } from "./chart.js";
import { reportMarks } from "./report-marks.js";
import { band, dateAxis, line, pluck, priceAxis } from "./traces.js";

const MOST_CANDLES = 400;
const PIXELS_PER_TICK = 64;
const BANDS = [
  [95, 0.13],
  [80, 0.2],
  [50, 0.3],
];

const isWhole = (bar) => bar.open !== null && bar.high !== null && bar.low !== null;

export const showsCandles = (prices) =>
  prices.length <= MOST_CANDLES && prices.filter(isWhole).length > prices.length * 0.9;

/** One slot for each trading day, so that weekends and holidays leave no gaps. */
function tradingDayAxis(dates, width) {
  const starts = [...dates.keys()].filter(
    (at) => at && dates[at].slice(0, 7) !== dates[at - 1].slice(0, 7),
  );
  const every = Math.ceil((starts.length * PIXELS_PER_TICK) / width);
  const ticks = starts.filter((_, index) => index % every === 0);
  const label = (at, index) => {
    const year = dates[at].slice(0, 4);
    return index && dates[ticks[index - 1]].startsWith(year)
      ? month(dates[at])
      : `${month(dates[at])} ${year}`;
  };
  return {
    type: "category",
    categoryorder: "array",
    categoryarray: dates.map(day),
    range: [-1, dates.length - 0.5],
    tickangle: 0,
    ...(ticks.length
      ? { tickvals: ticks.map((at) => at - 0.5), ticktext: ticks.map(label) }
      : { nticks: 3 }),
  };
}

function candles(prices, x, colours) {
  const side = (color, fillcolor) => ({ line: { color, width: 1 }, fillcolor });
  const parts = ["open", "high", "low", "close"];
  return {
    type: "candlestick",
    name: "Price",
    showlegend: false,
    x,
    ...Object.fromEntries(parts.map((part) => [part, prices.map((bar) => bar[part] ?? bar.close)])),
    text: prices.map((bar) => parts.map((part) => `${part} ${price(bar[part])}`).join("<br>")),
    hoverinfo: "x+text",
    increasing: side(colours.up, colours.surface),
    decreasing: side(colours.down, colours.down),
  };
}

function volume(prices, x, colours) {
  const shared = { name: "Volume", x, y: pluck(prices, "volume"), yaxis: "y2", showlegend: false };
  const color = faded(colours.muted, 0.4);
  return prices.length <= MOST_CANDLES
    ? { ...shared, type: "bar", marker: { color } }
    : {
        ...shared,
        type: "scatter",
        mode: "lines",
        fill: "tozeroy",
        fillcolor: color,
        line: { color, width: 0.5 },
      };
}

export function fan({ as_of, last_close, points }, position, colours) {
  const x = [as_of, ...pluck(points, "date")].map(position);
  const path = (name) => [last_close, ...pluck(points, name)];
  const bands = BANDS.flatMap(([level, opacity]) => {
    const [low, high] = [path(`lo${level}`), path(`hi${level}`)];
    const labels = low.map(
      (_, at) => `${estimate(low[at], last_close)} – ${estimate(high[at], last_close)}`,
    );
    return band(`${level}% range`, x, low, high, colours.fan, opacity, labels);
  });
  return [...bands, line("Middle", x, path("median"), colours.fan, { dash: "dot" })];
}

/** `forecast` may be absent. */
export const fanChart = (prices, forecast, reports) => (colours, width) => {
  const daily = prices.length <= MOST_CANDLES;
  const position = daily ? day : (date) => date;
  const dates = pluck(prices, "date");
  const x = dates.map(position);
  const hasVolume = prices.some((bar) => bar.volume);
  const closes = { ...line("Close", x, pluck(prices, "close"), colours.up), showlegend: false };
  const allDates = [...dates, ...pluck(forecast?.points ?? [], "date")];
  const xaxis = daily
    ? tradingDayAxis(allDates, width)
    : { ...dateAxis(), range: [allDates[0], allDates.at(-1)] };
  const marks = reportMarks(reports, forecast?.next_report, allDates, position, colours);
  return {
    data: [
      showsCandles(prices)
        ? candles(prices, x, colours)
        : { ...closes, mode: x.length > 1 ? "lines" : "markers" },
      ...(forecast ? fan(forecast, position, colours) : []),
      ...(hasVolume ? [volume(prices, x, colours)] : []),
      ...marks.data,
    ],
    layout: {
      ...marks.layout,
      hoversubplots: "axis",
      legend: { tracegroupgap: 0 },
      xaxis: { ...xaxis, rangeslider: { visible: false }, anchor: hasVolume ? "y2" : "y" },
      yaxis: { ...priceAxis(prices.at(-1).close), side: "right", domain: [hasVolume ? 0.2 : 0, 1] },
      yaxis2: { domain: [0, 0.15], side: "right", showgrid: false, nticks: 3, hoverformat: ",.0f" },
    },
  };
};
