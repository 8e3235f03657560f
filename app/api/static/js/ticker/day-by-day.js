// The forecast as a table, with any further levels.
import { tickerPath } from "../api.js";
import { el } from "../dom.js";
import { between, day, estimate, listed, swing } from "../format.js";
import { panel } from "../ui/panel.js";
import { text } from "../ui/settings.js";
import { problem } from "../ui/states.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";

const [LOWEST, HIGHEST, MOST_LEVELS] = [0.1, 99.9, 20];
const GUIDE =
  "Volatility is the usual size of the whole move up to that day: one standard deviation. " +
  "A level of 1% is the price that the close should end below only 1 time in 100.";

/** The shares that the typed percentages stand for, and what is wrong with them. */
function typedLevels(typed) {
  const words = listed(typed.replaceAll("%", " "));
  const wrong = words.find((word) => !(word >= LOWEST && word <= HIGHEST));
  if (wrong)
    return { fault: `“${wrong}” is not a level. Give percentages from ${LOWEST} to ${HIGHEST}.` };
  if (words.length > MOST_LEVELS) return { fault: `Give at most ${MOST_LEVELS} levels.` };
  return { levels: words.map((word) => Number((word / 100).toFixed(8))).sort((a, b) => a - b) };
}

function days({ points, last_close: last }) {
  const columns = [
    textColumn("Day", (point) => day(point.date)),
    ...Object.keys(points[0].quantiles ?? {}).map((level) =>
      numberColumn(`${Number((level * 100).toFixed(6))}% level`, (point) =>
        estimate(point.quantiles[level], last),
      ),
    ),
    numberColumn("Middle", (point) => estimate(point.median, last)),
    ...[50, 80, 95].map((level) =>
      numberColumn(`${level}% range`, (point) => between(point, level, last)),
    ),
    numberColumn("Volatility", (point) => swing(point.volatility)),
  ];
  return table("Forecast", columns, points);
}

export function dayByDayPanel(route, question) {
  const further = text(route, "levels", "Further levels, in %", "Such as 1, 30, 99");
  further.node.classList.remove("wide");

  function load(read, { signal }) {
    const { levels, fault } = typedLevels(further.value);
    const show = (forecast) => [
      fault && problem(new Error(fault)),
      days(forecast),
      el("p.hint", GUIDE),
      csvLinks([
        "Forecast",
        tickerPath(question.symbol, "forecast"),
        { ...question.params, levels },
      ]),
    ];
    return question.showing(signal, show, { levels });
  }

  return panel(route, {
    title: "Day by day",
    controls: [further],
    follows: question.controls,
    load,
  });
}
