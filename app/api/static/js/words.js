// The plain words for the API's terms.
import { day } from "./format.js";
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

export const TIMINGS = { before_open: "before the open", after_close: "after the close" };
export const reportDay = ({ date, timing }) =>
  [day(date), TIMINGS[timing]].filter(Boolean).join(", ");
export const certainty = ({ confirmed, source }) =>
  source === "simulated" ? source : confirmed ? "confirmed" : "estimated";

const DOING = {
  refresh: "Refreshing",
  add: "Downloading prices",
  factors: "Fetching economic figures",
  reports: "Fetching report dates",
  nightly: "Running the nightly update",
  catch_up: "Fetching late prices",
  train: "Training the model",
  backtest: "Running a backtest",
};

export const jobName = ({ kind, ticker }) =>
  [DOING[kind] ?? `Training ${FORECASTERS[kind]}`, ticker].filter(Boolean).join(" ");
