// How a forecaster did on days that it had not seen.
import { el } from "../dom.js";
import { percent } from "../format.js";
import { errorGap, figures } from "../ui/figures.js";
import { forecastVerdict } from "../ui/ticker-marks.js";
import { BASELINE_HINT, FORECASTERS } from "../words.js";

export function evidence(forecast) {
  const scores = forecast.evidence;
  const hasScores = scores.verdict !== "too_little_data";
  return [
    el(
      "p.row",
      forecastVerdict(forecast),
      el("span.muted", `Model: ${FORECASTERS[forecast.model]}`),
    ),
    el("p.lead", scores.summary),
    hasScores &&
      figures(
        ["The 80% range held", percent(scores.cover80), "Of past outcomes; 80% is ideal"],
        ["The 95% range held", percent(scores.cover95), "Of past outcomes; 95% is ideal"],
        [
          "Error of the ranges",
          errorGap(scores.loss_vs_baseline),
          `Beside the best baseline: ${FORECASTERS[scores.baseline]}`,
        ],
        [
          "The middle missed by",
          percent(scores.mae, 1),
          `On average. Beside guessing “no change”: ${errorGap(scores.mae_vs_last_price).toLowerCase()}`,
        ],
      ),
    el("p.hint", BASELINE_HINT),
  ];
}
