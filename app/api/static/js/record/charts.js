// The two questions asked of any record: did the ranges hold, and did they beat the baselines?
import { chart } from "../charts/chart.js";
import { horizontalRule, pluck } from "../charts/traces.js";
import { plural } from "../format.js";

const horizons = (scores) => scores.map(({ horizon }) => plural(horizon, "day"));

/** `interval(score)` gives [low, high], which are null where the record has none. */
function dots(name, scores, y, interval, color, symbol) {
  const reach = (side) =>
    scores.map((score, at) => Math.abs((interval(score)[side] ?? y[at]) - y[at]));
  const error_y = { array: reach(1), arrayminus: reach(0), color, thickness: 1.2, width: 0 };
  return {
    type: "scatter",
    mode: "markers",
    name,
    x: horizons(scores),
    y,
    error_y,
    marker: { color, symbol, size: 10 },
  };
}

export function coverageChart(scores, caption) {
  const covers = (level, colour, symbol) => {
    const interval = (score) => [score[`cover${level}_low`], score[`cover${level}_high`]];
    return dots(
      `${level}% range`,
      scores,
      pluck(scores, `cover${level}`),
      interval,
      colour,
      symbol,
    );
  };
  const lowest = Math.min(0.72, ...scores.map((score) => score.cover80_low ?? score.cover80));
  return chart({ title: "How often the ranges held", caption }, (colours) => ({
    data: [covers(80, colours.up, "circle"), covers(95, colours.down, "diamond")],
    layout: {
      scattermode: "group",
      scattergap: 0.8,
      shapes: [horizontalRule(0.8, colours.up), horizontalRule(0.95, colours.down)],
      xaxis: { type: "category", title: { text: "Forecast ahead" } },
      yaxis: { tickformat: ".0%", hoverformat: ".1%", range: [lowest - 0.02, 1.02] },
    },
  }));
}

/** `rivals` lists [name, the field with the ratio of errors]. */
export function gainChart(scores, rivals, caption) {
  const gain = (ratio) => (ratio == null ? null : 1 - ratio);
  const interval = (score) => [gain(score.loss_high), gain(score.loss_low)];
  return chart({ title: "Error saved beside the baselines", caption }, (colours) => {
    const marks = [
      [colours.up, "circle"],
      [colours.down, "diamond"],
      [colours.fan, "square"],
      [colours.text, "triangle-up"],
    ];
    return {
      data: rivals.map(([name, key], at) =>
        dots(name, scores, pluck(scores, key).map(gain), interval, ...marks[at % marks.length]),
      ),
      layout: {
        showlegend: true,
        scattermode: "group",
        scattergap: 0.6,
        shapes: [horizontalRule(0, colours.muted)],
        xaxis: { type: "category", title: { text: "Forecast ahead" } },
        yaxis: {
          tickformat: ".1~%",
          hoverformat: "+.1%",
          zeroline: false,
          autorangeoptions: { include: [-0.01, 0.01] },
        },
      },
    };
  });
}
