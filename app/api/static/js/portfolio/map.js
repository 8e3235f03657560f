// Tickers placed by their part in the first two patterns.
import { chart } from "../charts/chart.js";

const LABEL = { height: 13, perLetter: 7.5 };
const PLOT = { height: 320, margins: 80, padding: 0.12 };
const SIDES = {
  "top center": [0, -1],
  "bottom center": [0, 1],
  "middle right": [1, 0],
  "middle left": [-1, 0],
};

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const padding = Math.max(high - low, 0.1) * PLOT.padding;
  return [low - padding, high + padding];
}

const toPixels = (values, [low, high], size) =>
  values.map((value) => ((value - low) / (high - low)) * size);
const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

/** The first side of each point on which its name covers nothing, or null if there is none. */
function labelSides(names, xs, ys) {
  const taken = names.map((_, at) => ({ x: xs[at], y: -ys[at], width: 6, height: 6 }));
  return names.map((name, at) => {
    const [width, height] = [name.length * LABEL.perLetter, LABEL.height];
    for (const [side, [right, down]] of Object.entries(SIDES)) {
      const box = {
        x: xs[at] + right * (width / 2 + 6),
        y: down * (height / 2 + 5) - ys[at],
        width,
        height,
      };
      if (taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      return side;
    }
    return null;
  });
}

export function tickerMap({ variables, components }) {
  const [x, y] = components
    .slice(0, 2)
    .map(({ loadings }) => variables.map((name) => loadings[name]));
  const [across, up] = [extent(x), extent(y)];
  const caption =
    "Tickers that lie close together tend to move together. Point at a dot to see its name.";
  return chart(
    { title: "Tickers on the first two patterns", caption, tall: true },
    (colours, width) => {
      const sides = labelSides(
        variables,
        toPixels(x, across, width - PLOT.margins),
        toPixels(y, up, PLOT.height),
      );
      const dots = {
        type: "scatter",
        mode: "markers+text",
        x,
        y,
        text: variables.map((name, at) => (sides[at] ? name : "")),
        textposition: sides.map((side) => side ?? "top center"),
        textfont: { size: 11, color: colours.text },
        hovertext: variables,
        hovertemplate: "%{hovertext}: %{x:.2f}, %{y:.2f}<extra></extra>",
        marker: { color: colours.up, size: 7 },
        cliponaxis: false,
      };
      const layout = {
        hovermode: "closest",
        xaxis: { title: { text: "Pattern 1" }, range: across, showgrid: true, zeroline: true },
        yaxis: { title: { text: "Pattern 2" }, range: up },
      };
      return { data: [dots], layout };
    },
  );
}
