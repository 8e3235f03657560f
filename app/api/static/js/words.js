// The plain words for the API's terms.
import { MODELS } from "./model-table.js";

/** [name, title] of each model that passes the test, as menus take them. */
export const modelChoices = (test = () => true) =>
  MODELS.filter(test).map(({ name, title }) => [name, title]);

export const FORECASTERS = Object.fromEntries(modelChoices());

export const VERDICTS = {
  better: { text: "Beats the baseline", tone: "up" },
  no_better: { text: "No better than baseline", tone: "muted" },
  worse: { text: "Worse than baseline", tone: "down" },
  too_little_data: { text: "Too little data", tone: "muted" },
};

export const BASELINE_HINT =
  "A baseline is a simple rule that anyone could use: a fixed band around the last price, or " +
  "one that widens with recent swings.";
