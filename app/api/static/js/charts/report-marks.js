// The days of a company's reports, on a chart of its prices.
import { day } from "../format.js";
import { certainty, reportDay } from "../words.js";
import { faded } from "./chart.js";

/** `dates` are the chart's days, and `position(date)` is where it draws one. `next` may be absent. */
export function reportMarks(reports, next, dates, position, colours) {
  // A report on a day without a bar is marked on the one that follows.
  const slot = ({ date }) => date >= dates[0] && dates.find((drawn) => drawn >= date);
  const unstored = next && !reports.some(({ date }) => date === next.date);
  const shown = [...reports, ...(unstored ? [next] : [])].filter(slot);
  const marks = {
    type: "scatter",
    mode: "markers",
    name: "Report",
    yaxis: "y3",
    x: shown.map(slot).map(position),
    y: shown.map(() => 0.02),
    text: shown.map((report) => `${reportDay(report)} (${certainty(report)})`),
    hovertemplate: "%{text}",
    marker: {
      color: colours.text,
      size: shown.length > 12 ? 6 : 10,
      symbol: shown.map(({ confirmed }) => (confirmed ? "triangle-up" : "triangle-up-open")),
    },
  };
  const due = next && slot(next);
  // The label goes on the side of its line that has room.
  const isEarly = due && dates.indexOf(due) < dates.length / 2;
  return {
    data: shown.length ? [marks] : [],
    layout: {
      yaxis3: { overlaying: "y", range: [0, 1], visible: false },
      ...(next && flag(next, due && position(due), isEarly ? "left" : "right", colours)),
    },
  };
}

/** Without an `x` the report lies after the chart's last day, and the label points there. */
function flag(report, x, anchor, colours) {
  const height = { yref: "y domain", y0: 0, y1: 1 };
  const line = { color: colours.muted, width: 1, dash: report.confirmed ? "solid" : "dash" };
  const label = {
    text: `Next report, ${certainty(report)}<br>${day(report.date)}${x ? "" : " →"}`,
    ...(x ? { x } : { xref: "paper", x: 1 }),
    yref: "y domain",
    y: 0.05,
    xanchor: anchor,
    yanchor: "bottom",
    borderpad: 3,
    bgcolor: faded(colours.surface, 0.7),
    align: anchor,
    showarrow: false,
    font: { color: colours.text },
  };
  return {
    shapes: x ? [{ type: "line", x0: x, x1: x, ...height, line }] : [],
    annotations: [label],
  };
}
