// Pieces that several charts share.
import { priceDecimals } from "../format.js";
import { faded } from "./chart.js";

export const pluck = (records, name) => records.map((record) => record[name]);

export const line = (name, x, y, color, style = {}) => ({
  type: "scatter",
  mode: "lines",
  name,
  x,
  y,
  line: { color, width: 1.5, ...style },
});

/** The area between two lines. `labels` gives each point's text under the pointer. */
export function band(name, x, low, high, colour, opacity, labels) {
  const edge = { type: "scatter", mode: "lines", x, line: { width: 0 }, legendgroup: name };
  return [
    { ...edge, y: low, showlegend: false, hoverinfo: "skip" },
    {
      ...edge,
      y: high,
      name,
      fill: "tonexty",
      fillcolor: faded(colour, opacity),
      text: labels,
      hovertemplate: "%{text}",
    },
  ];
}

export const dateAxis = () => ({ type: "date", hoverformat: "%-d %b %Y" });

/** Plotly's own ticks would write 0.00001 as 10μ. */
export const priceAxis = (size) => ({
  tickformat: ",~r",
  hoverformat: `,.${priceDecimals(size)}f`,
  zeroline: false,
});

export const horizontalRule = (y, color) => ({
  type: "line",
  xref: "paper",
  x0: 0,
  x1: 1,
  y0: y,
  y1: y,
  line: { color, width: 1, dash: "dash" },
});
