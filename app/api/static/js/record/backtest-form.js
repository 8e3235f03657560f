// Starting a backtest.
import { post } from "../api.js";
import { announceChange } from "../changes.js";
import { isoDate, monthsBefore } from "../dates.js";
import { el, fill } from "../dom.js";
import { listed, percent } from "../format.js";
import { resultOf } from "../jobs.js";
import { field, select, whileBusy } from "../ui/controls.js";
import { card } from "../ui/panel.js";
import { empty, problem } from "../ui/states.js";
import { FORECAST_BARS } from "../ui/ticker-marks.js";
import { modelChoices } from "../words.js";

const TITLE = "Run a backtest";

/** Three years back, or less if that would leave under two thirds of the history to learn from. */
function suggestedStart(tickers) {
  const real = tickers.filter(({ simulated }) => !simulated);
  const dates = (real.length ? real : tickers)
    .flatMap((one) => [one.first_date, one.last_date])
    .sort();
  const [first, last] = [dates[0], dates.at(-1)];
  const twoThirds = isoDate((Date.parse(first) + 2 * Date.parse(last)) / 3);
  return [twoThirds, monthsBefore(last, 36)].sort()[1];
}

export const canBeTested = (tickers) => tickers.some(({ bars }) => bars > FORECAST_BARS);

export function backtestForm(route, tickers) {
  if (!canBeTested(tickers)) {
    return card(
      TITLE,
      "",
      [],
      empty("A backtest needs a ticker with some history.", el("a", { href: "#/" }, "Add tickers")),
    );
  }
  const value = suggestedStart(tickers);
  const start = el("input", { type: "date", name: "start", required: true, value });
  const model = select(modelChoices());
  const refit = select([
    ["yearly", "Every year"],
    ["never", "Never"],
  ]);
  const symbols = el("input", { placeholder: "All", spellcheck: "false" });
  const [submit, status] = [el("button.primary", "Start"), el("p.hint")];
  const outcome = el("div");

  async function run() {
    const named = listed(symbols.value);
    const request = {
      start: start.value,
      model: model.value,
      refit: refit.value,
      tickers: named.length ? named : null,
    };
    const progress = (job) =>
      fill(
        status,
        job.state === "queued"
          ? "Waiting for its turn…"
          : `Running: ${percent(job.progress)} done.`,
      );
    fill(outcome, status);
    fill(status, "Starting…");
    const result = await resultOf(await post("/backtests", request), progress);
    fill(
      status,
      result ? `Backtest ${result.id} is done, and shown above.` : "The backtest was cancelled.",
    );
    if (!result) return;
    route.set("backtest", result.id);
    announceChange();
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, run).catch((error) => fill(outcome, problem(error)));
  };
  const fields = [
    field("Test from", start),
    field("Model", model),
    field("Retrain", refit),
    field("Tickers", symbols, "wide"),
  ];
  const about =
    "The model learns from the days before the date and is tested on those after. It can take minutes, and goes on if you leave this page.";
  return card(TITLE, about, [], el("form.controls", { onsubmit }, fields, submit), outcome);
}
