// Principal components, for one ticker and for the portfolio alike.
import { el } from "../dom.js";
import { capitalised, fixed, percent } from "../format.js";
import { numberColumn, table, textColumn } from "../ui/table.js";
import { chart, faded } from "./chart.js";
import { pluck } from "./traces.js";

const numbered = (components) =>
  components.map((one, index) => ({ ...one, name: `Pattern ${index + 1}` }));
const hasRisk = (components) => components[0].risk_share !== null;

export function explainedChart({ components }) {
  const bars = (name, key, color) => {
    const shares = pluck(components, key);
    const y = [...shares, Math.max(1 - shares.reduce((sum, share) => sum + share), 0)];
    const x = [...components.map((_, index) => String(index + 1)), "The rest"];
    const marker = {
      color: y.map((_, index) => (index < shares.length ? color : faded(color, 0.35))),
    };
    return {
      type: "bar",
      name,
      x,
      y,
      marker,
      text: y.map((share) => percent(share)),
      textposition: "outside",
      cliponaxis: false,
    };
  };
  return chart({ title: "How much each pattern explains" }, (colours) => ({
    data: [
      bars("Share of all movement", "explained", colours.up),
      ...(hasRisk(components) ? [bars("Share of your risk", "risk_share", colours.down)] : []),
    ],
    layout: {
      bargap: 0.35,
      margin: { t: 20 },
      xaxis: { type: "category", title: { text: "Pattern" } },
      yaxis: { tickformat: ".0%", hoverformat: ".1%" },
    },
  }));
}

export function readings({ components }) {
  const item = ({ name, explained, risk_share, reading }) => {
    const risk = risk_share === null ? "" : ` and ${percent(risk_share, 1)} of your risk`;
    return el(
      "li",
      el("strong", `${name}. `),
      capitalised(reading),
      el("span.muted", ` It explains ${percent(explained, 1)} of all movement${risk}.`),
    );
  };
  return el("ul.stack.tight", numbered(components).map(item));
}

/** A table rather than a picture, so that each cell has its number and sign as well as a colour. */
export function loadingsHeatMap({ components, variables }, heading, label) {
  const largest = components
    .flatMap((one) => Object.values(one.loadings))
    .reduce((a, b) => Math.max(a, Math.abs(b)), 0);
  const cell = (loading) => {
    const node = el("span", fixed(loading, 2));
    const strength = (48 * Math.abs(loading)) / largest;
    node.style.background = `color-mix(in srgb, var(--${loading < 0 ? "down" : "up"}) ${strength}%, transparent)`;
    return node;
  };
  const columns = numbered(components).map((one) =>
    numberColumn(one.name, (name) => cell(one.loadings[name])),
  );
  const first = components[0].loadings;
  return el(
    "figure.stack.tight.heat",
    el("h3", "Who takes part in each pattern"),
    table(
      "Loadings",
      [textColumn(heading, label), ...columns],
      variables.toSorted((a, b) => first[b] - first[a]),
    ),
    el(
      "figcaption.hint",
      "These are the loadings. Far from zero is a large part; opposite signs move in opposite directions.",
    ),
  );
}
