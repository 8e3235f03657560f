// How each kind of job ended, as a notice.
import { refreshControls } from "./actions.js";
import { Failure } from "./advice.js";
import { el } from "./dom.js";
import { day, plural, withReadableDates } from "./format.js";
import { reasons, skippedLines, skippedTickers } from "./ui/figures.js";
import { notify } from "./ui/notices.js";
import { problem } from "./ui/states.js";
import { jobName } from "./words.js";

const MOST_NAMED = 12;
// The product queues the other kinds itself, and their success shows in the views.
const ASKED_BY_PEOPLE = ["add", "refresh", "backtest"];

const named = (outcomes) =>
  outcomes.length > MOST_NAMED
    ? plural(outcomes.length, "ticker")
    : outcomes.map(({ ticker }) => ticker).join(", ");

function newPrices(done) {
  const [days, rewritten] = ["inserted", "updated"].map((name) =>
    done.reduce((sum, one) => sum + one[name], 0),
  );
  const changes = [
    days && `${plural(days, "new day")} of prices`,
    rewritten && `${plural(rewritten, "stored day")} rewritten`,
  ];
  return `${named(done)}: ${changes.filter(Boolean).join(", and ") || "no new prices"}.`;
}

function downloads(result, options) {
  const { tickers = [result], skipped = [], outages = [] } = result;
  const [done, failed, passed] = ["succeeded", "failed", "skipped"].map((wanted) =>
    tickers.filter(({ state }) => state === wanted),
  );
  const waiting = passed.filter(({ notes }) => !notes.length);
  const about = (ticker, text) => [ticker, text, refreshControls(ticker, options)];
  const remarks = tickers.flatMap(({ ticker, held, notes }) => [
    ...held.map(({ date, reason }) => [
      `${ticker}, held back on ${day(date)}`,
      reason,
      refreshControls(ticker, options, date),
    ]),
    ...notes.map((note) => about(ticker, note)),
  ]);
  return [
    done.length ? newPrices(done) : !tickers.length && "There was nothing to download.",
    ...outages.map(({ text }) => el("p.problem", withReadableDates(text))),
    waiting.length > 0 && el("p", `Not downloaded: ${named(waiting)}.`),
    reasons(
      `${plural(failed.length, "symbol")} failed`,
      failed.map(({ ticker, error }) => about(ticker, error)),
      true,
    ),
    reasons("Not read as symbols", skippedLines(skipped), true),
    reasons(plural(remarks.length, "note"), remarks, !done.length),
  ];
}

function reportDates({ tickers: asked, changed, stopped, notes }) {
  const faults = [...asked.map(({ error }) => error), ...stopped, ...notes].filter(Boolean);
  const noSource =
    "There is no source to ask for report dates. Only companies report, and dates for prices " +
    "from a file need TICKCONE_SEC_CONTACT to be set on the server.";
  if (!asked.length && !faults.length) return [null, el("p", noSource)];
  const updated = named(changed.map((ticker) => ({ ticker })));
  return [
    updated ? `${updated}: the report dates were updated.` : "There are no new report dates.",
    reasons(
      plural(faults.length, "problem"),
      faults.map((fault) => ["", fault]),
      true,
    ),
  ];
}

const figures = ({ fetched, failed, skipped }) => [
  fetched.length ? `Fetched the figures of ${fetched.join(", ")}.` : "No figures were fetched.",
  reasons("What failed", Object.entries(failed), true),
  reasons("What was left out", Object.entries(skipped), !fetched.length),
];

const trained = ({ skipped = [] }) => [
  "The training has ended.",
  reasons(`${plural(skipped.length, "ticker")} left out`, skippedTickers(skipped), true),
];

// Each gives a headline, then whatever needs the reader's attention.
const RESULTS = {
  add: downloads,
  refresh: downloads,
  nightly: downloads,
  catch_up: downloads,
  reports: reportDates,
  factors: figures,
  backtest: ({ id }) => [`Backtest ${id} is done.`],
};

function success({ kind, result }, options) {
  const [headline, ...details] = (RESULTS[kind] ?? trained)(result, options);
  return { content: [headline && el("p", headline), details], lasting: details.some(Boolean) };
}

function setback(job, options) {
  const { kind, state, ticker, error, result } = job;
  const heading = el("strong", `${jobName(job)} ${state === "failed" ? "failed" : "was cancelled"}.`);
  // A list's own result tells of every symbol, where its error names only the first few.
  const soFar = ["add", "refresh"].includes(kind) && result?.tickers?.length > 0;
  const isExplained = soFar && !result.tickers.some(({ state }) => state === "succeeded");
  const controls = kind === "refresh" && ticker ? refreshControls(ticker, options) : {};
  const why = error && !isExplained && problem(new Failure(error), null, controls);
  return { content: [heading, why, soFar && success(job, options).content], lasting: true };
}

/** Gives the function that ends the notice, or nothing for a job that needs none. */
export function tellOutcome(job, { asked, options }, onSeen) {
  const isExpected = asked || ASKED_BY_PEOPLE.includes(job.kind);
  if (job.state !== "failed" && !isExpected) return null;
  const { content, lasting } = (job.state === "succeeded" ? success : setback)(job, options);
  return notify(content, { lasting, onSeen });
}
