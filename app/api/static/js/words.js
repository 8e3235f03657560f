// The plain words for the API's terms.
import { day, withReadableDates } from "./format.js";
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
export const certainty = ({ confirmed }) => (confirmed ? "confirmed" : "estimated");

// The API's remedies are calls and parameters, where the page has controls or acts by itself.
const REWORDED = [
  [
    /The model is still training.*?Ask again\./,
    "The main model is still training, and will take over when it is done.",
  ],
  [/POST \/models trains one, with the full key\./, "The Training tab can train one."],
  [/Meanwhile model=auto .*/, "Choose the Automatic model meanwhile."],
  [/^until must lie/, "Choose a date"],
  [/(\d) bars\b/g, "$1 days"],
];

/** One of the API's notes or refusals about a forecast, in the page's terms. */
export const plainly = (text) =>
  withReadableDates(REWORDED.reduce((said, change) => said.replace(...change), text));
