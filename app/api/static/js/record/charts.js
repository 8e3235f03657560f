// The two questions asked of any record: did the ranges hold, and did they beat the baselines?
import { chart } from "../charts/chart.js";
import { horizontalRule, pluck } from "../charts/traces.js";
import { percent, plural } from "../format.js";

const MARGIN = 0.025;
const THIN = "Hollow marks rest on too little data to tell.";

const horizons = (scores) => scores.map(({ horizon }) => plural(horizon, "day"));

/**
 * `interval(score)` gives [low, high], which are null where the record has none. A mark without a
 * stalk would look the most certain, so one with too little data is hollow.
 */
function dots({ name, scores, y, interval }, color, symbol) {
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
    customdata: scores.map((score) => (hasTooLittleData(score) ? ", too little data" : "")),
    hovertemplate: "%{y}%{customdata}",
    marker: {
      color,
      symbol: scores.map((score) => (hasTooLittleData(score) ? `${symbol}-open` : symbol)),
      size: 10,
      line: { width: scores.map((score) => (hasTooLittleData(score) ? 1.5 : 0)) },
    },
  };
}

/** A live record has one verdict, and a backtest one beside each baseline. */
const hasTooLittleData = (score) =>
  Object.entries(score).some(
    ([key, value]) => key.endsWith("verdict") && value === "too_little_data",
  );

/** The labels of the axis say so too, for those who can't tell the marks apart. */
const horizonAxis = (scores) => ({
  type: "category",
  title: { text: "Forecast ahead" },
  tickangle: 0,
  tickvals: horizons(scores),
  ticktext: horizons(scores).map((label, at) =>
    hasTooLittleData(scores[at]) ? `${label}<br>too little<br>data` : label,
  ),
});

const withThinNote = (caption, scores) =>
  scores.some(hasTooLittleData) ? `${caption} ${THIN}` : caption;

/** What is known decides the scale, so that a point or two shows. Long stalks run off it. */
function coverageRange(scores) {
  const solid = scores.filter((score) => !hasTooLittleData(score));
  const shares = [
    ...scores.flatMap((score) => [score.cover80, score.cover95]),
    ...solid.flatMap((score) => [score.cover80_low, score.cover95_high]),
  ].filter((share) => share != null);
  return [Math.min(0.77, ...shares) - MARGIN, Math.max(0.96, ...shares) + MARGIN];
}

export function coverageChart(scores, caption) {
  const covers = (level) => ({
    name: `${level}% range`,
    scores,
    y: pluck(scores, `cover${level}`),
    interval: (score) => [score[`cover${level}_low`], score[`cover${level}_high`]],
  });
  // Each figure is written on the side away from its dashed line.
  const labelled = (level, colour, symbol) => {
    const trace = dots(covers(level), colour, symbol);
    return {
      ...trace,
      mode: "markers+text",
      text: trace.y.map((share) => percent(share, 1)),
      textposition: trace.y.map((share) => `${share < level / 100 ? "bottom" : "top"} right`),
    };
  };
  const title = "How often the ranges held";
  return chart({ title, caption: withThinNote(caption, scores) }, (colours) => ({
    data: [labelled(80, colours.up, "circle"), labelled(95, colours.down, "diamond")],
    layout: {
      scattermode: "group",
      scattergap: 0.8,
      shapes: [horizontalRule(0.8, colours.up), horizontalRule(0.95, colours.down)],
      xaxis: { ...horizonAxis(scores), range: [-0.4, scores.length - 0.1] },
      yaxis: { tickformat: ".0%", hoverformat: ".1%", range: coverageRange(scores) },
    },
  }));
}

/** `rivals` lists [name, the field with the ratio of errors]. */
export function gainChart(scores, rivals, caption) {
  const gain = (ratio) => (ratio == null ? null : 1 - ratio);
  const interval = (score) => [gain(score.loss_high), gain(score.loss_low)];
  const title = "Error saved beside the baselines";
  return chart({ title, caption: withThinNote(caption, scores) }, (colours) => {
    const marks = [
      [colours.up, "circle"],
      [colours.down, "diamond"],
      [colours.fan, "square"],
      [colours.text, "triangle-up"],
    ];
    return {
      data: rivals.map(([name, key], at) =>
        dots(
          { name, scores, y: pluck(scores, key).map(gain), interval },
          ...marks[at % marks.length],
        ),
      ),
      layout: {
        showlegend: true,
        scattermode: "group",
        scattergap: 0.6,
        shapes: [horizontalRule(0, colours.muted)],
        xaxis: horizonAxis(scores),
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
