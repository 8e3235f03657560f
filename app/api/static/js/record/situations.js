// Whether a backtest's ranges held on the days that matter, and not only on average.
import { el } from "../dom.js";
import { count, percent } from "../format.js";
import { numberColumn, table, textColumn } from "../ui/table.js";

const SHARES = {
  calm_cover80: "80% held after calm spells",
  wild_cover80: "80% held after wild spells",
  report_cover80: "80% held over a report",
  report_cover95: "95% held over a report",
  under_median: "Ended under the middle",
};
const GUIDE =
  "A range should hold as often in each situation as it does overall, and half of the closes " +
  "should end under the middle. Calm and wild spells are each a fifth of a ticker's days. ";

/** Nothing, for a backtest that did not measure them. */
export function situations(scores) {
  const measured = Object.keys(SHARES).filter((name) => scores.some((one) => one[name] != null));
  if (!measured.length) return null;
  const share = (name) =>
    numberColumn(SHARES[name], (score) => [
      percent(score[name], 1),
      name.startsWith("report") && el("small", `of ${count(score.report_windows ?? 0)}`),
    ]);
  const columns = [
    textColumn("Days ahead", (score) => count(score.horizon)),
    ...measured.map(share),
  ];
  return [
    el("h3", "By situation"),
    table("Scores by situation", columns, scores),
    el(
      "p.hint",
      GUIDE,
      !measured.includes("report_cover80") && "No known report fell in this test.",
    ),
  ];
}
