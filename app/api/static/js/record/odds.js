// The odds that a backtest gave, against how often the events happened.
import { el, fill } from "../dom.js";
import { count, percent } from "../format.js";
import { oneOf } from "../ui/settings.js";
import { numberColumn, table, textColumn } from "../ui/table.js";

const EVENTS = {
  close_above: "Closed above a price",
  close_below: "Closed below a price",
  touch_above: "Touched a higher price",
  touch_below: "Touched a lower price",
};
const GUIDE =
  "How often each event happened, for all tickers together. Each figure should be near the odds at the head of its column.";

const distinct = (scores, name) => [...new Set(scores.map((score) => score[name]))];

function oddsTable(scores) {
  const events = Object.keys(EVENTS).filter((event) => distinct(scores, "event").includes(event));
  const of = (event) => scores.filter((score) => score.event === event);
  const columns = [
    textColumn("Event", (event) => EVENTS[event], "wraps"),
    ...distinct(scores, "odds").map((odds) =>
      numberColumn(`Given ${percent(odds)}`, (event) =>
        percent(of(event).find((score) => score.odds === odds)?.happened, 1),
      ),
    ),
    numberColumn("Graded", (event) => count(of(event)[0].windows)),
  ];
  return table("Odds against outcomes", columns, events);
}

/** Nothing, for a backtest that did not measure them. */
export function oddsRecord(route, scores) {
  if (!scores.length) return null;
  const horizons = distinct(scores, "horizon").map(String);
  const options = horizons.map((days) => [days, days]);
  const usual = horizons.includes("10") ? "10" : horizons[0];
  const ahead = oneOf(route, "days", "Days ahead", options, usual);
  const body = el("div");
  const draw = () =>
    fill(body, oddsTable(scores.filter(({ horizon }) => String(horizon) === ahead.value)));
  ahead.node.addEventListener("setting", draw);
  draw();
  return [
    el("div.spread", el("h3", "Did the odds come true?"), ahead.node),
    body,
    el("p.hint", GUIDE),
  ];
}
