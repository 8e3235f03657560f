// Changes to the watchlist. The outcomes of their jobs are told by outcomes.js.
import { address, get, post, remove, tickerPath } from "./api.js";
import { announceChange } from "./changes.js";
import { daysBetween } from "./dates.js";
import { el } from "./dom.js";
import { oweOutcome, resultOf } from "./jobs.js";
import { confirmed } from "./ui/dialog.js";
import { notify, reportingFailure } from "./ui/notices.js";

// An ordinary refresh asks again for at least so many of the last days.
const DAYS_ASKED_AGAIN = 7;

export const addSymbols = async (list) => resultOf(await post("/tickers", list));
export const refreshAll = async () => resultOf(await post("/prices/refresh", ""));

/** Refreshing would add a ticker again that was removed elsewhere. */
const stillTracked = (symbol) =>
  get(tickerPath(symbol)).catch((error) => {
    if (error.status !== 404) throw error;
    announceChange();
    throw new Error(`${symbol} is no longer on the watchlist.`);
  });

export async function refreshTicker(symbol, options = {}) {
  await stillTracked(symbol);
  const job = await post(tickerPath(symbol, "refresh"), "", options);
  oweOutcome(job.id, options);
  return resultOf(job);
}

/** How to follow the remedies of a refresh that had these options. `from` is the day concerned. */
export function refreshControls(symbol, earlier, from) {
  async function again(options) {
    const { last_date } = await stillTracked(symbol);
    const replace = options.replace || !from || daysBetween(from, last_date) > DAYS_ASKED_AGAIN;
    const consequence =
      `The whole history of ${symbol} is downloaded again` +
      (options.screen === false ? ", with no check for bad prices," : "") +
      " and overwrites what is stored. Days that you removed come back.";
    if (replace && !(await confirmed(`Overwrite ${symbol}?`, consequence, "Overwrite"))) return;
    await refreshTicker(symbol, { ...earlier, ...options, replace });
  }
  const follow = (options) => reportingFailure(() => again(options));
  return { replace: follow, screen: follow };
}

/** Resolves with whether the ticker was removed. */
export async function removeTicker(symbol) {
  const consequence =
    "Its prices and models are deleted, which can't be undone. Its forecasts stay in the track " +
    "record, so that the record remains honest.";
  const purge = el("input", { type: "checkbox" });
  const choice = el("label", purge, " Also erase its track record");
  if (!(await confirmed(`Remove ${symbol}?`, consequence, "Remove", choice))) return false;
  await remove(address(tickerPath(symbol), { purge: purge.checked || null }));
  notify(el("p", `${symbol} was removed.`));
  return true;
}
