// Changes to the watchlist, each reporting its own outcome.
import { address, post, remove, tickerPath } from "./api.js";
import { el } from "./dom.js";
import { day, plural } from "./format.js";
import { follow } from "./jobs.js";
import { confirmed } from "./ui/dialog.js";
import { reasons, skippedLines } from "./ui/figures.js";
import { notify } from "./ui/notices.js";

/** The job's result, or null if it was cancelled. A failure is thrown. */
export async function resultOf(job, onProgress) {
  const { state, result, error } = await follow(job, onProgress);
  if (state === "failed") throw new Error(error);
  return state === "succeeded" ? result : null;
}

function reportDownloads({ tickers, skipped = [], outages = [] }) {
  const done = tickers.filter(({ state }) => state === "succeeded");
  const failed = tickers.filter(({ state }) => state === "failed");
  const [days, rewritten] = ["inserted", "updated"].map((name) =>
    done.reduce((sum, one) => sum + one[name], 0),
  );
  const remarks = tickers.flatMap(({ ticker, held, notes }) => [
    ...held.map(({ date, reason }) => [ticker, `${day(date)} was held back. ${reason}`]),
    ...notes.map((note) => [ticker, note]),
  ]);
  const details = [
    ...outages.map(({ text }) => el("p.problem", text)),
    reasons(
      `${plural(failed.length, "symbol")} failed`,
      failed.map((one) => [one.ticker, one.error]),
      true,
    ),
    reasons(`${plural(skipped.length, "line")} skipped`, skippedLines(skipped), true),
    reasons(plural(remarks.length, "note"), remarks),
  ];
  const subject = done.length === 1 ? done[0].ticker : plural(done.length, "ticker");
  const outcome =
    [
      days && `${plural(days, "new day")} of prices`,
      rewritten && `${plural(rewritten, "stored day")} rewritten`,
    ]
      .filter(Boolean)
      .join(", and ") || "no new prices";
  notify([done.length > 0 && el("p", `${subject}: ${outcome}.`), details], {
    lasting: details.some(Boolean),
  });
}

export async function awaitDownloads(job) {
  const result = await resultOf(job);
  if (result) reportDownloads(job.kind === "refresh" ? { tickers: [result] } : result);
}

export const refreshTicker = async (symbol) =>
  awaitDownloads(await post(tickerPath(symbol, "refresh")));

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
