// Watches the server: its slow work, and any change to its data by any process.
import { Failure } from "./advice.js";
import { get } from "./api.js";
import { onOwnChange, reloadData } from "./changes.js";
import { editUnseen, unseen } from "./unseen.js";

const BUSY_MS = 1000;
const IDLE_MS = 3000;
// A long download changes the data all the time.
const LEAST_MS_BETWEEN_RELOADS = 5000;
// Of the jobs that others asked for.
const MOST_WATCHED = 10;
// A failure changes a forecast's note but not the revision. Reading a forecast can start any other
// model's job, so reading again at the end of those could never stop.
const CHANGES_ANSWERS = "train";

const followers = new Map();
const told = new Set();
let last = { revision: null, running: [], reloadedAt: 0 };
let mustReload = false;
let wake = () => {};

const isUnfinished = ({ state }) => state === "queued" || state === "running";
export const checkJobsNow = () => wake();

/** Its outcome is shown even if the page is reloaded first. `options` are those of its request. */
export function oweOutcome(id, options) {
  told.delete(id); // A quick job can end before the answer that names it arrives.
  editUnseen(({ jobs }) => (jobs[id] = { ...jobs[id], asked: true, ...(options && { options }) }));
  wake();
}

/** The job's result, or null if it was cancelled. A failure is thrown, and is told of as well. */
export async function resultOf({ id }, onProgress = () => {}) {
  const { state, result, error, onSeen } = await new Promise((resolve) => {
    followers.set(id, [...(followers.get(id) ?? []), { resolve, onProgress }]);
    oweOutcome(id);
  });
  if (state === "failed") throw new Failure(error, { onSeen });
  return state === "succeeded" ? result : null;
}

/** Notes the jobs whose end must not be missed, and gives the ids of all such. */
function owedIds({ jobs: listed, last_job }) {
  const worthWatching = listed.filter((job) => isUnfinished(job) || job.state === "failed");
  editUnseen((kept) => {
    if (kept.after > last_job) kept.jobs = {}; // This is another database.
    kept.after = last_job;
    for (const { id } of worthWatching.slice(-MOST_WATCHED)) if (!told.has(id)) kept.jobs[id] ??= {};
  });
  return new Set([...Object.keys(unseen().jobs).map(Number), ...followers.keys()]);
}

async function conclude(id, tell) {
  const forget = () => editUnseen(({ jobs }) => delete jobs[id]);
  const job = await get(`/jobs/${id}`).catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (job && isUnfinished(job)) return;
  const request = unseen().jobs[id] ?? { asked: followers.has(id) };
  told.add(id);
  const onSeen = (job && tell(job, request, forget)) || forget();
  for (const { resolve } of followers.get(id) ?? []) resolve({ ...job, onSeen });
  followers.delete(id);
}

function reloadIfChanged({ revision, jobs }, running) {
  const hasEnded = ({ id }) => !running.some((job) => job.id === id);
  const ended = [...last.running, ...jobs].filter(hasEnded);
  const isTooSoon =
    running.length && !ended.length && Date.now() - last.reloadedAt < LEAST_MS_BETWEEN_RELOADS;
  mustReload ||= ended.some(({ kind }) => kind === CHANGES_ANSWERS);
  mustReload ||= last.revision !== null && revision !== last.revision && !isTooSoon;
  last = { ...last, running, revision: mustReload ? revision : (last.revision ?? revision) };
}

async function look(show, tell) {
  const activity = await get("/activity", { after: unseen().after });
  const unfinished = activity.jobs.filter(isUnfinished);
  reloadIfChanged(activity, unfinished);
  show(unfinished, activity.stalled);
  for (const id of owedIds(activity)) {
    const job = unfinished.find((one) => one.id === id);
    if (job) followers.get(id)?.forEach(({ onProgress }) => onProgress(job));
    else if (!told.has(id)) await conclude(id, tell);
  }
}

/**
 * Runs for the life of the page. `show(unfinished jobs, stalled)` is called after each look.
 * `tell(ended job, request, onSeen)` gives a function that ends its notice, or nothing if it has none.
 */
export async function watchServer(show, tell) {
  let [ownChanges, wasAway] = [0, false];
  onOwnChange(() => {
    ownChanges++;
    wake();
  });
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    [mustReload, ownChanges] = [ownChanges > 0, 0];
    if (!document.hidden || followers.size || mustReload) {
      // Each panel reports an absent server itself, and mends when it is back.
      const isAway = await look(show, tell).then(
        () => false,
        () => true,
      );
      mustReload ||= wasAway && !isAway;
      wasAway = isAway;
    }
    if (mustReload && !ownChanges) {
      last.reloadedAt = Date.now();
      reloadData();
    }
    const pause = last.running.length || followers.size ? BUSY_MS : IDLE_MS;
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, pause))]);
  }
}
