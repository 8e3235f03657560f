// Which forecast is wanted: how far ahead, and by which model.
import { get, tickerPath } from "../api.js";
import { checkJobsNow } from "../jobs.js";
import { daysOrDate, menu } from "../ui/settings.js";
import { modelChoices } from "../words.js";

const MOST_DAYS = 365;
const TRAINING_SECONDS = 30;

export const isRefusal = (error) => error.status === 422;

/** The controls that every panel of the forecast tab follows, and the calls that they shape. */
export class Question {
  constructor(route, { ticker, last_date }) {
    this.symbol = ticker;
    this.horizon = daysOrDate(route, 10, MOST_DAYS, last_date);
    this.model = menu(route, "model", "Model", [["auto", "Automatic"], ...modelChoices()]);
    this.controls = [this.horizon, this.model];
  }

  get params() {
    return { ...this.horizon.value, model: this.model.value };
  }

  /** `auto` answers at once with what there is. A named model answers with its job until it is trained. */
  async ask(call, signal, more) {
    const wait = this.model.value === "auto" ? 0 : TRAINING_SECONDS;
    const params = { ...this.params, ...more, wait };
    const showTraining = wait && setTimeout(checkJobsNow, 500);
    for (;;) {
      const answer = await get(tickerPath(this.symbol, call), params, signal);
      if (!answer.evidence) continue;
      clearTimeout(showTraining);
      return answer;
    }
  }

  /** `show(forecast)`, or null on a refusal, which the chart's panel explains. */
  showing(signal, show, more) {
    return this.ask("forecast", signal, more).then(show, (error) => {
      if (!isRefusal(error)) throw error;
      return null;
    });
  }
}
